import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Any, DataSource, type Repository } from 'typeorm';
import { entityColumns, readPrepared } from '#database';
import type { Slot } from '../rounds/slot.js';
import type { Location } from '../shards.js';
import { whereClause, type Conditions } from './conditions.js';
import { Shard, StoredComponent } from './entities.js';

/** A component's place in name order: name, namespace, pod, id. */
export type NameKey = [string, string, string, number];

export const nameKeyOf = ({ name, namespace, pod, id }: StoredComponent): NameKey => [
  name,
  namespace ?? '',
  pod ?? '',
  id,
];

const NAME_ORDER = `name, coalesce(namespace, ''), coalesce(pod, ''), id`;

/** Finds the components that have been measured. */
@Injectable()
export class Catalogue {
  private readonly select: string;

  constructor(
    private readonly dataSource: DataSource,
    @InjectRepository(Shard) private readonly shards: Repository<Shard>,
  ) {
    this.select = `SELECT ${entityColumns(dataSource, StoredComponent)} FROM component`;
  }

  inNameOrder(conditions: Conditions, limit: number, after?: NameKey): Promise<StoredComponent[]> {
    const values: unknown[] = [limit, ...(after ?? [])];
    const where = whereClause(conditions, values) + (after ? ` AND (${NAME_ORDER}) > ($2, $3, $4, $5)` : '');
    return readPrepared(this.dataSource, `${this.select} ${where} ORDER BY ${NAME_ORDER} LIMIT $1`, values);
  }

  async count(conditions: Conditions): Promise<number> {
    return (await this.aggregate<{ count: number }>('count(*)', conditions))?.count ?? 0;
  }

  async locate(conditions: Conditions): Promise<Location[]> {
    // One row of two arrays is read many times sooner than a row for each.
    const columns = 'array_to_json(array_agg(id)) AS ids, array_to_json(array_agg(shard)) AS shards';
    const found = await this.aggregate<{ ids: number[] | null; shards: number[] }>(columns, conditions);
    return (
      found?.ids?.map((id, index) => ({ id, level: conditions.level, shard: found.shards[index] ?? 0 })) ?? []
    );
  }

  byIds(clusterId: number, ids: readonly number[]): Promise<StoredComponent[]> {
    return readPrepared(this.dataSource, `${this.select} WHERE cluster_id = $1 AND id = ANY($2)`, [
      clusterId,
      ids,
    ]);
  }

  byKeys(clusterId: number, keys: readonly string[]): Promise<StoredComponent[]> {
    return readPrepared(this.dataSource, `${this.select} WHERE cluster_id = $1 AND key = ANY($2)`, [
      clusterId,
      keys,
    ]);
  }

  living(clusterId: number): Promise<StoredComponent[]> {
    return this.dataSource.query(`${this.select} WHERE cluster_id = $1 AND gone_at IS NULL`, [clusterId]);
  }

  /** By shard, the slot of its newest frames. */
  async lastSlots(clusterId: number, shards: readonly number[]): Promise<Map<number, Slot>> {
    const rows = await this.shards.findBy({ clusterId, shard: Any(shards) });
    return new Map(
      rows.map(({ shard, lastSlot, seconds }) => [shard, { start: lastSlot.getTime(), seconds }]),
    );
  }

  /** 0 if no node has been collected. */
  async highestNodeShard(clusterId: number): Promise<number> {
    return Math.max(0, (await this.shards.maximum('shard', { clusterId })) ?? 0);
  }

  private async aggregate<Row extends object>(
    columns: string,
    conditions: Conditions,
  ): Promise<Row | undefined> {
    const values: unknown[] = [];
    const text = `SELECT ${columns} FROM component ${whereClause(conditions, values)}`;
    return (await readPrepared<Row>(this.dataSource, text, values))[0];
  }
}
