import { Injectable } from '@nestjs/common';
import type { Cluster } from '#clusters';
import { HOUR_MS } from '#config';
import { Processing, type ClusterFacts, type ClusterProcessor, type NodeFacts } from '#processing';
import {
  ceilTo,
  floorTo,
  HistoryStore,
  slotAt,
  Upkeep,
  type HistoryWriter,
  type Slot,
  type Span,
} from '#storage';
import { Recovery, totalsFor } from './recovery.js';

/** A cluster as it was at one time. */
export interface Moment {
  nodes: readonly NodeFacts[];
  facts: ClusterFacts;
  /** Null for a node that could not be read. */
  summaryOf(nodeName: string): unknown;
}

/** Stores past rounds through the same processing, writing and upkeep as live ones: for the demo and the benchmark. */
@Injectable()
export class Backfill {
  constructor(
    private readonly processing: Processing,
    private readonly store: HistoryStore,
    private readonly recovery: Recovery,
    private readonly upkeep: Upkeep,
  ) {}

  /** The cluster must be paused, since this takes no lease. `onProgress` gets the share done, from 0 to 1. */
  async run(
    cluster: Cluster,
    { start, end, intervalMs }: Span & { intervalMs: number },
    at: (time: number) => Moment,
    onProgress?: (done: number) => void,
  ): Promise<void> {
    const processor = this.processing.createProcessor();
    const writer = await this.store.openWriter(cluster.id, () => Promise.resolve());
    await this.recovery.restoreBaselines(cluster, writer, processor, start);
    for (let hour = floorTo(start, HOUR_MS); hour < end; hour += HOUR_MS) {
      const until = Math.min(end, hour + HOUR_MS);
      // Upkeep cannot see the claims until the commit, and would take their partition for an unused one.
      await this.upkeep.withoutRetention((signal) =>
        writer.together(async () => {
          for (let time = ceilTo(Math.max(start, hour), intervalMs); time < until; time += intervalMs) {
            signal.throwIfAborted();
            await storeRound(cluster, writer, processor, slotAt(time, intervalMs), at(time));
          }
        }),
      );
      await this.upkeep.pass(until);
      onProgress?.((until - start) / (end - start));
    }
  }
}

async function storeRound(
  cluster: Cluster,
  writer: HistoryWriter,
  processor: ClusterProcessor,
  slot: Slot,
  moment: Moment,
): Promise<void> {
  const { nodes, facts } = moment;
  const time = slot.start;
  const round = await writer.beginRound(slot, { startedAt: time, nodesExpected: nodes.length, retry: false });
  if (!round) return;

  const names = new Set(nodes.map(({ name }) => name));
  processor.forgetNodesExcept(names);
  const totals = totalsFor(cluster);
  const problems = [];
  for (const node of nodes) {
    const reply = moment.summaryOf(node.name);
    if (reply === null) {
      problems.push({ node: node.name, message: 'The node could not be read.', since: time });
      continue;
    }
    const sample = processor.process(reply, node, facts, time);
    totals.addSample(sample);
    await round.writeNode(sample);
  }
  await round.finish({
    finishedAt: time,
    nodesCollected: nodes.length - problems.length,
    podCoverage: totals.podCoverage,
    problems,
    warnings: [],
    totals: totals.toSample(time, facts),
    groupStays: processor.isHeldBy(problems.map(({ node }) => node)),
    nodeStays: (name) => names.has(name),
  });
}
