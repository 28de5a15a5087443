import { pieceOf, print, type TemplateText, type TemplateValue } from '../kubelet/print.js';
import type { Summary } from '../kubelet/stats.js';
import type { Node } from '../model/node.js';
import { cgroupsOf, type Cgroup } from './cgroups.js';
import { FAMILIES, type AddLine, type Disks, type ExtraLabels } from './families.js';
import type { NodeReadings } from './readings.js';

const DISK = { name: '/dev/sda', major: 8 };
const LOGICAL_VOLUME = { name: '/dev/dm-0', major: 253 };
const [END_OF_LABELS, NEWLINE] = [pieceOf('} '), pieceOf('\n')];
const NO_LABELS: ExtraLabels = {};

/** Formats a number as Go does, which uses an exponent from a million on. */
const goNumber = (value: number): string =>
  value < 1e6 ? String(value) : value.toExponential().replace(/\+(\d)$/, '+0$1');

/** A cgroup's labels, cut where other labels sort in between. No value here needs escaping. */
function piecesOf({ labels, reading }: Cgroup) {
  return {
    container: pieceOf(`{container="${labels.container}",`),
    id: pieceOf(`id="${labels.id}",image="${labels.image}",`),
    name: pieceOf(`name="${labels.name}",namespace="${labels.namespace}",`),
    pod: pieceOf(`pod="${labels.pod}"`),
    timestamp: pieceOf(` ${reading.time}\n`),
  };
}

/** Every third node has its filesystem on a logical volume. */
function disksOf({ index }: Node, { pods }: NodeReadings): Disks {
  const isStacked = index % 3 === 2;
  const sandboxes = pods.map(
    ({ sandbox }) => `/run/containerd/io.containerd.grpc.v1.cri/sandboxes/${sandbox.child}/shm`,
  );
  return {
    devices: isStacked ? [LOGICAL_VOLUME, DISK] : [DISK],
    filesystems: [isStacked ? '/dev/mapper/vg-root' : `${DISK.name}1`, '/dev/shm', '/run', ...sandboxes],
  };
}

const header = (name: string, type: string): string =>
  `# HELP ${name} A simulated ${type}.\n# TYPE ${name} ${type}\n`;

/** Builds the reply that the node's kubelet would give to `/metrics/cadvisor`. */
export function cadvisorText(node: Node, readings: NodeReadings, summary: Summary): Buffer {
  const disks = disksOf(node, readings);
  const cgroups = cgroupsOf(readings, summary).map((cgroup) => ({ cgroup, ...piecesOf(cgroup) }));
  const pieces: TemplateText[] = [];
  const values: TemplateValue[] = [];
  for (const family of FAMILIES) {
    const familyName = pieceOf(family.name);
    pieces.push(pieceOf(header(family.name, family.type)));
    values.push('');
    for (const { cgroup, container, id, name, pod, timestamp } of cgroups) {
      const add: AddLine = (
        value,
        { beforeId = '', beforeName = '', beforePod = '', last = '' } = NO_LABELS,
      ) => {
        if (Number.isNaN(value)) return;
        pieces.push(
          familyName,
          container,
          id,
          name,
          pod,
          END_OF_LABELS,
          family.isMeasured ? timestamp : NEWLINE,
        );
        values.push('', beforeId, beforeName, beforePod, last, goNumber(value), '');
      };
      family.write(cgroup, add, disks);
    }
  }
  const { cores, memoryBytes } = node.machine;
  const machine = { machine_cpu_cores: cores, machine_memory_bytes: memoryBytes, machine_scrape_error: 0 };
  for (const [name, value] of Object.entries(machine))
    pieces.push(pieceOf(`${header(name, 'gauge')}${name} ${goNumber(value)}\n`));
  return print({ pieces, values });
}
