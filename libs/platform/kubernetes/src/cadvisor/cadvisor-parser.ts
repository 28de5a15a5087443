import { KubeError } from '../client/kube-error.js';
import { ownerOfCgroup, type CgroupOwner } from './cgroup-owner.js';
import { diskTotal } from './disk-total.js';
import type { CadvisorReading, CgroupReading, InterfaceMetric, InterfaceReading } from './reading.js';
import { copyOf, labelName, scanFamilies, type FamilyReader, type SampleLine } from './text-format.js';

const ID = labelName('id');
const DEVICE = labelName('device');
const INTERFACE = labelName('interface');

/** Bounds the memory of one reply. The fullest node has a few thousand cgroups, devices and interfaces. */
const MAX_ENTRIES = 50_000;

const DISK_METRICS = ['readBytes', 'writeBytes', 'reads', 'writes'] as const;
type DiskMetric = (typeof DISK_METRICS)[number];

type Family =
  | {
      of: 'cgroup';
      metric: 'periods' | 'throttledPeriods' | 'throttledSeconds' | 'cacheBytes' | 'startTime';
      factor?: number;
    }
  | { of: 'device'; metric: DiskMetric }
  | { of: 'interface'; metric: InterfaceMetric };

const FAMILIES: Record<string, Family> = {
  container_cpu_cfs_periods_total: { of: 'cgroup', metric: 'periods' },
  container_cpu_cfs_throttled_periods_total: { of: 'cgroup', metric: 'throttledPeriods' },
  container_cpu_cfs_throttled_seconds_total: { of: 'cgroup', metric: 'throttledSeconds' },
  container_memory_cache: { of: 'cgroup', metric: 'cacheBytes' },
  container_start_time_seconds: { of: 'cgroup', metric: 'startTime', factor: 1000 },
  container_fs_reads_bytes_total: { of: 'device', metric: 'readBytes' },
  container_fs_writes_bytes_total: { of: 'device', metric: 'writeBytes' },
  container_fs_reads_total: { of: 'device', metric: 'reads' },
  container_fs_writes_total: { of: 'device', metric: 'writes' },
  container_network_receive_packets_total: { of: 'interface', metric: 'receivePackets' },
  container_network_transmit_packets_total: { of: 'interface', metric: 'transmitPackets' },
  container_network_receive_packets_dropped_total: { of: 'interface', metric: 'receiveDrops' },
  container_network_transmit_packets_dropped_total: { of: 'interface', metric: 'transmitDrops' },
};

export const CADVISOR_FAMILIES = Object.keys(FAMILIES);

/** A cgroup whose lines are still being read. */
interface Cgroup {
  reading: CgroupReading;
  devices: Map<string, Partial<Record<DiskMetric, number>>>;
  interfaces: Map<string, InterfaceReading>;
}

/** Under cgroup v1, a cgroup can appear again under another path, with old or empty values. So the higher value wins. */
const higher = (known: number | undefined, value: number): number =>
  known === undefined || Number.isNaN(known) || value > known ? value : known;

/** Parses a kubelet's /metrics/cadvisor. It throws a KubeError if the reply cannot be used. */
export const parseCadvisor = (text: Buffer): CadvisorReading => new CadvisorParser().parse(text);

class CadvisorParser {
  /** By the label `id`. Null for a cgroup that is not needed. */
  private readonly byId = new Map<string, Cgroup | null>();
  private readonly byOwner = new Map<string, Cgroup>();
  private entries = 0;

  parse(text: Buffer): CadvisorReading {
    const readers = Object.entries(FAMILIES).map(([name, family]) => [name, this.readerOf(family)] as const);
    scanFamilies(text, new Map(readers));
    const cgroups = [...this.byOwner.values()];
    if (cgroups.length === 0) throw new KubeError('malformed', 'The reply has no metrics of containers.');
    // A cgroup has no lines until its first IO. That means 0, unless the kernel accounts no IO to any pod.
    const accountsPodIo = cgroups.some(
      (cgroup) => cgroup.reading.pod !== '' && blockDevices(cgroup).length > 0,
    );
    return cgroups.map((cgroup) => {
      const { reading } = cgroup;
      const devices = blockDevices(cgroup);
      if (devices.length > 0 || (accountsPodIo && reading.pod !== '')) {
        for (const metric of DISK_METRICS)
          reading[metric] = diskTotal(new Map(devices.map(([name, counts]) => [name, counts[metric] ?? 0])));
      }
      reading.interfaces = [...cgroup.interfaces.values()];
      return reading;
    });
  }

  private readerOf(family: Family): FamilyReader {
    return {
      skipsZeros: family.of === 'interface' || family.metric === 'reads' || family.metric === 'writes',
      read: (line) => {
        const cgroup = this.cgroupOf(line);
        if (cgroup) this.record(cgroup, family, line);
      },
    };
  }

  private record({ reading, devices, interfaces }: Cgroup, family: Family, line: SampleLine): void {
    reading.time = higher(reading.time, line.time);
    if (family.of === 'cgroup') {
      reading[family.metric] = higher(reading[family.metric], line.value * (family.factor ?? 1));
    } else {
      const counts: Partial<Record<DiskMetric | InterfaceMetric, number>> =
        family.of === 'device'
          ? this.entry(devices, line.label(DEVICE), () => ({}))
          : this.entry(interfaces, line.label(INTERFACE), emptyInterface);
      counts[family.metric] = higher(counts[family.metric], line.value);
    }
  }

  private cgroupOf(line: SampleLine): Cgroup | null {
    return this.entry(this.byId, line.label(ID), (id) => {
      const owner = ownerOfCgroup(id, line);
      if (!owner) return null;
      const cgroup = this.entry(this.byOwner, `${owner.pod} ${owner.child}`, () => emptyCgroup(owner));
      cgroup.reading.container ||= copyOf(owner.container);
      return cgroup;
    });
  }

  private entry<Value>(map: Map<string, Value>, key: string, create: (key: string) => Value): Value {
    let value = map.get(key);
    if (value !== undefined) return value;
    if (++this.entries > MAX_ENTRIES)
      throw new KubeError('too-large', 'The reply has too many cgroups, devices and interfaces.');
    map.set(key, (value = create(key)));
    return value;
  }
}

/** The families of operations also list mounted filesystems, which repeat their disks. Those have no bytes. */
const blockDevices = ({ devices }: Cgroup) =>
  [...devices].filter(([, { readBytes, writeBytes }]) => (readBytes ?? writeBytes) !== undefined);

const emptyInterface = (name: string): InterfaceReading => ({
  name: copyOf(name),
  receivePackets: 0,
  transmitPackets: 0,
  receiveDrops: 0,
  transmitDrops: 0,
});

const emptyCgroup = ({ pod, child }: CgroupOwner): Cgroup => ({
  reading: {
    pod: copyOf(pod),
    child: copyOf(child),
    container: '',
    time: NaN,
    startTime: NaN,
    periods: NaN,
    throttledPeriods: NaN,
    throttledSeconds: NaN,
    readBytes: NaN,
    writeBytes: NaN,
    reads: NaN,
    writes: NaN,
    cacheBytes: NaN,
    interfaces: [],
  },
  devices: new Map(),
  interfaces: new Map(),
});
