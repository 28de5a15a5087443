import type { ResourceAmounts } from '#platform/kubernetes';
import type { GroupFacts, SpecAmounts, NodeFacts, PodFacts } from './facts.js';
import { fieldValue, knownOr, type Resource, type ResourceName, type Values } from './fields.js';
import { filesystemDevices, filesystemUsage, directoryUsage, volumeDevice } from './filesystems.js';
import { gpuRequestRow, nodeGpuRow } from './gpu-rows.js';
import { countedInterfaces } from './interfaces.js';
import type { PodComponents } from './pod-components.js';
import type { Rates } from './rates.js';
import { cpu, gpu, memory, network, perResource, storage } from './resources/index.js';
import { Level } from './level.js';
import {
  derivedRow,
  KUBELET_READING,
  RowFlag,
  WHOLE,
  type Row,
  type Sample,
  type ComponentInfo,
} from './sample.js';
import { addDetails, type Measurement, type ComputeStats, type NodeStats, type PodStats } from './summary.js';
import { Total } from './total.js';

const AMOUNT_OF: Partial<Record<ResourceName, keyof ResourceAmounts>> = {
  cpu: 'cpuCores',
  memory: 'memoryBytes',
  storage: 'ephemeralStorageBytes',
};
const COMPUTE = [cpu, memory];
const CPU = cpu.indexes('usageCores', 'usageNanoCores', 'usageCoreNanoSeconds');
/** Windows does not measure these metrics, and its kubelet reports them as 0. */
const ABSENT_ON_WINDOWS = Object.values(memory.indexes('rssBytes', 'pageFaults', 'majorPageFaults'));

/** Builds the sample of one scrape, with raw and derived rows. Rows reuse the readings' arrays and modify them. */
export class SampleBuilder {
  private readonly sample: Required<Sample>;
  private readonly virtualNodeRows: [Resource, Row][] = [];

  constructor(
    private readonly node: NodeFacts,
    private readonly rates: Rates,
    collectedAt: number,
    private readonly measuresPressure: boolean,
  ) {
    this.sample = { collectedAt, components: [], rows: perResource(() => []), reservations: [] };
  }

  addNode(component: ComponentInfo, stats: NodeStats): void {
    this.sample.components.push(component);
    for (const resource of COMPUTE) {
      const own = this.readCpuOrMemory(resource, component, stats);
      const values = this.node.windows && resource === memory ? withoutFalseZeros(own.values) : own.values;
      const reportsUsage = resource.reported.some(({ index }) => fieldValue(own.values, index) > 0);
      const row =
        this.node.virtual && !reportsUsage
          ? this.rowForPodsSum(resource, own)
          : this.rowWithValues(resource, own, values);
      this.addWhole(
        resource,
        row,
        stats,
        this.node.virtual ? { ...this.node, allocatable: undefined } : this.node,
      );
    }
    this.addNetwork(component, stats);
    this.addFilesystem(component, filesystemDevices.NODE, stats.fs);
    this.addFilesystem(component, filesystemDevices.IMAGES, stats.imageFs);
    const runtimeDisks = [stats.imageFs, stats.containerFs].filter((disk) => disk !== undefined);
    this.addWhole(
      storage,
      derivedRow(component, filesystemUsage(stats.fs?.values, runtimeDisks)),
      stats,
      undefined,
    );
  }

  addNodeGpus(component: ComponentInfo, facts: GroupFacts): void {
    this.sample.rows.gpu.push(nodeGpuRow(component, this.node, facts));
  }

