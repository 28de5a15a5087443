import { CredentialsError, type Cluster } from '#core/clusters';
import type { InventoryNode } from '#core/inventory';
import type { ClusterProcessor, ComponentInfo, StatusTracker } from '#core/processing';
import { slotAt, type HistoryWriter, type RoundProblem, type Slot } from '#core/storage';
import { withPriorityOverRequests } from '#platform/common';
import type { NodeFailure } from '#platform/kubernetes';
import type { ClusterHealth } from '../health/cluster-health.js';
import type { ClusterLease } from '../leases/cluster-lease.js';
import type { RoundObserver } from '../observers/observer-types.js';
import type { Timing } from '../timing.js';
import { CadvisorReader } from './cadvisor-reader.js';
import { ClusterLink } from './cluster-link.js';
import { explainFailures, INTERRUPTED, OUT_OF_TIME, withStartTimes } from './failures.js';
import { RoundAssembler } from './round-assembler.js';
import type { RoundServices } from './round-services.js';
import { scrapeNodes } from './scrape-nodes.js';

/** A round that the scheduler has started. */
export interface ScheduledRound {
  startedAt: number;
  /** Whether it is the first since this replica began to collect the cluster with its current connection. */
  isFirst: boolean;
  /** Aborting it cancels the reads that remain. The round then finishes with the nodes that it has. */
  controller: AbortController;
  /** Gives the round its whole time limit again. */
  restartTimeLimit: () => void;
  /** The start time plus the monotonic time since then, so that setting the clock does not affect a running round. */
  now: () => number;
  /** Whether this replica has stopped collecting the cluster. */
  isStopped: () => boolean;
}

interface PreviousRound {
  problems: RoundProblem[];
  failures: NodeFailure[];
  nodesExpected: number;
}

interface ReachedCluster {
  link: ClusterLink;
  nodes: InventoryNode[];
}

interface PreparedRound {
  slot: Slot;
  writer: HistoryWriter;
  tracker: StatusTracker;
  previous: PreviousRound;
  target: ReachedCluster | { problem: string };
}

/** Runs one cluster's rounds, and keeps what each needs from the one before: the connection, the writer and the counters. */
export class RoundRunner {
  readonly cadvisor: CadvisorReader;
  private readonly processor: ClusterProcessor;
  private link: ClusterLink | null = null;
  private writer: HistoryWriter | null = null;
  private tracker: StatusTracker | null = null;
  /** The previous round, or null until the stored history has been loaded. */
  private previous: PreviousRound | null = null;

  constructor(
    private readonly cluster: () => Cluster,
    private readonly lease: ClusterLease,
    private readonly timing: Timing,
    private readonly health: ClusterHealth,
    private readonly services: RoundServices,
  ) {
    this.processor = services.processing.createProcessor();
    this.cadvisor = new CadvisorReader(cluster, timing, this.processor, services);
  }

  /** The number of nodes in the last round. Null until it is known. */
  get nodesExpected(): number | null {
    return this.previous?.nodesExpected ?? null;
  }

  /** Rejects if the round cannot be stored. A cluster or node that cannot be read is stored as a problem of the round. */
  async run(round: ScheduledRound): Promise<void> {
    const { recovery } = this.services;
    const slot = slotAt(round.startedAt, this.timing.intervalMs);
    const writer = (this.writer ??= await recovery.reopenAt(slot, this.cluster(), this.lease));
    const previous = (this.previous ??= await this.loadPreviousRound(writer));
    const tracker = (this.tracker ??= await recovery.restoreStatus(this.cluster(), this.processor));
    const target = await this.listNodes(round);
    if (round.isStopped()) return;
    this.cadvisor.setNodes('nodes' in target ? { source: target.link.source, nodes: target.nodes } : null);
    // The first round lists every object, which must not leave it too little time to read the nodes.
    if (round.isFirst) round.restartTimeLimit();
    // Listing the nodes has no priority, because it waits a long time for an unreachable cluster.
    const collecting = withPriorityOverRequests(() =>
      this.collect(round, { slot, writer, tracker, previous, target }),
    );
    this.cadvisor.pauseDuring(collecting);
    await collecting;
    // A retried slot keeps the status of its first attempt, so the next round must compare its counts with that.
    if (round.isFirst && tracker.restoredFrom >= slot.start) this.tracker = null;
  }

  /** Makes the next round open the cluster's history again, as it would after a restart. */
  discardWriter(): void {
    this.writer = null;
    this.tracker = null;
  }

  /** Resolves when no cAdvisor read is running, and the observers of the cluster's pods and nodes have no work. */
  async idle(): Promise<void> {
    await this.cadvisor.idle();
    await this.link?.idle();
  }

  async close(): Promise<void> {
    await this.cadvisor.close();
    await this.link?.close();
  }

