import type { Summary } from '../kubelet/stats.js';
import type { Node } from '../model/node.js';
import { cgroupsOf, type Cgroup } from './cgroups.js';
import { FAMILIES, type AddLine, type Disks, type ExtraLabels } from './families.js';
import type { NodeReadings } from './readings.js';

const DISK = { name: '/dev/sda', major: 8 };
const LOGICAL_VOLUME = { name: '/dev/dm-0', major: 253 };

/** Formats a number as Go does, which uses an exponent from a million on. */
const goNumber = (value: number): string =>
  value < 1e6 ? String(value) : value.toExponential().replace(/\+(\d)$/, '+0$1');

/** Returns a function that gives a cgroup's labels, in alphabetical order. No value here needs escaping. */
function labelWriter({ labels }: Cgroup): (extra: ExtraLabels | undefined) => string {
  // `join` makes flat strings, which are much faster to copy into each line.
  const container = ['{container="', labels.container, '",'].join('');
  const id = ['id="', labels.id, '",image="', labels.image, '",'].join('');
  const name = ['name="', labels.name, '",namespace="', labels.namespace, '",'].join('');
  const pod = ['pod="', labels.pod, '"'].join('');
  const plain = [container, id, name, pod, '} '].join('');
  return (extra) => {
    if (!extra) return plain;
    const { beforeId = '', beforeName = '', beforePod = '', last = '' } = extra;
    return `${container}${beforeId}${id}${beforeName}${name}${beforePod}${pod}${last}} `;
  };
}

/** Every third node has its filesystem on a logical volume. */
function disksOf({ index }: Node, { pods }: NodeReadings): Disks {
  const isStacked = index % 3 === 2;
  const sandboxes = pods.map(({ sandbox }) => `/run/containerd/io.containerd.grpc.v1.cri/sandboxes/${sandbox.child}/shm`);
  return {
    devices: isStacked ? [LOGICAL_VOLUME, DISK] : [DISK],
    filesystems: [isStacked ? '/dev/mapper/vg-root' : `${DISK.name}1`, '/dev/shm', '/run', ...sandboxes],
  };
}

const header = (name: string, type: string): string =>
  `# HELP ${name} A simulated ${type}.\n# TYPE ${name} ${type}\n`;

/** Builds the reply that the node's kubelet would give to `/metrics/cadvisor`. It is ASCII. */
export function cadvisorText(node: Node, readings: NodeReadings, summary: Summary): string {
  const disks = disksOf(node, readings);
  const cgroups = cgroupsOf(readings, summary).map((cgroup) => ({
    cgroup,
    labelsWith: labelWriter(cgroup),
    timestamp: ` ${cgroup.reading.time}\n`,
  }));
  let text = '';
  for (const family of FAMILIES) {
    let lines = '';
    for (const { cgroup, labelsWith, timestamp } of cgroups) {
      const ending = family.isMeasured ? timestamp : '\n';
      const add: AddLine = (value, extra) => {
        if (!Number.isNaN(value)) lines += family.name + labelsWith(extra) + goNumber(value) + ending;
      };
      family.write(cgroup, add, disks);
    }
    if (lines) text += header(family.name, family.type) + lines;
  }
  const { cores, memoryBytes } = node.machine;
  const machine = { machine_cpu_cores: cores, machine_memory_bytes: memoryBytes, machine_scrape_error: 0 };
  for (const [name, value] of Object.entries(machine)) text += `${header(name, 'gauge')}${name} ${goNumber(value)}\n`;
  return text;
}
