import type { Resources } from '#kubernetes';
import type { Allowance, NodeFacts, PodFacts } from './facts.js';
import type { Resource, ResourceName, SummedField, Values } from './fields.js';
import { filesystemDevices, ownFilesystem, shareOfDisk, volumeDevice } from './filesystems.js';
import { countedInterfaces } from './interfaces.js';
import type { Rates } from './rates.js';
import { cpu, memory, network, perResource, storage } from './resources.js';
import { OVERRULED, RowFlag, WHOLE, type Row, type Sample, type Subject } from './sample.js';
import { containerSubject } from './subjects.js';
import type { Block, ComputeStats, NetworkStats, NodeStats, PodStats } from './summary.js';
import { sumOf } from './total.js';

const AMOUNT_OF: Partial<Record<ResourceName, keyof Resources>> = {
  cpu: 'cpuCores',
  memory: 'memoryBytes',
  storage: 'ephemeralStorageBytes',
};

/** Windows has no such figures, and its kubelet reports them as 0. */
const ABSENT_ON_WINDOWS = ['rssBytes', 'pageFaults', 'majorPageFaults'];

/** Turns one scrape's readings into rows, raw and derived. */
export class SampleBuilder {
  readonly sample: Sample;

  constructor(
    private readonly node: NodeFacts,
    private readonly rates: Rates,
    collectedAt: number,
  ) {
    this.sample = { collectedAt, subjects: [], rows: perResource(() => []) };
  }

  addNode(subject: Subject, stats: NodeStats): void {
    this.sample.subjects.push(subject);
    for (const resource of [cpu, memory]) {
      const own = this.compute(resource, subject, stats);
      const figures = this.node.windows ? withoutFalseZeros(resource, own.values) : own.values;
      this.addWhole(resource, this.preferring(resource, own, figures), this.node);
    }
    this.addNetwork(subject, stats.network, stats.startTime);
    this.addFilesystem(subject, filesystemDevices.NODE, stats.fs);
    this.addFilesystem(subject, filesystemDevices.IMAGES, stats.imageFs);
    this.addWhole(storage, derived(subject, ownFilesystem(stats.fs?.values ?? {})), null);
  }

  addPod(subject: Subject, stats: PodStats, facts: PodFacts | null): void {
    this.sample.subjects.push(subject);
    const running = facts?.finished ? null : facts;
    const flags = facts?.finished ? RowFlag.finished : 0;
    const containers = stats.containers.map((container) => ({
      subject: containerSubject(subject, container.name),
      stats: container,
      allowance: running?.containers.get(container.name) ?? null,
    }));

    for (const resource of [cpu, memory]) {
      const parts = containers.map((container) => {
        const row = this.compute(resource, container.subject, container.stats);
        return this.addWhole(resource, row, container.allowance).values;
      });
      const own = this.compute(resource, subject, stats);
      const sum = sumOf(resource.measured, parts);
      const figures = this.node.windows ? sum : ownOrSum(resource, own.values, sum);
      this.addWhole(resource, this.preferring(resource, own, figures), running).flags |= flags;
    }

    if (!subject.hostNetwork) this.addNetwork(subject, stats.network, stats.startTime);

    for (const { subject: container, stats: folders, allowance } of containers) {
      this.sample.subjects.push(container);
      this.addFilesystem(container, filesystemDevices.ROOTFS, folders.rootfs);
      this.addFilesystem(container, filesystemDevices.LOGS, folders.logs);
      this.addWhole(storage, derived(container, shareOfDisk([folders.rootfs, folders.logs])), allowance);
    }
    this.addFilesystem(subject, filesystemDevices.EPHEMERAL, stats.ephemeral);
    for (const volume of stats.volumes) this.addFilesystem(subject, volumeDevice(volume), volume);
    this.addWhole(storage, derived(subject, shareOfDisk([stats.ephemeral])), running).flags |= flags;
  }

