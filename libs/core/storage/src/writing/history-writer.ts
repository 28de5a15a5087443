import type { DataSource, EntityManager } from 'typeorm';
import {
  nodeResources,
  USAGE_SHARE,
  type Resource,
  type Row,
  type SampledComponent,
  type ComponentInfo,
} from '#core/processing';
import { groupBy } from '#platform/common';
import type { LiveComponents } from '../catalog/live-components.js';
import type { Scanner } from '../reading/scanner.js';
import type { Calendar } from '../rounds/calendar.js';
import type { SlotReservation, Rounds } from '../rounds/rounds.js';
import { endOf, type Slot, type Span } from '../rounds/slot.js';
import { columnsOf, rowReader } from '../samples/samples.js';
import { holdsUsageShares } from '../shards.js';
import { FRAMES, type Partitions } from '../tables/partitions.js';
import type { ResourceRepositories } from '../tables/resource-repositories.js';
import type { SpareCells } from './digests.js';
import { RoundWriter, type RoundContext } from './round-writer.js';
import type { WriteActivity } from './write-activity.js';
import { WriteBatch } from './write-batch.js';

export interface WriterServices {
  dataSource: DataSource;
  repositories: ResourceRepositories;
  partitions: Partitions;
  rounds: Rounds;
  calendar: Calendar;
  scanner: Scanner;
  activity: WriteActivity;
}

/** Runs at the start of each transaction, and rejects if this replica no longer holds the cluster's lease. */
export type Fence = (transaction: EntityManager) => Promise<void>;

/** The callbacks that receive stored rounds, to restore in-memory state after a restart. */
export interface Replay {
  /** Receives one round's rows for an existing node, its pods and its containers. A node's rounds come oldest first. */
  visit: (resource: Resource, rows: Row[], collectedAt: number) => void;
  onDamaged: (error: unknown) => void;
}

/**
 * Writes one cluster's rounds, one transaction at a time. After any failure it rejects all further writes, because its
 * in-memory state may differ from the database. Open a new writer to continue.
 */
export class HistoryWriter {
  private lastWrite: Promise<void> = Promise.resolve();
  private sharedBatch: WriteBatch | null = null;
  private readonly spareCells: SpareCells = new Map();

  constructor(
    private readonly services: WriterServices,
    private readonly clusterId: number,
    private readonly fence: Fence,
    private readonly live: LiveComponents,
    private readonly gpus: RoundContext['gpus'],
  ) {}

  /**
   * Reserves a slot and returns its writer, or null if the slot cannot be reserved, as when it is already collected.
   */
  async beginRound(slot: Slot, reservation: SlotReservation): Promise<RoundWriter | null> {
    const { dataSource, rounds } = this.services;
    const reserve = async (transaction: EntityManager): Promise<boolean> => {
      await this.fence(transaction);
      return rounds.reserveSlot(transaction, this.clusterId, slot, reservation);
    };
    const reserved = await (this.sharedBatch
      ? reserve(this.sharedBatch.transaction)
      : dataSource.transaction(reserve));
    return reserved ? this.resumeRound(slot) : null;
  }

  /** Returns the writer for a slot that is reserved but not finished. */
  async resumeRound(slot: Slot): Promise<RoundWriter> {
    const { clusterId, live, gpus, spareCells, services } = this;
    // This must follow the reservation, which keeps the partition from being dropped.
    await services.partitions.ensure(FRAMES, slot.start);
    return new RoundWriter(
      { clusterId, live, gpus, spareCells, rounds: services.rounds, transact: (work) => this.transact(work) },
      slot,
    );
  }

  /** Commits everything that `work` writes together, which is much faster for many rounds. It must await each write. */
  inOneTransaction(work: () => Promise<void>): Promise<void> {
    return this.transact(
      async (batch) => {
        this.sharedBatch = batch;
        await work().finally(() => (this.sharedBatch = null));
      },
      { urgent: false },
    );
  }

  /** Whether the component exists and is not idle. */
  isAlive(component: Pick<ComponentInfo, 'key' | 'node'>): boolean {
    return this.live.find(component)?.idle === false;
  }

  /** Returns the existing components, except idle ones and usage shares. */
  liveComponents(): Iterable<ComponentInfo> {
    return [...this.live.componentsById().values()].filter((component) => component.level !== USAGE_SHARE);
  }

  /** Replays the rounds in a span. */
  replay(span: Span, replay: Replay): Promise<void> {
    return this.replayShards(
      span,
      this.nodeSlots().map(([shard]) => shard),
      this.live.componentsById(),
      replay,
    );
  }

  /** Replays the last round of each node that has had no round since `time`. */
  async replayLastBefore(time: number, replay: Replay): Promise<void> {
    const components = this.live.componentsById();
    const stale = this.nodeSlots().filter(([, slot]) => slot.start < time);
    for (const [start, nodes] of groupBy(stale, ([, slot]) => slot.start)) {
      const end = Math.max(...nodes.map(([, slot]) => endOf(slot)));
      await this.replayShards(
        { start, end },
        nodes.map(([shard]) => shard),
        components,
        replay,
      );
    }
  }

  /** Replays the usage shares of the last round that stored any. */
  async replayLastShares(replay: Replay): Promise<void> {
    const shards = [...this.live.lastSlots].filter(([shard]) => holdsUsageShares(shard));
    const [last] = shards.map(([, slot]) => slot).sort((a, b) => b.start - a.start);
    if (!last) return;
    await this.replayShards(
      { start: last.start, end: endOf(last) },
      shards.map(([shard]) => shard),
      this.live.componentsById(),
      replay,
    );
  }

  private nodeSlots(): [number, Slot][] {
    return [...this.live.lastSlots].filter(([shard]) => shard > 0);
  }

  private async replayShards(
    span: Span,
    shards: number[],
    components: ReadonlyMap<number, SampledComponent>,
    { visit, onDamaged }: Replay,
  ): Promise<void> {
    const { calendar, scanner } = this.services;
    const storedForms = await calendar.storedForms(this.clusterId, span);
    for (const resource of nodeResources) {
      const source = { clusterId: this.clusterId, resource, storedForms };
      await scanner.samples(
        source,
        { span, shards, columns: columnsOf(resource), onDamaged },
        (samples, from, to) => {
          const read = rowReader(resource, samples);
          for (const [round, { collectedAt }] of [...samples.rounds.entries()].slice(from, to)) {
            const rows = samples.components.flatMap((id, series) => {
              const component = components.get(id);
              const row = component && read(series, round);
              return row ? { component, ...row } : [];
            });
            if (rows.length > 0) visit(resource, rows, collectedAt);
          }
        },
      );
    }
  }

  private transact(work: (batch: WriteBatch) => Promise<void>, { urgent = true } = {}): Promise<void> {
    const { sharedBatch, clusterId, services } = this;
    if (sharedBatch) return Promise.resolve().then(() => work(sharedBatch));
    this.lastWrite = this.lastWrite.then(() =>
      services.dataSource.transaction(async (transaction) => {
        await this.fence(transaction);
        const batch = new WriteBatch(transaction, clusterId, services.repositories);
        await work(batch);
        await batch.flush();
        if (urgent) services.activity.noteWrite();
      }),
    );
    return this.lastWrite;
  }
}
