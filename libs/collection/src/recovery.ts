import { Injectable } from '@nestjs/common';
import type { Cluster } from '#clusters';
import { Clock, Log } from '#config';
import { clusterSubject, cpu, RoundTotals, type ClusterProcessor } from '#processing';
import { endOf, HistoryStore, Rounds, slotOf, type HistoryWriter, type Round } from '#storage';
import { INTERRUPTED } from './failures.js';

/** More than one, since the newest may hold a missing or repeated sample, whose baseline is older. */
const ROUNDS_REPLAYED = 3;

export const totalsFor = ({ name, labelMap }: Cluster): RoundTotals =>
  new RoundTotals({ ...clusterSubject(name), labels: labelMap });

/** Takes up a cluster's history where it was left, by a stop, a crash or a database outage. */
@Injectable()
export class Recovery {
  constructor(
    private readonly store: HistoryStore,
    private readonly rounds: Rounds,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  /** Opens a writer, and finishes any interrupted round. */
  async reopen(cluster: Cluster): Promise<HistoryWriter> {
    const writer = await this.store.openWriter(cluster.id);
    for (const round of await this.rounds.unfinished(cluster.id)) await this.finish(cluster, writer, round);
    return writer;
  }

  /** Lets rates continue from the stored counters. */
  async restoreBaselines(
    cluster: Cluster,
    writer: HistoryWriter,
    processor: ClusterProcessor,
  ): Promise<void> {
    processor.recall(writer.livingSubjects());
    const span = await this.rounds.recentSpan(cluster.id, this.clock.now(), ROUNDS_REPLAYED);
    if (span) await writer.replay(span, (...frame) => processor.replay(...frame), this.skipper(cluster));
  }

  /** The slot is not scraped again: its totals come from the frames that it did store. */
  private async finish(cluster: Cluster, writer: HistoryWriter, round: Round): Promise<void> {
    const slot = slotOf(round);
    const totals = totalsFor(cluster);
    let nodesCollected = 0;
    let finishedAt = round.startedAt.getTime();
    await writer.replay(
      { start: slot.start, end: endOf(slot) },
      (resource, rows, collectedAt) => {
        totals.add(resource, rows);
        if (resource === cpu) nodesCollected++;
        finishedAt = Math.max(finishedAt, collectedAt);
      },
      this.skipper(cluster),
    );
    await writer.finishRound(slot, {
      finishedAt,
      nodesCollected,
      problems:
        nodesCollected < round.nodesExpected ? [{ node: null, message: INTERRUPTED, since: finishedAt }] : [],
      warnings: [],
      totals: totals.toSample(finishedAt, () => null),
      groupStays: () => true,
      nodeStays: () => true,
    });
  }

  private skipper({ name }: Cluster): (error: unknown) => void {
    return (error) => this.log.error({ cluster: name, err: error }, 'Skipped a damaged frame');
  }
}
