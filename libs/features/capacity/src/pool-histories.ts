import { Injectable } from '@nestjs/common';
import { once } from 'es-toolkit';
import { Level } from '#core/processing';
import { FleetWindow, Histories, type ClusterWindow, type WindowArgs } from '#core/query';
import { floorTo, HistoryCache, SumReader } from '#core/storage';
import { groupId, GroupTotals, type Members } from '#features/groups';
import { HOUR_MS } from '#platform/config';
import { NodePoolMetrics } from './node-pool-metrics.js';
import { PoolFinder } from './pool-finder.js';
import type { Pool } from './pool.js';

/** Sums pools as `Query.groups` does, but from the stored totals of node classes, which are far fewer than nodes. */
@Injectable()
export class PoolHistories {
  constructor(
    private readonly histories: Histories,
    private readonly finder: PoolFinder,
    private readonly sums: SumReader,
    private readonly cache: HistoryCache,
  ) {}

  /** The pools of one cluster share their reads. */
  async of({ request, history, name }: Pool, args: WindowArgs): Promise<NodePoolMetrics> {
    const totals = await history.memoize(['pool totals', args.range, args.step], async () => {
      const emptyWindow = () => this.histories.emptyWindow(request, args);
      const window = await FleetWindow.plan([history], args, undefined, emptyWindow);
      const clusters = window.clusters.map((cluster) => ({ ...cluster, members: this.membersOf(cluster) }));
      return new GroupTotals(window, clusters, Level.NODE, { sums: this.sums, cache: this.cache });
    });
    return new NodePoolMetrics(totals, groupId('', JSON.stringify(name)));
  }

  private membersOf({ history, windowHistory: { window } }: ClusterWindow): Members {
    // Sums are cached from the start of an hour, so they need the classes of all of it.
    const during = { start: floorTo(window.start, HOUR_MS), end: window.end };
    const load = once(async () => ({
      summands: (await this.finder.classTotals(history, during)).map(({ pool, total: { id, shard } }) => ({
        id,
        // A class counts as a node does, so one that has no limits does not make their sum unknown.
        level: Level.NODE,
        shard,
        groups: [{ start: 0, group: JSON.stringify(pool) }],
      })),
    }));
    return { breaks: [], clusterPartAt: () => '', sourceFor: () => ({ cacheKey: 'node pools', load }) };
  }
}
