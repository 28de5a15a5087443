import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Any, IsNull, type Repository, type SelectQueryBuilder } from 'typeorm';
import type { Location } from './catalogue-changes.js';
import { applyConditions, type Conditions } from './conditions.js';
import { Absence, Shard, StoredComponent } from './entities.js';

/** A component's place in name order: name, namespace, pod, id. */
export type NameKey = [string, string, string, number];

export const nameKeyOf = ({ name, namespace, pod, id }: StoredComponent): NameKey => [
  name,
  namespace ?? '',
  pod ?? '',
  id,
];

const NAME_ORDER = [
  'component.name',
  `coalesce(component.namespace, '')`,
  `coalesce(component.pod, '')`,
  'component.id',
];
const ROWS_PER_DELETE = 5000;

/** Finds the components that have been measured. */
@Injectable()
export class Catalogue {
  constructor(
    @InjectRepository(StoredComponent) private readonly components: Repository<StoredComponent>,
    @InjectRepository(Absence) private readonly absences: Repository<Absence>,
    @InjectRepository(Shard) private readonly shards: Repository<Shard>,
  ) {}

  inNameOrder(
    conditions: Conditions,
    limit: number,
    after: NameKey | null = null,
  ): Promise<StoredComponent[]> {
    const query = this.matching(conditions).limit(limit);
    for (const expression of NAME_ORDER) query.addOrderBy(expression);
    if (after) query.andWhere(`(${NAME_ORDER.join(', ')}) > (:...after)`, { after });
    return query.getMany();
  }

  count(conditions: Conditions): Promise<number> {
    return this.matching(conditions).getCount();
  }

  locate(conditions: Conditions): Promise<Location[]> {
    return this.matching(conditions)
      .select('component.id', 'id')
      .addSelect('component.shard', 'shard')
      .getRawMany<Location>();
  }

  byIds(clusterId: number, ids: readonly number[]): Promise<StoredComponent[]> {
    return this.components.findBy({ clusterId, id: Any(ids) });
  }

  byKeys(clusterId: number, keys: readonly string[]): Promise<StoredComponent[]> {
    return this.components.findBy({ clusterId, key: Any(keys) });
  }

  living(clusterId: number): Promise<StoredComponent[]> {
    return this.components.findBy({ clusterId, goneAt: IsNull() });
  }

  /** By shard, the slot of its newest frames. */
  async lastSlots(clusterId: number, shards?: readonly number[]): Promise<Map<number, Date>> {
    const rows = await this.shards.findBy({ clusterId, ...(shards && { shard: Any(shards) }) });
    return new Map(rows.map(({ shard, lastSlot }) => [shard, lastSlot]));
  }

  /** Removes some of a cluster's rows. Returns false once there were none left. */
  async removeSome(clusterId: number): Promise<boolean> {
    for (const table of [this.absences, this.components, this.shards]) {
      const { tableName, primaryColumns } = table.metadata;
      const key = primaryColumns.map(({ databaseName }) => databaseName).join(', ');
      const { affected } = await table
        .createQueryBuilder()
        .delete()
        .where(
          `cluster_id = :clusterId AND (${key}) IN
             (SELECT ${key} FROM ${tableName} WHERE cluster_id = :clusterId LIMIT ${ROWS_PER_DELETE})`,
          { clusterId },
        )
        .execute();
      if (affected) return true;
    }
    return false;
  }

  private matching(conditions: Conditions): SelectQueryBuilder<StoredComponent> {
    return applyConditions(this.components.createQueryBuilder('component'), conditions);
  }
}
