import { Injectable } from '@nestjs/common';
import type { Cluster } from '#core/clusters';
import { ReplayedInventory, type PastCluster } from '#core/inventory';
import {
  Processing,
  type ClusterFacts,
  type ClusterProcessor,
  type NodeFacts,
  type StatusFacts,
  type StatusTracker,
} from '#core/processing';
import {
  ceilTo,
  floorTo,
  HistoryStore,
  slotAt,
  Maintenance,
  type HistoryWriter,
  type Slot,
  type Span,
} from '#core/storage';
import { HOUR_MS, Settings } from '#platform/config';
import type { CadvisorReading } from '#platform/kubernetes';
import { Observers } from '../observers/observers.js';
import { CadvisorSchedule } from './cadvisor-schedule.js';
import { Recovery } from './recovery.js';
import { RoundAssembler } from './round-assembler.js';

/** A cluster as it was at the time of one past round. */
interface ClusterSnapshot {
  nodes: readonly NodeFacts[];
  facts: ClusterFacts;
  statusFacts?: StatusFacts | null;
  /** Returns the kubelet's summary, or null for a node that could not be read. */
  summaryOf(nodeName: string): unknown;
  /** Returns the node's cAdvisor metrics, if it has any. */
  cadvisorOf?(nodeName: string): CadvisorReading | null | undefined;
}

/** A span of time with one round in every interval. */
type RoundSpan = Span & { intervalMs: number };

function* slotsIn({ start, end, intervalMs }: RoundSpan): Generator<Slot> {
  for (let time = ceilTo(start, intervalMs); time < end; time += intervalMs) yield slotAt(time, intervalMs);
}

/**
 * Gives a cluster a history, for the demo and the benchmark. Past rounds go through the same processing, storage and
 * maintenance as live ones. The cluster must be paused, because backfilling does not take its lease.
 */
@Injectable()
export class Backfill {
  constructor(
    private readonly processing: Processing,
    private readonly store: HistoryStore,
    private readonly recovery: Recovery,
    private readonly maintenance: Maintenance,
    private readonly observers: Observers,
    private readonly settings: Settings,
  ) {}

  /** Stores the metrics and specs that live collection would have stored. `onRound` may throw to stop it. */
  async replay(
    cluster: Cluster,
    span: RoundSpan,
    past: PastCluster,
    onRound?: (time: number) => void,
  ): Promise<void> {
    // An hour's specs are stored only after its metrics have been committed, so the two need separate inventories. If
    // they were stored together, an aborted hour would leave its newest pod templates behind, and replaying that hour
    // would look like a rollback.
    const metricsInventory = new ReplayedInventory(past);
    const specsInventory = new ReplayedInventory(past);
    this.observers.followSpecs(specsInventory);
    const snapshotAt = async (time: number): Promise<ClusterSnapshot> => {
      onRound?.(time);
      metricsInventory.advanceTo(time);
      const nodes = (await metricsInventory.nodesToRead()) ?? [];
      return {
        nodes,
        facts: metricsInventory,
        statusFacts: metricsInventory.statusFacts(),
        summaryOf: (node) => past.summary(node, time),
        cadvisorOf: (node) => past.cadvisor?.(node, time),
      };
    };
    const storeSpecs = async (hour: RoundSpan): Promise<void> => {
      for (const slot of slotsIn(hour)) {
        specsInventory.advanceTo(slot.start);
        await this.observers.reportBackfilledSpecs(cluster.id, slot, specsInventory.specs);
      }
    };
    try {
      await this.storeMetrics(cluster, span, snapshotAt, storeSpecs);
    } finally {
      await Promise.all([metricsInventory.stop(), specsInventory.stop()]);
    }
  }

  /** Stores only metrics, in one transaction for each hour. */
  async storeMetrics(
    cluster: Cluster,
    { start, end, intervalMs }: RoundSpan,
    snapshotAt: (time: number) => ClusterSnapshot | Promise<ClusterSnapshot>,
    onHourCommitted?: (hour: RoundSpan) => Promise<void>,
  ): Promise<void> {
    const processor = this.processing.createProcessor();
    const skipLeaseCheck = (): Promise<void> => Promise.resolve();
    const writer = await this.store.openWriter(cluster.id, skipLeaseCheck);
    await this.recovery.restoreBaselines(cluster, writer, processor, start);
    const tracker = await this.recovery.restoreStatus(cluster, processor);
    const state = { processor, tracker, poolLabels: this.settings.poolLabels };
    for (let time = floorTo(start, HOUR_MS); time < end; time += HOUR_MS) {
      const hour = { start: Math.max(start, time), end: Math.min(end, time + HOUR_MS), intervalMs };
      // Retention cannot see the hour's rounds until the commit, and would drop their partition as unused.
      await this.maintenance.withoutRetention((signal) =>
        writer.inOneTransaction(async () => {
          for (const slot of slotsIn(hour)) {
            signal.throwIfAborted();
            await storeRound(cluster, writer, state, slot, await snapshotAt(slot.start));
          }
        }),
      );
      await onHourCommitted?.(hour);
      await this.maintenance.run(hour.end);
    }
  }
}

/** Skips a slot that already has a round. */
async function storeRound(
  cluster: Cluster,
  writer: HistoryWriter,
  {
    processor,
    tracker,
    poolLabels,
  }: { processor: ClusterProcessor; tracker: StatusTracker; poolLabels: readonly string[] },
  slot: Slot,
  snapshot: ClusterSnapshot,
): Promise<void> {
  const { nodes, facts, statusFacts } = snapshot;
  const time = slot.start;
  const round = await writer.beginRound(slot, { startedAt: time, nodesExpected: nodes.length, retry: false });
  if (!round) return;

  const assembler = new RoundAssembler(cluster, round, { nodes, processor }, poolLabels);
  const intervalMs = slot.seconds * 1000;
  const schedule = new CadvisorSchedule(cluster.cadvisor, nodes.length, intervalMs);
  processor.cadvisorMaxAgeMs = schedule.maxAgeMs;
  const problems = [];
  for (const node of nodes) {
    const cadvisor = schedule.isDue(node, Math.floor(time / intervalMs)) && snapshot.cadvisorOf?.(node.name);
    if (cadvisor) processor.addCadvisor(node.name, cadvisor, time);
    const summary = snapshot.summaryOf(node.name);
    if (summary === null)
      problems.push({ node: node.name, message: 'The node could not be read.', since: time });
    else await assembler.storeNode(node.name, processor.process(summary, node, facts, time));
  }
  const status = statusFacts && { tracker, facts: statusFacts };
  await assembler.finish({ finishedAt: time, problems, warnings: [], facts, status });
}
