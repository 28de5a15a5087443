import type { CadvisorReading, NodeReply } from '#platform/kubernetes';
import type { ClusterFacts, NodeFacts } from './facts.js';
import { fieldValue, type Resource } from './fields.js';
import { NodeProcessor } from './node-processor.js';
import type { PodComponents } from './pod-components.js';
import type { Row, Sample, ComponentInfo } from './sample.js';
import { parseSummary } from './summary.js';
import { summaryOfUsage } from './usage-summary.js';

/** Turns the replies of one cluster's nodes into samples. It does no I/O and reads no clock. */
export class ClusterProcessor {
  /** How long a node's cAdvisor values are repeated after they were read. */
  cadvisorMaxAgeMs = 0;
  /** When the newest of the restored rows that have cAdvisor values was collected. */
  cadvisorRestoredAt = -Infinity;
  private readonly nodes = new Map<string, NodeProcessor>();

  /** Processes what a source read from one node. Throws a KubeError or NotASummaryError if that is malformed. */
  processReply(reply: NodeReply, node: NodeFacts, cluster: ClusterFacts, collectedAt: number): Sample {
    if (reply.format === 'summary') return this.process(reply.parse(), node, cluster, collectedAt);
    // A kubelet's CPU gauge is discarded if it is 0 on Windows, or above the capacity. This turns both checks off,
    // because they do not apply to the Metrics API.
    const unchecked = { ...node, windows: false, capacityCores: null };
    return this.node(node.name).process(summaryOfUsage(reply.usage), unchecked, cluster, collectedAt);
  }

  /** Processes a kubelet's stats/summary. If it throws NotASummaryError, it remembers nothing of the reply. */
  process(reply: unknown, node: NodeFacts, cluster: ClusterFacts, collectedAt: number): Sample {
    return this.node(node.name).process(parseSummary(reply), node, cluster, collectedAt);
  }

  /** Takes a node's cAdvisor metrics, which its following samples will include. */
  addCadvisor(node: string, reading: CadvisorReading, readAt: number): void {
    this.node(node).addCadvisor(reading, readAt);
  }

  /** Restores the components that existed when collection last stopped. */
  restoreComponents(components: Iterable<ComponentInfo>): void {
    for (const component of components) {
      if (component.node !== null) this.node(component.node).restoreComponent(component);
    }
  }

  /** Rebuilds baselines from one node's stored rows. Rounds must come oldest first. */
  restoreBaselines(resource: Resource, rows: readonly Row[], collectedAt: number): void {
    const node = rows[0]?.component.node;
    if (node) this.node(node).restoreBaselines(resource, rows, collectedAt);
    const hasCadvisor = ({ values }: Row): boolean =>
      resource.fromCadvisor.some(({ index }) => !Number.isNaN(fieldValue(values, index)));
    if (collectedAt > this.cadvisorRestoredAt && rows.some(hasCadvisor))
      this.cadvisorRestoredAt = collectedAt;
  }

  /** Returns, by UID, the pods that a node had when it was last read. */
  podsOn(node: string): ReadonlyMap<string, PodComponents> | undefined {
    return this.nodes.get(node)?.pods;
  }

  forgetNodesExcept(names: ReadonlySet<string>): void {
    for (const name of this.nodes.keys()) {
      if (!names.has(name)) this.nodes.delete(name);
    }
  }

  /**
   * Returns a test of whether a namespace, workload or PVC, given by key, had a pod on one of these nodes when that
   * node was last read.
   */
  totalsOnNodes(nodeNames: readonly string[]): (key: string) => boolean {
    const keys = new Set(nodeNames.flatMap((name) => this.nodes.get(name)?.groupKeys() ?? []));
    return (key) => keys.has(key);
  }

  private node(name: string): NodeProcessor {
    let processor = this.nodes.get(name);
    if (!processor) {
      processor = new NodeProcessor(this);
      this.nodes.set(name, processor);
    }
    return processor;
  }
}
