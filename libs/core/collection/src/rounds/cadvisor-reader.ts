import type { Cluster } from '#core/clusters';
import type { InventoryNode } from '#core/inventory';
import type { ClusterProcessor } from '#core/processing';
import {
  KubeError,
  messageWithRemedy,
  type NodeFailure,
  type ReadCadvisor,
  type SourceClient,
} from '#platform/kubernetes';
import type { Timing } from '../timing.js';
import { CadvisorSchedule, GRACE_ROUNDS } from './cadvisor-schedule.js';
import type { RoundServices } from './round-services.js';

/** What is remembered about one node's reads. */
interface NodeReads {
  /** The round that its next read is counted from. */
  lastRound: number;
  isReading: boolean;
  /** The errors since its last successful read. Only the last two are kept. */
  errors: KubeError[];
}

const isRefusal = ({ kind }: KubeError): boolean => kind === 'forbidden' || kind === 'unauthorized';

/**
 * Reads one cluster's cAdvisor metrics between its rounds, so that they never delay a summary. Each reading goes to the
 * processor, which adds it to the samples of the rounds that follow.
 */
export class CadvisorReader {
  private target: { read: ReadCadvisor; nodes: InventoryNode[]; schedule: CadvisorSchedule } | null = null;
  private readonly reads = new Map<string, NodeReads>();
  private lastRound = NaN;
  /** The first round that stores values, and the latest round that had nodes to read. */
  private readonly storing = { firstRound: Infinity, lastRound: -Infinity };
  private readonly running = new Set<Promise<void>>();
  private pause: Promise<unknown> = Promise.resolve();
  private readonly closing = new AbortController();

  constructor(
    private readonly cluster: () => Cluster,
    private readonly timing: Timing,
    private readonly processor: ClusterProcessor,
    private readonly services: RoundServices,
  ) {}

  /** Call it as each round starts, with null if the cluster was not reached. */
  setNodes(reached: { source: SourceClient; nodes: InventoryNode[] } | null): void {
    const { cadvisor } = this.cluster();
    const nodes = reached?.nodes ?? [];
    const schedule = new CadvisorSchedule(cadvisor, nodes.length, this.timing.intervalMs);
    const read = reached?.source.readCadvisor;
    const readable = nodes.filter((node) => node.ready && schedule.covers(node));
    const storesValues = read && readable.length > 0 && this.noteReadableRound(schedule);
    this.processor.cadvisorMaxAgeMs = storesValues ? schedule.maxAgeMs : 0;
    this.target = read ? { read, nodes: readable, schedule } : null;
    if (!reached) return;
    const names = new Set(readable.map(({ name }) => name));
    for (const name of this.reads.keys()) if (!names.has(name)) this.reads.delete(name);
  }

  /** Call it when a round has read its summaries. A node without one has no sample for cAdvisor's values to go in. */
  skipNodes(failures: readonly NodeFailure[]): void {
    if (!this.target) return;
    const failed = new Set(failures.map(({ node }) => node));
    this.target.nodes = this.target.nodes.filter(({ name }) => !failed.has(name));
  }

  /** Starts the reads of the round whose slot includes `time`, unless they have been started. */
  start(time: number): void {
    const round = Math.floor(time / this.timing.intervalMs);
    const { target } = this;
    if (!target || round === this.lastRound || this.closing.signal.aborted) return;
    this.lastRound = round;
    const due = target.nodes.filter((node) => {
      const reads = this.reads.get(node.name);
      return !reads?.isReading && target.schedule.isDue(node, round, reads?.lastRound);
    });
    const queued = due.map((node) => {
      const reads = this.reads.get(node.name) ?? { lastRound: round, isReading: false, errors: [] };
      reads.isReading = true;
      this.reads.set(node.name, reads);
      return { node, reads };
    });
    const { cadvisorPool, log } = this.services;
    const running = cadvisorPool
      .readAll(
        queued,
        this.timing.slowCadvisorReadMs,
        ({ node, reads }, onThrottled) => this.read(target.read, node, reads, round, onThrottled),
        () => this.pause,
      )
      .catch((error: unknown) =>
        log.error({ cluster: this.cluster().name, err: error }, 'Cannot process cAdvisor metrics'),
      )
      .finally(() => this.running.delete(running));
    this.running.add(running);
  }

  /** Starts no further read until `round` has ended. A large cluster's reads would take CPU from its summaries. */
  pauseDuring(round: Promise<void>): void {
    this.pause = Promise.allSettled([round]);
  }

  /** Reports the nodes whose reads were refused, or failed twice in a row. A kubelet need not serve the endpoint. */
  warnings(): string[] {
    const nodes = this.target?.nodes ?? [];
    const failing = nodes.flatMap(({ name: node }) => {
      const errors = this.reads.get(node)?.errors ?? [];
      const error = errors.at(-1);
      const isReported = error && error.kind !== 'not-found' && (errors.length > 1 || isRefusal(error));
      return isReported ? { node, error } : [];
    });
    const example = failing.find(({ error }) => isRefusal(error)) ?? failing[0];
    if (!example) return [];
    return [
      `cAdvisor metrics cannot be read from ${failing.length} of ${nodes.length} nodes. This affects CPU ` +
        `throttling, disk IO, packets and page cache. On the node ${example.node}: ${messageWithRemedy(example.error)}`,
    ];
  }

  async idle(): Promise<void> {
    await Promise.all(this.running);
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.idle();
  }

  /**
   * When reads are spread over rounds, totals would be too low until every node has been read twice. So no values are
   * stored until then, unless those from before a restart or a short outage still stand in. Returns whether this round
   * stores them.
   */
  private noteReadableRound({ period }: CadvisorSchedule): boolean {
    const { intervalMs } = this.timing;
    const round = Math.floor(this.services.clock.now() / intervalMs);
    const restoredRound = Math.floor(this.processor.cadvisorRestoredAt / intervalMs);
    const isRecent = (earlier: number): boolean => Math.abs(round - earlier) <= GRACE_ROUNDS + 1;
    if (!isRecent(this.storing.lastRound))
      this.storing.firstRound = period === 1 || isRecent(restoredRound) ? -Infinity : round + 2 * period;
    this.storing.lastRound = round;
    return round >= this.storing.firstRound;
  }

  private async read(
    readCadvisor: ReadCadvisor,
    node: InventoryNode,
    reads: NodeReads,
    round: number,
    onThrottled: () => void,
  ): Promise<boolean> {
    const options = { timeoutMs: this.timing.nodeMs, signal: this.closing.signal, onThrottled };
    try {
      const parse = await readCadvisor(node, options);
      this.processor.addCadvisor(node.name, parse(), this.services.clock.now());
      reads.errors = [];
      reads.lastRound = round;
      return true;
    } catch (error) {
      if (!(error instanceof KubeError)) throw error;
      // After a first failure the node is due again in the next round. After more, it waits for its turn.
      reads.lastRound = reads.errors.length === 0 ? -Infinity : round;
      reads.errors = [...reads.errors.slice(-1), error];
      return false;
    } finally {
      reads.isReading = false;
    }
  }
}
