import { filesystemDevices, perResource, volumeDevice } from '#core/processing';
import type { GroupStats, InterfaceStats, PodStats, Summary } from '../kubelet/stats.js';
import type { NodeInstance } from '../model/node-instance.js';
import type { Node } from '../model/node.js';
import type { Pod } from '../model/pod.js';
import type { Workload } from '../model/workload.js';
import { LabelSet } from './label-set.js';
import { seriesName, type SeriesLevel } from './series-name.js';

export interface Series {
  name: string;
  labels: Record<string, string>;
  value: number;
}

type Emit = (name: string, labels: LabelSet, value: number) => void;
type Names = readonly { field: string; name: string }[];

const reportedAt = (level: SeriesLevel) =>
  perResource(({ name, reported }): Names =>
    reported.map((field) => ({ field: field.name, name: seriesName(level, name, field.name) })),
  );

const [NODE, POD, CONTAINER] = [reportedAt('node'), reportedAt('pod'), reportedAt('container')];
const ALLOCATABLE_CORES = seriesName('node', 'cpu', 'allocatableCores');
const ALLOCATABLE_BYTES = seriesName('node', 'memory', 'allocatableBytes');
const REQUEST_CORES = seriesName('container', 'cpu', 'requestCores');
const LIMIT_CORES = seriesName('container', 'cpu', 'limitCores');
const REQUEST_BYTES = seriesName('container', 'memory', 'requestBytes');
const LIMIT_BYTES = seriesName('container', 'memory', 'limitBytes');
const RESTARTS = seriesName('container', 'status', 'restartCount');
const READY_PODS = seriesName('pod', 'status', 'readyPods');
const PENDING_PODS = seriesName('pod', 'status', 'pendingPods');
const DESIRED_PODS = seriesName('workload', 'status', 'desiredPods');

function emitBlock(emit: Emit, names: Names, labels: LabelSet, block: object): void {
  for (const { field, name } of names) {
    const value = (block as Record<string, unknown>)[field];
    if (typeof value === 'number') emit(name, labels, value);
  }
}

function emitGroup(
  emit: Emit,
  names: typeof NODE,
  labels: LabelSet,
  stats: GroupStats,
  interfaces: InterfaceStats[],
): void {
  emitBlock(emit, names.cpu, labels, stats.cpu);
  emitBlock(emit, names.memory, labels, stats.memory);
  for (const item of interfaces) emitBlock(emit, names.network, labels.with('device', item.name), item);
}

/** The metrics that kubetide stores from a summary, as series for Prometheus and the other benchmarked systems. */
export class PeerView {
  private readonly labelSets = new WeakMap<NodeInstance | Pod | Workload, LabelSet>();

  constructor(private readonly cluster: string) {}

  series(node: Node, summary: Summary, time: number): Series[] {
    const series: Series[] = [];
    this.emitNode((name, { labels }, value) => series.push({ name, labels, value }), node, summary, time);
    return series;
  }

  /** What kubetide stores from the objects of the node's running pods, and of the workloads whose first pod they are. */
  statusSeries(node: Node, time: number): Series[] {
    return node.runningPods(time).flatMap((pod) => {
      const { workload, replica } = pod;
      const ofPod = this.labelsOfPod(pod);
      const series = [
        { name: READY_PODS, labels: ofPod.labels, value: Number(!replica.isFailingAt(time)) },
        { name: PENDING_PODS, labels: ofPod.labels, value: 0 },
        ...workload.containers.map((container) => ({
          name: RESTARTS,
          labels: ofPod.with('container', container.name).labels,
          value: pod.runAt(container, time).restarts,
        })),
      ];
      if (replica.ordinal > 0 || workload.runsToCompletion) return series;
      const { labels } = this.labelsOf(workload, () => ({
        namespace: workload.namespace,
        workload: workload.name,
      }));
      return [...series, { name: DESIRED_PODS, labels, value: workload.replicasAt(time) }];
    });
  }

  text(node: Node, summary: Summary, time: number): string {
    // The format requires the lines of each metric to be together.
    const families = new Map<string, { lines: string }>();
    const addLine: Emit = (name, { text }, value) => {
      let family = families.get(name);
      if (!family) families.set(name, (family = { lines: '' }));
      family.lines += `${name}${text}${value}\n`;
    };
    this.emitNode(addLine, node, summary, time);
    return [...families.values()].reduce((text, { lines }) => text + lines, '');
  }

  private emitNode(emit: Emit, node: Node, { node: stats, pods }: Summary, time: number): void {
    const labels = this.labelsOf(node.instanceAt(time), () => ({ node: stats.nodeName }));
    emitGroup(emit, NODE, labels, stats, stats.network.interfaces);
    emitBlock(emit, NODE.storage, labels.with('device', filesystemDevices.NODE), stats.fs);
    emitBlock(emit, NODE.storage, labels.with('device', filesystemDevices.IMAGES), stats.runtime.imageFs);
    emit(ALLOCATABLE_CORES, labels, node.machine.allocatableMillicores / 1000);
    emit(ALLOCATABLE_BYTES, labels, node.machine.allocatableBytes);

    // Pods are emitted in the model's order, which is stable, unlike the summary's.
    const statsByUid = new Map(pods.map((pod) => [pod.podRef.uid, pod]));
    for (const pod of node.runningPods(time)) {
      const podStats = statsByUid.get(pod.uid);
      if (podStats) this.emitPod(emit, pod, podStats);
    }
  }

  private emitPod(emit: Emit, pod: Pod, stats: PodStats): void {
    const { hostNetwork, containers } = pod.workload;
    const labels = this.labelsOfPod(pod);
    emitGroup(emit, POD, labels, stats, hostNetwork ? [] : stats.network.interfaces);
    emitBlock(
      emit,
      POD.storage,
      labels.with('device', filesystemDevices.EPHEMERAL),
      stats['ephemeral-storage'],
    );
    for (const volume of stats.volume) {
      const device = volumeDevice({ name: volume.name, claim: volume.pvcRef?.name });
      emitBlock(emit, POD.storage, labels.with('device', device), volume);
    }

    for (const container of stats.containers) {
      const own = labels.with('container', container.name);
      emitGroup(emit, CONTAINER, own, container, []);
      emitBlock(emit, CONTAINER.storage, own.with('device', filesystemDevices.ROOTFS), container.rootfs);
      emitBlock(emit, CONTAINER.storage, own.with('device', filesystemDevices.LOGS), container.logs);
    }
    for (const container of containers) {
      const { name, requestMillicores, limitMillicores, limitBytes } = container;
      const own = labels.with('container', name);
      emit(REQUEST_CORES, own, requestMillicores / 1000);
      emit(REQUEST_BYTES, own, container.requestBytesIn(pod.revision));
      if (limitMillicores !== undefined) emit(LIMIT_CORES, own, limitMillicores / 1000);
      if (limitBytes !== undefined) emit(LIMIT_BYTES, own, limitBytes);
    }
  }

  private labelsOfPod(pod: Pod): LabelSet {
    const { instance, workload, name } = pod;
    return this.labelsOf(pod, () => ({
      node: instance?.name ?? '',
      namespace: workload.namespace,
      workload: workload.name,
      pod: name,
    }));
  }

  private labelsOf(component: NodeInstance | Pod | Workload, make: () => Record<string, string>): LabelSet {
    let labels = this.labelSets.get(component);
    if (!labels) this.labelSets.set(component, (labels = new LabelSet({ cluster: this.cluster, ...make() })));
    return labels;
  }
}
