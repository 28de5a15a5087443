import { pieceOf, printAppended, type Append } from '../kubelet/print.js';
import type { Summary } from '../kubelet/stats.js';
import type { Node } from '../model/node.js';
import { cgroupsOf, type Cgroup } from './cgroups.js';
import { FAMILIES, type AddLine, type Disks, type Family } from './families.js';
import type { NodeReadings } from './readings.js';

const DISK = { name: '/dev/sda', major: 8 };
const LOGICAL_VOLUME = { name: '/dev/dm-0', major: 253 };
const [END_OF_LABELS, NEWLINE] = [pieceOf('} '), pieceOf('\n')];

/** Formats a number as Go does, which uses an exponent from a million on. */
function goNumber(value: number): string {
  if (value < 1e6) return String(value);
  const text = value.toExponential();
  return value < 1e10 ? `${text.slice(0, -1)}0${text.slice(-1)}` : text;
}

/** A cgroup's labels, cut where other labels sort in between. No value here needs escaping. */
function printable(cgroup: Cgroup) {
  const { labels, reading } = cgroup;
  return {
    cgroup,
    container: pieceOf(`{container="${labels.container}",`),
    id: pieceOf(`id="${labels.id}",image="${labels.image}",`),
    name: pieceOf(`name="${labels.name}",namespace="${labels.namespace}",`),
    pod: pieceOf(`pod="${labels.pod}"`),
    timestamp: pieceOf(` ${reading.time}\n`),
  };
}

type PrintableCgroup = ReturnType<typeof printable>;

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

function appendFamily(append: Append, family: Family, cgroups: PrintableCgroup[], disks: Disks): void {
  const familyName = pieceOf(family.name);
  append(pieceOf(header(family.name, family.type)));
  for (const { cgroup, container, id, name, pod, timestamp } of cgroups) {
    const add: AddLine = (value, extra) => {
      if (Number.isNaN(value)) return;
      append(familyName);
      append(container, extra?.beforeId);
      append(id, extra?.beforeName);
      append(name, extra?.beforePod);
      append(pod, extra?.last);
      append(END_OF_LABELS, goNumber(value));
      append(family.isMeasured ? timestamp : NEWLINE);
    };
    family.write(cgroup, add, disks);
  }
}

/** Builds the reply that the node's kubelet would give to `/metrics/cadvisor`. */
export function cadvisorText(node: Node, readings: NodeReadings, summary: Summary): Buffer {
  const disks = disksOf(node, readings);
  const cgroups = cgroupsOf(readings, summary).map(printable);
  const { cores, memoryBytes } = node.machine;
  const machine = { machine_cpu_cores: cores, machine_memory_bytes: memoryBytes, machine_scrape_error: 0 };
  return printAppended((append) => {
    for (const family of FAMILIES) appendFamily(append, family, cgroups, disks);
    for (const [name, value] of Object.entries(machine))
      append(pieceOf(header(name, 'gauge')), `${name} ${goNumber(value)}\n`);
  });
}
