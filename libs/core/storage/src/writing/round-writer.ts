import { chunk } from 'es-toolkit';
import {
  Level,
  nodeResources,
  type Resource,
  type Row,
  type Sample,
  type SampledComponent,
  type StatusRow,
} from '#core/processing';
import { TimeSlice } from '#platform/common';
import { CatalogChanges } from '../catalog/catalog-changes.js';
import type { LiveComponents } from '../catalog/live-components.js';
import type { RoundOutcome, Rounds } from '../rounds/rounds.js';
import type { Slot } from '../rounds/slot.js';
import { packFrame } from '../samples/frame.js';
import type { RoundStamp } from '../samples/samples.js';
import type { ComponentLocation } from '../shards.js';
import { Digests, type SpareCells } from './digests.js';
import { StatusWriter } from './status-writer.js';
import type { PackedFrame, WriteBatch } from './write-batch.js';

/** Everything that is stored when a round finishes. */
export interface RoundEnd extends RoundOutcome {
  totals: Sample;
  /** The status of every component that has any, or null if it is unknown. */
  status: AsyncIterable<StatusRow[]> | null;
  /** Whether a namespace, workload or PVC without a total in this round still exists, on a node that was not read. */
  groupStillExists: (key: string) => boolean;
  nodeStillExists: (name: string) => boolean;
}

export interface RoundContext {
  clusterId: number;
  live: LiveComponents;
  /** Whether the cluster's history has any GPUs. It outlasts the round. */
  gpus: { seen: boolean };
  spareCells: SpareCells;
  rounds: Rounds;
  /** Runs the work in a transaction, after all earlier work. */
  transact: (work: (batch: WriteBatch) => Promise<void>) => Promise<void>;
}

/**
 * A frame's bytes wait for their commit as Latin-1 text. A Buffer that waits that long is freed only by a full garbage
 * collection, and V8 starts one for every 64 MiB of them, which is less than one round of the largest clusters.
 */
type WaitingFrame = Omit<PackedFrame, 'data'> & { bytes: string };

const toWaiting = ({ resource, shard, round, data }: PackedFrame): WaitingFrame => ({
  resource,
  shard,
  round,
  bytes: data.toString('latin1'),
});

const fromWaiting = ({ resource, shard, round, bytes }: WaitingFrame): PackedFrame => ({
  resource,
  shard,
  round,
  data: Buffer.from(bytes, 'latin1'),
});

interface WaitingNodes {
  packed: WaitingFrame[];
  /** The nodes with new or changed components. They can be packed only after the catalog has assigned ids. */
  changed: Sample[];
}

// A commit takes eight statements however few nodes it has, so nodes wait for others to share it.
const COMMIT_INTERVAL_MS = 250;
const FRAMES_PER_COMMIT = 512;
/** Small enough that recording them delays no query, and that the next nodes are scraped while the database works. */
const CHANGED_NODES_PER_COMMIT = 16;
/** In a cluster's first round, every total is new. Recording this many delays no query. */
const TOTALS_PER_STATEMENT = 1000;

/** Writes one round: each node as it is scraped, and then the totals and digests. */
export class RoundWriter {
  private readonly digests: Digests;
  private readonly locate = (component: SampledComponent): ComponentLocation =>
    this.context.live.locate(component);
  private readonly idOf = (component: SampledComponent): number => this.locate(component).id;
  private waiting: WaitingNodes = { packed: [], changed: [] };
  private lastCommit = Promise.resolve();
  private commitBeforeLast = Promise.resolve();
  private isPodActive: (component: SampledComponent) => boolean = () => false;

  constructor(
    private readonly context: RoundContext,
    private readonly slot: Slot,
  ) {
    this.digests = new Digests(context.spareCells);
  }

  /**
   * Adds a node's frames to the next commit. The promise only slows the caller down: it waits while the database
   * is more than one commit behind, and rejects if an earlier commit has failed.
   */
  writeNode(sample: Sample): Promise<void> {
    const { packed, changed } = this.waiting;
    // Packing immediately keeps the rows short-lived, which makes them cheap to garbage-collect.
    if (this.context.live.isUpToDate(sample.components)) packed.push(...this.packNode(sample).map(toWaiting));
    else changed.push(sample);
    if (packed.length >= FRAMES_PER_COMMIT || changed.length >= CHANGED_NODES_PER_COMMIT)
      void this.commitNodes();
    return this.commitBeforeLast;
  }

  /**
   * Commits the waiting nodes at intervals while `scrape` runs, and once more after it, so that a crash loses few. An
   * active pod that its node has stopped reporting becomes idle at once, so that no query sees it as deleted.
   */
  async commitDuring<Result>(
    scrape: () => Promise<Result>,
    isPodActive: (component: SampledComponent) => boolean,
  ): Promise<Result> {
    this.isPodActive = isPodActive;
    const timer = setInterval(() => void this.commitNodes(), COMMIT_INTERVAL_MS);
    try {
      return await scrape();
    } finally {
      clearInterval(timer);
      await this.commitNodes();
    }
  }

