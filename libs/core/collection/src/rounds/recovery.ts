import { Injectable } from '@nestjs/common';
import type { Cluster } from '#core/clusters';
import { ShareKind, StatusTracker, type ClusterProcessor } from '#core/processing';
import {
  endOf,
  FutureRounds,
  HistoryStore,
  RestartCountReader,
  Rounds,
  slotOf,
  type HistoryWriter,
  type Round,
  type Slot,
} from '#core/storage';
import { Log, Settings } from '#platform/config';
import type { ClusterLease } from '../leases/cluster-lease.js';
import { INTERRUPTED } from './failures.js';
import { RoundAssembler } from './round-assembler.js';

/**
 * How many recent rounds to load baselines from. If the last round's sample is missing or repeated, the baseline is in
 * an older one.
 */
const ROUNDS_REPLAYED = 3;

/** Resumes a cluster's history after a stop, a crash, a database outage or a jump of the clock. */
@Injectable()
export class Recovery {
  constructor(
    private readonly store: HistoryStore,
    private readonly rounds: Rounds,
    private readonly futureRounds: FutureRounds,
    private readonly restartCounts: RestartCountReader,
    private readonly settings: Settings,
    private readonly log: Log,
  ) {}

  /** Discards rounds that are dated in the future, and opens a writer that continues from the current slot. */
  async reopenAt(present: Slot, cluster: Cluster, lease: ClusterLease): Promise<HistoryWriter> {
    await this.futureRounds.discard(cluster.id, present, lease.fence);
    return this.reopen(cluster, lease);
  }

  /** Finishes the interrupted rounds of paused clusters, which would otherwise keep their hours from being sealed. */
  async finishRoundsOf(paused: readonly { cluster: Cluster; lease: ClusterLease }[]): Promise<void> {
    if (paused.length === 0) return;
    const unfinished = new Set((await this.rounds.unfinished()).map(({ clusterId }) => clusterId));
    for (const { cluster, lease } of paused)
      if (unfinished.has(cluster.id)) await this.reopen(cluster, lease);
  }

  /** Loads the last stored counters into the processor, so that its first round already has rates. */
  async restoreBaselines(
    cluster: Cluster,
    writer: HistoryWriter,
    processor: ClusterProcessor,
    now: number,
  ): Promise<void> {
    processor.restoreComponents(writer.liveComponents());
    const span = await this.rounds.recentSpan(cluster.id, now, ROUNDS_REPLAYED);
    if (!span) return;
    const replay = {
      visit: processor.restoreBaselines.bind(processor),
      onDamaged: this.damagedFrameLogger(cluster),
    };
    await writer.replayLastBefore(span.start, replay);
    await writer.replay(span, replay);
  }

  /** Returns a tracker that continues from the stored restart counts, so that no restart is lost or counted twice. */
  async restoreStatus({ id }: Cluster, processor: ClusterProcessor): Promise<StatusTracker> {
    return new StatusTracker(processor, await this.restartCounts.last(id));
  }

  /** Opens a writer, and finishes any interrupted round. */
  private async reopen(cluster: Cluster, lease: ClusterLease): Promise<HistoryWriter> {
    const writer = await this.store.openWriter(cluster.id, lease.fence);
    for (const round of await this.rounds.unfinished(cluster.id))
      await this.finishInterrupted(cluster, writer, round);
    return writer;
  }

  /** The nodes are not read again. The round's totals come from the frames that it stored before the interruption. */
  private async finishInterrupted(cluster: Cluster, writer: HistoryWriter, round: Round): Promise<void> {
    const slot = slotOf(round);
    const assembler = new RoundAssembler(
      cluster,
      await writer.resumeRound(slot),
      null,
      this.settings.poolLabels,
    );
    let finishedAt = round.startedAt.getTime();
    await writer.replay(
      { start: slot.start, end: endOf(slot) },
      {
        visit: (resource, rows, collectedAt) => {
          assembler.adoptFrame(resource, rows);
          finishedAt = Math.max(finishedAt, collectedAt);
        },
        onDamaged: this.damagedFrameLogger(cluster),
      },
    );
    if (assembler.nodesCollected > 0) await this.carryOverPvcShares(cluster, writer, assembler);
    const labels = new Map(
      [...writer.liveComponents()].map((component) => [component.key, component.labels]),
    );
    const isComplete = assembler.nodesCollected >= round.nodesExpected;
    await assembler.finish({
      finishedAt,
      problems: isComplete ? [] : [{ node: null, message: INTERRUPTED, since: finishedAt }],
      warnings: [],
      facts: { labelsOf: ({ key }) => labels.get(key) ?? null },
    });
  }

  /** PVC sizes are not in the nodes' frames, so a recovered round reuses the previous round's PVC usage shares. */
  private carryOverPvcShares(
    cluster: Cluster,
    writer: HistoryWriter,
    assembler: RoundAssembler,
  ): Promise<void> {
    return writer.replayLastShares({
      visit: (resource, rows) => {
        for (const row of rows)
          if (row.component.name === ShareKind.CLAIMS) assembler.carryOver(resource, row);
      },
      onDamaged: this.damagedFrameLogger(cluster),
    });
  }

  private damagedFrameLogger({ name }: Cluster): (error: unknown) => void {
    return (error) => this.log.error({ cluster: name, err: error }, 'Skipped a damaged frame');
  }
}
