import type { CadvisorReading } from '#platform/kubernetes';
import { NodeCadvisor } from './cadvisor/node-cadvisor.js';
import type { ClusterFacts, NodeFacts } from './facts.js';
import type { Resource } from './fields.js';
import { hasGpus } from './gpu-rows.js';
import { mirrorsNode } from './interfaces.js';
import { PodComponents } from './pod-components.js';
import { Rates } from './rates.js';
import { gpu, storage } from './resources/index.js';
import { pvcOf } from './round-totals.js';
import { SampleBuilder } from './sample-builder.js';
import { Level } from './level.js';
import { RowFlag, type Row, type Sample, type ComponentInfo } from './sample.js';
import { groupKeysOf, nodeComponent, uidInPodKey } from './components.js';
import type { KubeletSummary } from './summary.js';

/** Turns one node's successive summaries into samples, remembering what the next one needs. */
export class NodeProcessor {
  private rates = new Rates();
  private cadvisor = new NodeCadvisor();
  private uid: string | undefined;
  /** The node's pods, by UID. */
  readonly pods = new Map<string, PodComponents>();
  private pvcKeys: string[] = [];
  /** A node that loses its GPUs has 0 from then on, so that its latest value changes and its alerts can resolve. */
  private hasHadGpus = false;

  constructor(private readonly settings: { readonly cadvisorMaxAgeMs: number }) {}

  process(summary: KubeletSummary, node: NodeFacts, cluster: ClusterFacts, collectedAt: number): Sample {
    if (this.uid !== undefined && this.uid !== node.uid) {
      this.rates = new Rates();
      this.cadvisor = new NodeCadvisor();
    }
    this.uid = node.uid;

    const builder = new SampleBuilder(node, this.rates, collectedAt, summary.measuresPressure);
    const component = nodeComponent(node.name, node.labels);
    builder.addNode(component, summary.node);
    this.hasHadGpus ||= hasGpus(node);
    if (this.hasHadGpus) builder.addNodeGpus(component, cluster);
    const present = new Set<string>();
    for (const stats of summary.pods) {
      const facts = cluster.pod(stats.namespace, stats.name, stats.uid);
      const components = PodComponents.update(this.pods.get(stats.uid), node.name, stats, facts, () =>
        mirrorsNode(stats.network, summary.node.network),
      );
      this.pods.set(stats.uid, components);
      present.add(stats.uid);
      builder.addPod(components, stats, facts);
    }
    for (const idle of node.idlePods ?? []) {
      const facts = present.has(idle.uid) ? null : cluster.pod(idle.namespace, idle.name, idle.uid);
      if (!facts || facts.finished) continue;
      const components = PodComponents.update(this.pods.get(idle.uid), node.name, idle, facts, () => false);
      this.pods.set(idle.uid, components);
      present.add(idle.uid);
      builder.addReservation(components.pod, facts);
    }

    for (const uid of this.pods.keys()) if (!present.has(uid)) this.pods.delete(uid);
    const sample = builder.finish();
    this.cadvisor.addTo(sample, summary, this.pods, this.settings.cadvisorMaxAgeMs);
    this.rememberPvcs(sample.rows.storage);
    this.rates.forgetUnused(collectedAt);
    return sample;
  }

  addCadvisor(reading: CadvisorReading, readAt: number): void {
    const isHostNetwork = (uid: string): boolean => this.pods.get(uid)?.pod.hostNetwork ?? false;
    this.cadvisor.add(reading, readAt, this.settings.cadvisorMaxAgeMs, isHostNetwork);
  }

  /** Restores a component that existed when collection last stopped. */
  restoreComponent(component: ComponentInfo): void {
    if (component.level === Level.POD)
      this.pods.set(uidInPodKey(component.key), new PodComponents(component));
  }

  /** Rebuilds baselines from stored rows, which must come oldest round first. */
  restoreBaselines(resource: Resource, rows: readonly Row[], collectedAt: number): void {
    if (resource === storage) this.rememberPvcs(rows);
    if (resource === gpu) this.hasHadGpus = true;
    this.cadvisor.restore(resource, rows, collectedAt);
    if (resource.rates.length === 0) return;
    for (const row of rows) if (row.flags & RowFlag.reading) this.rates.addTo(resource, row, collectedAt);
  }

  /** Returns the keys of the namespaces, workloads and PVCs that had a pod on this node when it was last read. */
  groupKeys(): string[] {
    return [...this.pods.values()].flatMap(({ pod }) => groupKeysOf(pod)).concat(this.pvcKeys);
  }

  private rememberPvcs(rows: readonly Row[]): void {
    this.pvcKeys = [];
    for (const row of rows) {
      const pvc = pvcOf(row);
      if (pvc) this.pvcKeys.push(pvc.key);
    }
  }
}