  /** Adds rows to the round's digests only. Use it for rows that an interrupted attempt has already stored. */
  addStoredRows(resource: Resource, rows: readonly Row[]): void {
    this.digests.add(resource, rows, this.locate);
  }

  /** Whether the cluster has GPUs in these totals, or had any before. */
  hasHadGpus(totals: Sample): boolean {
    return (this.context.gpus.seen ||= totals.rows.gpu.length > 0);
  }

  /** Stores the totals and status, and marks the round finished, in one transaction, so that no query sees a partial sum. */
  async finish({ totals, status, groupStillExists, nodeStillExists, ...outcome }: RoundEnd): Promise<void> {
    const { clusterId, live, rounds, transact } = this.context;
    await this.commitNodes();
    await transact(async (batch) => {
      if (!(await rounds.finish(batch.transaction, clusterId, this.slot, outcome))) return;
      const changes = new CatalogChanges(batch.transaction, clusterId, this.slot);
      await live.recordMissing(
        changes,
        live.nodes().filter((name) => !nodeStillExists(name)),
        [],
      );
      await live.recordMissing(
        changes,
        [null],
        totals.components,
        ({ key, level }) => level === Level.CLUSTER || groupStillExists(key),
      );
      for (const components of chunk(totals.components, TOTALS_PER_STATEMENT))
        await live.recordMeasured(changes, components);
      await new StatusWriter(live, changes, this.digests).write(status);
      await this.storeTotals(batch, totals);
      await this.store(batch, this.digests.frames(this.stampAt(outcome.finishedAt)));
    });
  }

  /** Resolves when every node so far has been committed. */
  private commitNodes(): Promise<void> {
    const { clusterId, live, transact } = this.context;
    const { packed, changed } = this.waiting;
    if (packed.length + changed.length === 0) return this.lastCommit;
    this.waiting = { packed: [], changed: [] };
    const commit = async (batch: WriteBatch): Promise<void> => {
      const changes = new CatalogChanges(batch.transaction, clusterId, this.slot);
      const components = changed.flatMap((sample) => sample.components);
      const missing = await live.recordMissing(
        changes,
        new Set(components.map(({ node }) => node)),
        components,
      );
      await live.recordMeasured(changes, components);
      await live.record(changes, missing.filter(this.isPodActive), { idle: true });
      const timeSlice = new TimeSlice();
      await this.store(batch, packed.splice(0).map(fromWaiting), timeSlice);
      for (const sample of changed.splice(0)) await this.store(batch, this.packNode(sample), timeSlice);
    };
    this.commitBeforeLast = this.lastCommit;
    this.lastCommit = this.lastCommit.then(() => transact(commit));
    // Nothing may be waiting for this commit yet. Later calls report its failure.
    this.lastCommit.catch(() => undefined);
    return this.lastCommit;
  }

  private stampAt(collectedAt: number): RoundStamp {
    return { collectedAt, ...this.slot };
  }

  private packNode(sample: Sample): PackedFrame[] {
    for (const resource of nodeResources) this.addStoredRows(resource, sample.rows[resource.name]);
    const round = this.stampAt(sample.collectedAt);
    const { shard } = this.locate(sample.components[0] as SampledComponent);
    return nodeResources.flatMap((resource) => {
      const rows = sample.rows[resource.name];
      return rows.length > 0 ? { resource, shard, round, data: packFrame(resource, rows, this.idOf) } : [];
    });
  }

  private async storeTotals(batch: WriteBatch, { rows, collectedAt }: Sample): Promise<void> {
    const round = this.stampAt(collectedAt);
    const timeSlice = new TimeSlice();
    for (const resource of nodeResources) {
      const byShard = new Map<number, Row[]>();
      await timeSlice.forEach(rows[resource.name], (row) => {
        const { shard } = this.locate(row.component);
        const members = byShard.get(shard);
        if (members) members.push(row);
        else byShard.set(shard, [row]);
      });
      await this.store(batch, this.packShards(resource, byShard, round), timeSlice);
    }
  }

  private *packShards(
    resource: Resource,
    byShard: Map<number, Row[]>,
    round: RoundStamp,
  ): Generator<PackedFrame> {
    for (const [shard, rows] of byShard)
      yield { resource, shard, round, data: packFrame(resource, rows, this.idOf) };
  }

  private async store(
    batch: WriteBatch,
    frames: Iterable<PackedFrame>,
    timeSlice = new TimeSlice(),
  ): Promise<void> {
    for (const frame of frames) {
      this.context.live.lastSlots.set(frame.shard, this.slot);
      await batch.add(frame);
      if (timeSlice.isUsedUp()) await timeSlice.yield();
    }
  }
}
