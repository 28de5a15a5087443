import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Any, IsNull, type Repository, type SelectQueryBuilder } from 'typeorm';
import type { Slot } from '../rounds/slot.js';
import type { Location } from '../shards.js';
import { applyConditions, type Conditions } from './conditions.js';
import { Shard, StoredComponent } from './entities.js';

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

/** Finds the components that have been measured. */
@Injectable()
export class Catalogue {
  constructor(
    @InjectRepository(StoredComponent) private readonly components: Repository<StoredComponent>,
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

  async locate(conditions: Conditions): Promise<Location[]> {
    // One row of two arrays is read many times sooner than a row for each.
    const found = await this.matching(conditions)
      .select('json_agg(component.id)', 'ids')
      .addSelect('json_agg(component.shard)', 'shards')
      .getRawOne<{ ids: number[] | null; shards: number[] }>();
    return (
      found?.ids?.map((id, index) => ({ id, level: conditions.level, shard: found.shards[index] ?? 0 })) ?? []
    );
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

  private matching(conditions: Conditions): SelectQueryBuilder<StoredComponent> {
    return applyConditions(this.components.createQueryBuilder('component'), conditions);
  }
}
