import type { Cluster } from '#core/clusters';
import type { RoundProblem } from '#core/storage';
import { LeaseLostError } from '#platform/replicas';
import { ClusterHealth } from '../health/cluster-health.js';
import type { ClusterLease } from '../leases/cluster-lease.js';
import type { Leases } from '../leases/leases.js';
import { RoundRunner, type ScheduledRound } from '../rounds/round-runner.js';
import type { RoundServices } from '../rounds/round-services.js';
import { ClockBehindError } from '../rounds/round-starter.js';
import type { Timing } from '../timing.js';

/** Starts one cluster's rounds when they are due, one at a time, and cancels a round that reaches its deadline. */
export class ClusterScheduler {
  readonly health: ClusterHealth;
  /** Resolves when no round is running. Never rejects. */
  betweenRounds: Promise<void> = Promise.resolve();
  private readonly runner: RoundRunner;
  private running: ScheduledRound | null = null;
  private lastStartedAt: number | null = null;
  private stopped = false;

  constructor(
    /** It is replaced when the name or labels change. A change of connection needs a new scheduler. */
    public cluster: Cluster,
    private readonly lease: ClusterLease,
    private readonly timing: Timing,
    leases: Leases,
    private readonly services: RoundServices,
  ) {
    const current = (): Cluster => this.cluster;
    this.health = new ClusterHealth(current, lease, timing, leases, services.log);
    this.runner = new RoundRunner(current, lease, timing, this.health, services);
  }

  /** The number of nodes in the last round. Null until it is known. */
  get nodesExpected(): number | null {
    return this.runner.nodesExpected;
  }

  /** Why rounds are not being stored, or null if they are. */
  get storageProblem(): RoundProblem | null {
    return this.health.storageProblem(this.running);
  }

  startIfDue(): void {
    const { clock } = this.services;
    const startedAt = clock.now();
    if (this.running || this.stopped) return;
    if (!this.timing.isDue(startedAt, this.lastStartedAt)) {
      const soon = startedAt + this.timing.cadvisorLeadMs;
      if (this.timing.isDue(soon, this.lastStartedAt)) this.runner.cadvisor.start(soon);
      return;
    }
    const hasClockGoneBack = startedAt < (this.lastStartedAt ?? startedAt);
    if (hasClockGoneBack) this.runner.discardWriter();

    const elapsedAtStart = clock.elapsed();
    const controller = new AbortController();
    const deadline = setTimeout(() => controller.abort(), this.timing.roundMs);
    this.running = {
      startedAt,
      isFirst: this.lastStartedAt === null,
      controller,
      restartTimeLimit: () => deadline.refresh(),
      now: () => startedAt + Math.round(clock.elapsed() - elapsedAtStart),
      isStopped: () => this.stopped,
    };
    this.lastStartedAt = startedAt;
    this.betweenRounds = this.run(this.running, deadline);
  }

  /** A round in progress finishes with the nodes that it has already read. */
  async stop(): Promise<void> {
    this.stopped = true;
    this.running?.controller.abort();
    await this.betweenRounds;
    await this.runner.close();
  }

  /** Returns false if the scheduler has stopped, or if the connection or the lease has changed since it was created. */
  canContinueWith(cluster: Cluster, { granted }: ClusterLease): boolean {
    return (
      !this.stopped &&
      cluster.connectionVersion === this.cluster.connectionVersion &&
      granted.term === this.lease.granted.term
    );
  }

  /** Resolves when the round in progress and the observers' work have ended. */
  async idle(): Promise<void> {
    await this.betweenRounds;
    await this.runner.idle();
  }

  private async run(round: ScheduledRound, deadline: NodeJS.Timeout): Promise<void> {
    try {
      await this.runner.run(round);
      // If there was no time for these reads before the round, the next round stores them.
      if (!this.stopped) this.runner.cadvisor.start(round.startedAt);
      if (!this.stopped) await this.health.noteStorageWorks();
    } catch (error) {
      // After a failed write, what the writer has in memory may differ from what is in the database.
      if (!(error instanceof ClockBehindError)) this.runner.discardWriter();
      if (error instanceof LeaseLostError) this.stopAfterLosingLease();
      else await this.health.noteStorageFailed(error, round.startedAt);
    } finally {
      clearTimeout(deadline);
      this.running = null;
    }
  }

  private stopAfterLosingLease(): void {
    this.stopped = true;
    this.services.log.warn({ cluster: this.cluster.name }, 'Another replica has taken over a cluster');
    this.services.broadcast.send('leases-changed');
  }
}
