import { setImmediate } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { groupBy } from '#platform/common';
import { Log } from '#platform/config';
import { unlessDamaged } from '../codec/damage.js';
import type { Span } from '../rounds/slot.js';
import { rollupBuilderFor } from '../samples/rollup.js';
import { columnsOf } from '../samples/samples.js';
import { holdsRowsOf, rollupShard, type ComponentLocation } from '../shards.js';
import type { ResourceRepository } from '../tables/resource.repository.js';

/**
 * Rebuilds an hourly rollup from blocks, when the rollup or one of its digests is damaged. Skipping the damaged data
 * would make every total that includes the hour too low.
 */
@Injectable()
export class RollupRebuilder {
  constructor(
    private readonly dataSource: DataSource,
    private readonly log: Log,
  ) {}

  /** Rebuilds one hour of a rollup shard from the blocks of its components. */
  async rebuild(repository: ResourceRepository, clusterId: number, shard: number, hour: Span): Promise<void> {
    const { resource } = repository;
    const rollup = rollupBuilderFor(resource, shard);
    const sources = holdsRowsOf(resource, shard)
      ? new Map([[shard, undefined]])
      : await this.membersByShard(clusterId, shard, hour);
    for (const [ownShard, members] of sources) {
      const ids = members && new Set(members.map(({ id }) => id));
      const selection = { clusterId, shards: [ownShard], span: hour };
      for (const { open } of await repository.readBlocks(selection, columnsOf(resource))) {
        unlessDamaged(
          () => rollup.addSamples(open(), ids),
          (err) => this.log.error({ clusterId, err }, 'Left a damaged block out of a rollup'),
        );
      }
      await setImmediate();
    }
    await repository.saveRollups(clusterId, hour, [{ shard, ...rollup.pack() }]);
    this.log.warn({ clusterId, hour: new Date(hour.start) }, 'Rebuilt a rollup from its samples');
  }

  /** Returns the components that a digest repeats, by the shard that has their blocks. */
  private async membersByShard(
    clusterId: number,
    digest: number,
    hour: Span,
  ): Promise<Map<number, ComponentLocation[]>> {
    const measured = await this.dataSource.query<ComponentLocation[]>(
      'SELECT id, level, shard FROM component WHERE cluster_id = $1 AND (gone_at IS NULL OR gone_at >= $2)',
      [clusterId, new Date(hour.start)],
    );
    const members = measured.filter((component) => rollupShard(component) === digest);
    return groupBy(members, ({ shard }) => shard);
  }
}