  private async collect(
    round: ScheduledRound,
    { slot, writer, tracker, previous, target }: PreparedRound,
  ): Promise<void> {
    const { starter, observers, broadcast } = this.services;
    const { startedAt } = round;
    const reached = 'nodes' in target ? target : null;
    const nodesExpected = reached?.nodes.length ?? previous.nodesExpected;
    // A first round may retry a slot that failed, so that corrected credentials take effect at once.
    const roundWriter = await starter.begin(this.cluster().id, writer, slot, {
      startedAt,
      nodesExpected,
      retry: round.isFirst,
    });
    if (!roundWriter) return;

    const observer = await observers.beginRound(this.cluster(), reached?.link.inventory.state ?? null);
    const listed = reached && { nodes: reached.nodes, processor: this.processor };
    const assembler = new RoundAssembler(
      this.cluster(),
      roundWriter,
      listed,
      this.services.settings.poolLabels,
    );
    const failures = reached
      ? await roundWriter.commitDuring(
          () => this.scrape(reached, round, assembler, observer),
          (component) => reached.link.isActivePod(component),
        )
      : [];
    const cancellation = round.isStopped() ? INTERRUPTED : OUT_OF_TIME;
    const causes =
      'problem' in target
        ? [{ node: null, message: target.problem }]
        : explainFailures(failures, nodesExpected, cancellation, target.link.source);
    const problems = withStartTimes(causes, previous.problems, startedAt);

    const link = reached?.link;
    const finishedAt = round.now();
    const statusFacts = link?.inventory.statusFacts();
    const assembled = await assembler.finish({
      finishedAt,
      problems,
      warnings: link ? [...link.inventory.warnings(), ...this.cadvisor.warnings()] : [],
      facts: this.link?.inventory ?? { labelsOf: () => null },
      status: statusFacts && { tracker, facts: statusFacts, onSample: (sample) => observer.sample(sample) },
    });
    const { nodesCollected } = assembled;
    this.health.noteRound(
      { startedAt, finishedAt, nodesExpected, nodesCollected, problems },
      previous.problems,
    );
    this.previous = { problems, failures, nodesExpected };

    // A round that this replica cut short by stopping says nothing about the cluster.
    if (round.isStopped()) return;
    const isReported = (component: ComponentInfo): boolean => writer.isAlive(component);
    await observer.finished({
      ...assembled,
      lease: this.lease,
      slot,
      finishedAt,
      problems,
      isAlive: link?.correctLiveness(isReported, new Set(failures.map(({ node }) => node))) ?? isReported,
      podsKnown: link?.podsKnown ?? false,
      state: link?.inventory.state ?? null,
      specs: link?.inventory.specs ?? null,
    });
    broadcast.send('round-finished', this.cluster().id);
  }

  private async loadPreviousRound(writer: HistoryWriter): Promise<PreviousRound> {
    const { recovery, rounds, clock } = this.services;
    const cluster = this.cluster();
    await recovery.restoreBaselines(cluster, writer, this.processor, clock.now());
    const last = (await rounds.last([cluster.id], clock.now())).get(cluster.id)?.round;
    return { problems: last?.problems ?? [], failures: [], nodesExpected: last?.nodesExpected ?? 0 };
  }

  /** Connects to the cluster if necessary. Returns its nodes, or the reason why they are unknown. */
  private async listNodes(round: ScheduledRound): Promise<ReachedCluster | { problem: string }> {
    try {
      this.link ??= new ClusterLink(
        this.cluster,
        this.lease,
        await this.services.clients.of(this.cluster()),
        this.timing,
        this.services,
      );
    } catch (error) {
      if (error instanceof CredentialsError) return { problem: error.message };
      throw error;
    }
    const prepared = await this.link.prepare(round);
    return 'nodes' in prepared ? { link: this.link, ...prepared } : prepared;
  }

  /** Returns the nodes that could not be read. */
  private async scrape(
    { link, nodes }: ReachedCluster,
    { controller, now }: ScheduledRound,
    assembler: RoundAssembler,
    observer: RoundObserver,
  ): Promise<NodeFailure[]> {
    const failures = await scrapeNodes(this.services.pool, {
      nodes,
      previousFailures: this.previous?.failures ?? [],
      slowReadMs: this.timing.slowReadMs,
      controller,
      read: link.startRound(nodes, controller.signal),
      process: (node, reply) => this.processor.processReply(reply, node, link.inventory, now()),
      store: (node, sample) => {
        observer.sample(sample);
        return assembler.storeNode(node.name, sample);
      },
    });
    this.cadvisor.skipNodes(failures);
    if (failures.length > 0 && assembler.nodesCollected === 0) link.requireIdentityCheck();
    return failures;
  }
}