  addPod(components: PodComponents, stats: PodStats, facts: PodFacts | null): void {
    const { pod } = components;
    this.sample.components.push(pod);
    const running = facts && !facts.finished ? facts : undefined;
    const flags = this.virtualFlag | (facts?.finished ? RowFlag.finished : 0);
    const containers = stats.containers.map((container) => ({
      component: components.container(container.name),
      stats: container,
      amounts: running?.containers.get(container.name),
    }));

    const isUnmeasured =
      running && lacksValues(stats) && !this.node.idlePods?.some(({ uid }) => uid === stats.uid);
    for (const resource of COMPUTE) {
      const sum = new Total(resource);
      for (const container of containers) {
        const row = this.readCpuOrMemory(resource, container.component, container.stats);
        sum.add(this.addWhole(resource, row, container.stats, container.amounts).values);
      }
      const own = this.readCpuOrMemory(resource, pod, stats);
      const values = this.node.windows ? sum.values() : ownOrSum(resource, own.values, sum.values());
      const row = this.addWhole(resource, this.rowWithValues(resource, own, values), stats, running);
      row.flags |= flags | (isUnmeasured ? RowFlag.unmeasured : 0);
    }

    if (!pod.hostNetwork) this.addNetwork(pod, stats).flags |= this.virtualFlag;

    for (const { component, stats: containerStats, amounts } of containers) {
      this.sample.components.push(component);
      this.addFilesystem(component, filesystemDevices.ROOTFS, containerStats.rootfs);
      this.addFilesystem(component, filesystemDevices.LOGS, containerStats.logs);
      this.addWhole(
        storage,
        derivedRow(component, directoryUsage(containerStats.rootfs, containerStats.logs)),
        containerStats,
        amounts,
      );
    }
    this.addFilesystem(pod, filesystemDevices.EPHEMERAL, stats.ephemeral);
    for (const volume of stats.volumes) this.addFilesystem(pod, volumeDevice(volume), volume);
    this.addWhole(storage, derivedRow(pod, directoryUsage(stats.ephemeral)), stats, running).flags |= flags;

    if (!running?.gpuRequests) return;
    this.sample.rows.gpu.push({ ...gpuRequestRow(pod, running.gpuRequests.pod, this.node), flags });
    for (const { component } of containers) {
      const devices = running.gpuRequests.containers.get(component.name);
      if (devices) this.sample.rows.gpu.push(gpuRequestRow(component, devices, this.node));
    }
  }

  /** Adds the requests and limits of a pod that the kubelet does not report, but that still reserves them. */
  addReservation(pod: ComponentInfo, facts: PodFacts): void {
    for (const resource of [cpu, memory, storage]) {
      this.sample.reservations.push([
        resource,
        withSettings(resource, { ...derivedRow(pod, resource.unknown()), flags: this.virtualFlag }, facts),
      ]);
    }
    if (!facts.gpuRequests) return;
    const row = gpuRequestRow(pod, facts.gpuRequests.pod, this.node);
    this.sample.reservations.push([gpu, { ...row, flags: this.virtualFlag }]);
  }

  /**
   * Returns the sample, once all pods have been added. A virtual node that reports no usage gets the sum of its pods.
   */
  finish(): Sample {
    for (const [resource, node] of this.virtualNodeRows) {
      const sum = new Total(resource);
      for (const { component, device, values } of this.sample.rows[resource.name])
        if (component.level === Level.POD && device === WHOLE) sum.add(values);
      const ofPods = sum.values();
      for (const { index, needsEveryMember } of resource.measured)
        if (!needsEveryMember) node.values[index] = fieldValue(ofPods, index);
    }
    return this.sample;
  }

  private get virtualFlag(): number {
    return this.node.virtual ? RowFlag.virtual : 0;
  }

  /** Returns a row for `finish` to fill in. The node's own reading, if any, is kept in a separate row. */
  private rowForPodsSum(resource: Resource, own: Row): Row {
    if (own.flags & RowFlag.reading)
      this.sample.rows[resource.name].push({ ...own, device: KUBELET_READING });
    const row = derivedRow(own.component, resource.unknown());
    this.virtualNodeRows.push([resource, row]);
    return row;
  }

  /** Returns a component's own CPU or memory reading, with its rates. */
  private readCpuOrMemory(resource: Resource, component: ComponentInfo, stats: ComputeStats): Row {
    const measurement = resource === cpu ? stats.cpu : stats.memory;
    if (!measurement) return derivedRow(component, resource.unknown());
    const row = readingRow(component, WHOLE, measurement, stats.startTime);
    const tooEarly = this.rates.addTo(resource, row, this.sample.collectedAt);
    if (resource === cpu && tooEarly) row.values[CPU.usageCores] = this.coresFromGauge(row.values);
    return row;
  }

