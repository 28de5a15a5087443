import { Injectable } from '@nestjs/common';
import { uniq } from 'es-toolkit';
import type { Cluster } from '#core/clusters';
import { Level, poolOf } from '#core/processing';
import { Histories, type TimeRange } from '#core/query';
import { groupBy } from '#platform/common';
import { Settings } from '#platform/config';
import { PoolHistories } from './pool-histories.js';
import { NO_POOL, type Pool } from './pool.js';

/** Finds pools in the database, so it works on any replica, and while the cluster is unreachable. */
@Injectable()
export class PoolFinder {
  constructor(
    private readonly histories: Histories,
    private readonly pools: PoolHistories,
    private readonly settings: Settings,
  ) {}

  /** Returns the pools that have nodes now or had some in the range, by name. Null if no node is known. */
  async find(request: object, cluster: Cluster, range: TimeRange | null | undefined): Promise<Pool[] | null> {
    const history = this.histories.of(request, cluster);
    const [measured, nodes] = await Promise.all([
      this.pools.namesIn({ request, history }, range),
      history.services.catalog.inNameOrder(
        { cluster, level: Level.NODE, alive: true },
        Number.MAX_SAFE_INTEGER,
      ),
    ]);
    const byPool = groupBy(nodes, ({ labels }) => poolOf(labels ?? {}, this.settings.poolLabels) ?? NO_POOL);
    const names = uniq([...byPool.keys(), ...measured]).sort();
    if (names.length === 0) return null;
    return names.map((name) => ({ request, history, name, nodes: byPool.get(name) ?? [] }));
  }
}