  /** A subject's own CPU or memory reading, with its rates. */
  private compute(resource: Resource, subject: Subject, stats: ComputeStats): Row {
    const block = resource === cpu ? stats.cpu : stats.memory;
    if (!block) return derived(subject, {});
    const row = reading(subject, WHOLE, block, stats.startTime);
    const tooEarly = this.rates.addTo(resource, row, this.sample.collectedAt);
    if (resource === cpu && tooEarly) row.values.usageCores = this.coresFromGauge(block.values);
    return row;
  }

  /** The gauge stands in until there is a rate, unless it is one that runtimes are known to get wrong. */
  private coresFromGauge({ usageNanoCores, usageCoreNanoSeconds }: Values): number | undefined {
    if (usageNanoCores === undefined) return undefined;
    if (usageNanoCores === 0 && (this.node.windows || usageCoreNanoSeconds === 0)) return undefined;
    const cores = usageNanoCores / 1e9;
    return cores <= (this.node.capacityCores ?? Infinity) ? cores : undefined;
  }

  /** The row for a subject's series. If `figures` contradict its reading, that is kept in a row of its own. */
  private preferring(resource: Resource, own: Row, figures: Values): Row {
    const contradicts = ({ name, kind }: SummedField) =>
      kind === 'gauge' && figures[name] !== own.values[name];
    let row = own;
    if (own.flags & RowFlag.reading && resource.measured.some(contradicts)) {
      this.sample.rows[resource.name].push({ ...own, device: OVERRULED });
      row = derived(own.subject, {});
    }
    for (const { name } of resource.measured) row.values[name] = figures[name];
    return row;
  }

  private addWhole(resource: Resource, row: Row, allowance: Allowance | null): Row {
    const amount = AMOUNT_OF[resource.name];
    for (const { name, from } of resource.settings) {
      row.values[name] = (amount && allowance?.[from]?.[amount]) ?? undefined;
    }
    this.sample.rows[resource.name].push(row);
    return row;
  }

  private addNetwork(subject: Subject, stats: NetworkStats, startTime: number | undefined): void {
    const counted = countedInterfaces(stats, this.node.windows);
    const parts: Values[] = [];
    for (const item of stats.interfaces) {
      const row = reading(subject, item.name, item, startTime);
      this.rates.addTo(network, row, this.sample.collectedAt);
      if (counted.includes(item)) {
        row.flags |= RowFlag.counted;
        parts.push(row.values);
      }
      this.sample.rows.network.push(row);
    }
    this.addWhole(network, derived(subject, sumOf(network.measured, parts)), null);
  }

  private addFilesystem(subject: Subject, device: string, block: Block | undefined): void {
    if (block) this.sample.rows.storage.push(reading(subject, device, block, undefined));
  }
}

function reading(subject: Subject, device: string, block: Block, startTime: number | undefined): Row {
  return {
    subject,
    device,
    flags: RowFlag.reading,
    time: block.time,
    startTime,
    values: { ...block.values },
  };
}

function derived(subject: Subject, values: Values): Row {
  return { subject, device: WHOLE, flags: 0, time: undefined, startTime: undefined, values };
}

const sourceOf = (field: SummedField): string => (field.kind === 'rate' ? field.of : field.name);

/**
 * A pod's own figure, or else its containers' sum. A 0 of its own is none: kubelets report a pod's first
 * seconds as all zeros, and under cgroup v1 its page faults always.
 */
function ownOrSum(resource: Resource, own: Values, sum: Values): Values {
  const figures: Values = {};
  for (const field of resource.measured) {
    const { name } = field;
    // Room below a limit is the pod's own matter, and 0 is a true figure for it.
    const distrusted = own[sourceOf(field)] === 0 && !field.needsEveryMember;
    figures[name] = distrusted ? (sum[name] ?? own[name]) : (own[name] ?? sum[name]);
  }
  return figures;
}

function withoutFalseZeros(resource: Resource, own: Values): Values {
  const real = resource.measured.filter((field) => {
    const source = sourceOf(field);
    return !(ABSENT_ON_WINDOWS.includes(source) && own[source] === 0);
  });
  return Object.fromEntries(real.map(({ name }) => [name, own[name]]));
}