  /** The kubelet's gauge is used until there is a rate, except for values that runtimes are known to get wrong. */
  private coresFromGauge(values: Values): number {
    const cores = fieldValue(values, CPU.usageNanoCores) / 1e9;
    if (cores === 0 && (this.node.windows || values[CPU.usageCoreNanoSeconds] === 0)) return NaN;
    return cores <= (this.node.capacityCores ?? Infinity) ? cores : NaN;
  }

  /**
   * Returns a component's row with the given values. If they contradict the kubelet's reading, that is kept in a
   * separate row.
   */
  private rowWithValues(resource: Resource, own: Row, values: Values): Row {
    const contradicted = resource.measured.some(
      ({ kind, index }) => kind === 'gauge' && !Object.is(values[index], own.values[index]),
    );
    let row = own;
    if (own.flags & RowFlag.reading && contradicted) {
      own.device = KUBELET_READING;
      this.sample.rows[resource.name].push(own);
      row = derivedRow(own.component, resource.unknown());
    }
    for (const { index } of resource.measured) row.values[index] = fieldValue(values, index);
    return row;
  }

  /** Adds the row for a component as a whole, after filling in its details, requests and limits. */
  private addWhole(resource: Resource, row: Row, stats: ComputeStats, amounts: SpecAmounts | undefined): Row {
    addDetails(resource, stats, row.values, this.measuresPressure);
    this.sample.rows[resource.name].push(amounts ? withSettings(resource, row, amounts) : row);
    return row;
  }

  private addNetwork(component: ComponentInfo, stats: NodeStats | PodStats): Row {
    const counted = new Set(countedInterfaces(stats.network, this.node.windows));
    const sum = new Total(network);
    for (const item of stats.network.interfaces) {
      const row = readingRow(component, item.name, item, stats.startTime);
      this.rates.addTo(network, row, this.sample.collectedAt);
      if (counted.has(item)) {
        row.flags |= RowFlag.counted;
        sum.add(row.values);
      }
      this.sample.rows.network.push(row);
    }
    return this.addWhole(network, derivedRow(component, sum.values()), stats, undefined);
  }

  private addFilesystem(
    component: ComponentInfo,
    device: string,
    measurement: Measurement | undefined,
  ): void {
    if (measurement) this.sample.rows.storage.push(readingRow(component, device, measurement, NaN));
  }
}

function readingRow(
  component: ComponentInfo,
  device: string,
  { time, values }: Measurement,
  startTime: number,
): Row {
  return { component, device, flags: RowFlag.reading, time, startTime, values };
}

/** Whether the pod has neither CPU nor memory values of its own, and its containers' values are incomplete. */
function lacksValues(pod: PodStats): boolean {
  const isMeasured = ({ cpu, memory }: ComputeStats): boolean => cpu !== undefined && memory !== undefined;
  return !pod.cpu && !pod.memory && (pod.containers.length === 0 || !pod.containers.every(isMeasured));
}

function withSettings<Given extends Row>(resource: Resource, row: Given, amounts: SpecAmounts): Given {
  const amount = AMOUNT_OF[resource.name];
  for (const { index, from } of resource.settings)
    row.values[index] = (amount && amounts[from]?.[amount]) ?? NaN;
  return row;
}

/**
 * Overwrites `sum`, the total of a pod's containers, with the pod's own values where it has them. A 0 from the pod
 * does not replace a known sum: kubelets report all zeros in a pod's first seconds, and always report 0 page faults
 * under cgroup v1.
 */
function ownOrSum(resource: Resource, own: Values, sum: Values): Values {
  for (const { index, sourceIndex, needsEveryMember } of resource.measured) {
    // The memory available below a limit really can be 0, so the pod's own value is kept.
    const isSuspectZero = own[sourceIndex] === 0 && !needsEveryMember;
    sum[index] = isSuspectZero
      ? knownOr(fieldValue(sum, index), fieldValue(own, index))
      : knownOr(fieldValue(own, index), fieldValue(sum, index));
  }
  return sum;
}

function withoutFalseZeros(own: Values): Values {
  const values = own.slice();
  for (const { index, sourceIndex } of memory.measured) {
    if (ABSENT_ON_WINDOWS.includes(sourceIndex) && own[sourceIndex] === 0) values[index] = NaN;
  }
  return values;
}
