import type { DataSource, EntityManager } from 'typeorm';
import { Level, type Resource, type Row, type Sample, type Subject } from '#processing';
import { CatalogueChanges } from './catalogue/catalogue-changes.js';
import type { Catalogue } from './catalogue/catalogue.js';
import { LivingComponents } from './catalogue/living-components.js';
import type { ResourceRepositories } from './frames/resource-repositories.js';
import type { Scan } from './frames/resource.repository.js';
import { packRows } from './frames/sample-table.js';
import type { RoundOutcome, Rounds } from './rounds/rounds.js';
import type { Slot, Span } from './rounds/slot.js';

export interface WriterServices {
  dataSource: DataSource;
  catalogue: Catalogue;
  repositories: ResourceRepositories;
  rounds: Rounds;
}

export interface RoundEnd extends RoundOutcome {
  totals: Sample;
  /** Whether a namespace, workload or claim that has no total this round is still there, on a node not read. */
  groupStays: (key: string) => boolean;
  nodeStays: (name: string) => boolean;
}

/**
 * Writes one cluster's rounds, one transaction at a time. After any failure it refuses further writes, since what
 * it holds in memory may no longer be what is stored: open another.
 */
export class HistoryWriter {
  private lastWrite: Promise<void> = Promise.resolve();
  private waiting: { samples: Sample[]; written: Promise<void> } | null = null;

  private constructor(
    private readonly services: WriterServices,
    private readonly clusterId: number,
    private readonly living: LivingComponents,
  ) {}

  static async open(services: WriterServices, clusterId: number): Promise<HistoryWriter> {
    return new HistoryWriter(
      services,
      clusterId,
      new LivingComponents(await services.catalogue.living(clusterId)),
    );
  }

  /** Stores a node's four frames together. Nodes that arrive during one commit share the next. */
  writeNode(slot: Slot, sample: Sample): Promise<void> {
    if (!this.waiting) {
      const samples: Sample[] = [];
      const written = this.transact(slot, async (transaction, changes) => {
        this.waiting = null;
        const subjects = samples.flatMap((each) => each.subjects);
        const present = new Set(subjects.map(({ key }) => key));
        await this.living.dismiss(changes, new Set(subjects.map(({ node }) => node)), ({ key }) =>
          present.has(key),
        );
        await this.store(transaction, changes, slot, samples);
      });
      this.waiting = { samples, written };
    }
    this.waiting.samples.push(sample);
    return this.waiting.written;
  }

  /** Stores the totals together with the round's end, so that no query sees part of a sum. */
  finishRound(slot: Slot, { totals, groupStays, nodeStays, ...outcome }: RoundEnd): Promise<void> {
    return this.transact(slot, async (transaction, changes) => {
      if (!(await this.services.rounds.finish(transaction, this.clusterId, slot, outcome))) return;
      const left = this.living.nodes().filter((name) => !nodeStays(name));
      await this.living.dismiss(changes, left, () => false);
      const present = new Set(totals.subjects.map(({ key }) => key));
      const stays = ({ key, level }: Subject) =>
        level === Level.CLUSTER || present.has(key) || groupStays(key);
      await this.living.dismiss(changes, [null], stays);
      await this.store(transaction, changes, slot, [totals]);
    });
  }

  livingSubjects(): Iterable<Subject> {
    return this.living.subjectsById().values();
  }

  /** Hands back the stored rows of living nodes, pods and containers, a frame at a time, oldest first. */
  async replay(
    span: Span,
    visit: (resource: Resource, rows: Row[], collectedAt: number) => void,
    onDamaged: Scan['onDamaged'],
  ): Promise<void> {
    const subjects = this.living.subjectsById();
    for (const repository of this.services.repositories.all) {
      const { resource } = repository;
      await repository.scan({ clusterId: this.clusterId, span, oldestFirst: true, onDamaged }, (table) => {
        const rows = table.components.flatMap((id, index) => {
          const subject = subjects.get(id);
          return subject?.node ? table.toRow(resource, index, subject) : [];
        });
        if (rows.length > 0) visit(resource, rows, table.collectedAt(0));
      });
    }
  }

  private transact(
    slot: Slot,
    work: (transaction: EntityManager, changes: CatalogueChanges) => Promise<void>,
  ): Promise<void> {
    this.lastWrite = this.lastWrite.then(() =>
      this.services.dataSource.transaction((transaction) =>
        work(transaction, new CatalogueChanges(transaction, this.clusterId, slot)),
      ),
    );
    return this.lastWrite;
  }

  private async store(
    transaction: EntityManager,
    changes: CatalogueChanges,
    slot: Slot,
    samples: readonly Sample[],
  ): Promise<void> {
    const subjects = samples.flatMap((sample) => sample.subjects);
    await this.living.admit(changes, subjects);
    await changes.advanceShards([...new Set(subjects.map((subject) => this.living.locate(subject).shard))]);

    const idOf = (subject: Subject): number => this.living.locate(subject).id;
    for (const repository of this.services.repositories.all) {
      const frames = samples.flatMap(({ rows, collectedAt }) =>
        [...this.byShard(rows[repository.resource.name])].map(([shard, members]) => ({
          clusterId: this.clusterId,
          shard,
          slot: new Date(slot.start),
          data: packRows(repository.resource, members, { slot, collectedAt, idOf }),
        })),
      );
      await repository.insert(transaction, frames);
    }
  }

  private byShard(rows: readonly Row[]): Map<number, Row[]> {
    const shards = new Map<number, Row[]>();
    for (const row of rows) {
      const { shard } = this.living.locate(row.subject);
      const members = shards.get(shard);
      if (members) members.push(row);
      else shards.set(shard, [row]);
    }
    return shards;
  }
}
