import type { Cluster } from '#core/clusters';
import {
  addZeroGpus,
  clusterComponent,
  cpu,
  Level,
  perResource,
  RoundTotals,
  type ClusterFacts,
  type ClusterProcessor,
  type Resource,
  type Row,
  type Sample,
  type StatusFacts,
  type StatusRow,
  type StatusTracker,
  type ComponentInfo,
} from '#core/processing';
import type { RoundProblem, RoundWriter } from '#core/storage';

/** The nodes that a round is to read, and the processor that remembers what was on each. */
interface ListedNodes {
  nodes: readonly { name: string }[];
  processor: ClusterProcessor;
}

interface RoundEnding {
  finishedAt: number;
  problems: RoundProblem[];
  warnings: string[];
  /** Supplies the labels of namespaces, workloads and PVCs. */
  facts: Pick<ClusterFacts, 'labelsOf' | 'hasResourceClaims'>;
  /** Absent if the pods are unknown. */
  status?: StatusSource | null;
}

interface StatusSource {
  tracker: StatusTracker;
  facts: StatusFacts;
  /** Receives the rows before they are committed, as samples that have nothing else. */
  onSample?: (sample: Sample) => void;
}

export interface AssembledRound {
  nodesCollected: number;
  /** The rows of the cluster and of its namespaces, workloads and PVCs. */
  totals: Sample;
  /** Whether a total is too low, because a node was not read or a pod had no values. */
  isPartial: (total: ComponentInfo) => boolean;
}

/**
 * Builds one stored round: stores each node's sample as it arrives, adds the samples up, and commits the totals last.
 * Live, backfilled and recovered rounds all go through it.
 */
export class RoundAssembler {
  private readonly cluster: ComponentInfo;
  private readonly totals: RoundTotals;
  private readonly storedNodes = new Set<string>();
  private adoptedNodes = 0;
  private readonly carriedOver: [Resource, Row][] = [];

  constructor(
    { name, labelMap }: Cluster,
    private readonly writer: RoundWriter,
    /** The cluster's nodes, or null if they are unknown. In that case, no missing component is marked as deleted. */
    private readonly listed: ListedNodes | null,
    poolLabels: readonly string[],
  ) {
    this.cluster = { ...clusterComponent(name), labels: labelMap };
    this.totals = new RoundTotals(this.cluster, poolLabels);
    listed?.processor.forgetNodesExcept(new Set(listed.nodes.map((node) => node.name)));
  }

  get nodesCollected(): number {
    return this.storedNodes.size + this.adoptedNodes;
  }

  /** Resolves when the database has room for more nodes. */
  storeNode(name: string, sample: Sample): Promise<void> {
    this.storedNodes.add(name);
    this.totals.addSample(sample);
    return this.writer.writeNode(sample);
  }

  /** Counts one frame that was stored before the round was interrupted. Each node has one frame of CPU. */
  adoptFrame(resource: Resource, rows: readonly Row[]): void {
    if (resource === cpu) this.adoptedNodes++;
    this.writer.addStoredRows(resource, rows);
    this.totals.add(resource, rows);
  }

  /** Stores a row of an earlier round with this round's totals, unchanged. */
  carryOver(resource: Resource, row: Row): void {
    this.carriedOver.push([resource, row]);
  }

  /** Commits the totals and the round's outcome together. */
  async finish({ facts, status, ...outcome }: RoundEnding): Promise<AssembledRound> {
    const { listed, nodesCollected } = this;
    const totals = await this.totals.toSample(outcome.finishedAt, facts);
    if (this.writer.hasHadGpus(totals)) addZeroGpus(totals, facts);
    for (const [{ name }, row] of this.carriedOver) {
      totals.components.push(row.component);
      totals.rows[name].push(row);
    }
    const names = new Set(listed?.nodes.map(({ name }) => name));
    const unread = [...names].filter((name) => !this.storedNodes.has(name));
    const isOnUnreadNode = listed ? listed.processor.totalsOnNodes(unread) : () => true;
    await this.writer.finish({
      ...outcome,
      nodesCollected,
      podCoverage: this.totals.podCoverage,
      totals,
      status: status ? this.statusRows(status, outcome.finishedAt) : null,
      groupStillExists: isOnUnreadNode,
      nodeStillExists: (name) => !listed || names.has(name),
    });
    return {
      nodesCollected,
      totals,
      isPartial: (total) =>
        total.level === Level.CLUSTER
          ? outcome.problems.length > 0
          : total.level !== Level.CLAIM && (isOnUnreadNode(total.key) || this.totals.lacksPod(total)),
    };
  }

  private async *statusRows(
    { tracker, facts, onSample }: StatusSource,
    collectedAt: number,
  ): AsyncGenerator<StatusRow[]> {
    for await (const status of tracker.rows(this.cluster, facts)) {
      onSample?.({ collectedAt, components: [], rows: { ...perResource(() => []), status } });
      yield status;
    }
  }
}
