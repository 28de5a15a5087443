import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { MoreThan, MoreThanOrEqual, type Repository } from 'typeorm';
import { RowFlag, valueAt, WHOLE, type ComponentInfo, type Level, type Resource } from '#core/processing';
import { Log } from '#platform/config';
import { readPrepared } from '#platform/database';
import { Shard } from '../catalog/entities.js';
import { Calendar } from '../rounds/calendar.js';
import { Round } from '../rounds/round.entity.js';
import { COLUMN, columnsOf, rowReader, type StoredRow } from '../samples/samples.js';
import { holdsLevel, holdsRowsOf } from '../shards.js';
import { Scanner } from './scanner.js';

export interface ComponentRow extends StoredRow {
  /** The component's id. */
  id: number;
}

const NAMING_COLUMNS =
  'id, level, key, name, node, namespace, workload_kind AS "workloadKind", workload, pod';

/** A component's id and names. */
export type NamedComponent = { id: number; level: Level } & Pick<
  ComponentInfo,
  'key' | 'name' | 'node' | 'namespace' | 'workloadKind' | 'workload' | 'pod'
>;

/** Reads whole rounds as they were written, from frames or blocks. */
@Injectable()
export class RoundReader {
  constructor(
    @InjectRepository(Round) private readonly rounds: Repository<Round>,
    @InjectRepository(Shard) private readonly shards: Repository<Shard>,
    private readonly calendar: Calendar,
    private readonly scanner: Scanner,
    private readonly log: Log,
  ) {}

  /** Returns the round of a slot, or null if it has expired. */
  at(clusterId: number, slot: Date): Promise<Round | null> {
    return this.rounds.findOneBy({ clusterId, slot });
  }

  /** Returns the first round after a slot, whether or not it has finished. */
  after(clusterId: number, slot: Date): Promise<Round | null> {
    return this.rounds.findOne({ where: { clusterId, slot: MoreThan(slot) }, order: { slot: 'ASC' } });
  }

  /** Returns, in ascending order, the shards that may have rows of these levels from this slot on. */
  async shardsSince(clusterId: number, slot: Date, levels: readonly Level[]): Promise<number[]> {
    const found = await this.shards.find({
      where: { clusterId, lastSlot: MoreThanOrEqual(slot) },
      order: { shard: 'ASC' },
    });
    return found
      .map(({ shard }) => shard)
      .filter((shard) => levels.some((level) => holdsLevel(shard, level)));
  }

  /** Returns those of the components that are of these levels. It is several times faster than loading their entities. */
  async names(
    clusterId: number,
    ids: readonly number[],
    levels: readonly Level[],
  ): Promise<NamedComponent[]> {
    const [row] = await readPrepared<{ found: NamedComponent[] | null }>(
      this.shards.manager.dataSource,
      `SELECT json_agg(named) AS found FROM (
         SELECT ${NAMING_COLUMNS} FROM component WHERE cluster_id = $1 AND id = ANY($2) AND level = ANY($3)) AS named`,
      [clusterId, ids, levels],
    );
    return row?.found ?? [];
  }

  /**
   * Returns the rows of each of the consecutive rounds that start at `slots`. Of the devices, only the counted ones are
   * included, because other interfaces repeat their bytes and filesystems overlap. Damaged data is logged and skipped.
   */
  async rows(
    clusterId: number,
    resource: Resource,
    wanted: readonly number[],
    slots: readonly number[],
  ): Promise<ComponentRow[][]> {
    const found = slots.map((): ComponentRow[] => []);
    const shards = wanted.filter((shard) => holdsRowsOf(resource, shard));
    if (shards.length === 0) return found;
    const span = { start: Math.min(...slots), end: Math.max(...slots) + 1 };
    const source = { clusterId, resource, storedForms: await this.calendar.storedForms(clusterId, span) };
    const onDamaged = (error: unknown): void =>
      this.log.warn({ clusterId, err: error }, 'Left damaged samples out of an export');
    await this.scanner.samples(
      source,
      { span, shards, columns: columnsOf(resource), onDamaged },
      (samples, from, to) => {
        const read = rowReader(resource, samples);
        const flags = samples.cells(COLUMN.flags);
        for (let round = from; round < to; round++) {
          const rows = found[slots.indexOf(samples.rounds[round]?.start ?? NaN)];
          for (const [series, id] of samples.components.entries()) {
            if (samples.device(series) !== WHOLE && !(valueAt(flags(series), round) & RowFlag.counted))
              continue;
            const row = rows && read(series, round);
            if (row) rows.push(Object.assign(row, { id }));
          }
        }
      },
    );
    return found;
  }
}
