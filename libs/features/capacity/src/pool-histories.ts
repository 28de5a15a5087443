import { Injectable } from '@nestjs/common';
import { once } from 'es-toolkit';
import { Level, poolOf } from '#core/processing';
import { FleetWindow, Histories, type ClusterWindow, type TimeRange, type WindowArgs } from '#core/query';
import { findNodeClasses, floorTo } from '#core/storage';
import {
  groupId,
  Grouping,
  GroupSummer,
  partsOfGroupId,
  sharesSince,
  type GroupTotals,
  type Members,
} from '#features/groups';
import { HOUR_MS, Settings } from '#platform/config';
import { NodePoolMetrics } from './node-pool-metrics.js';
import { NO_POOL, type Pool } from './pool.js';

type ClusterInRequest = Pick<Pool, 'request' | 'history'>;

/** Names a pool as a `Grouping` does. */
const groupOf = (pool: string | null): string => JSON.stringify([pool === NO_POOL ? null : pool]);

/** Sums the nodes of each pool, as `Query.groups` does. */
@Injectable()
export class PoolHistories {
  constructor(
    private readonly histories: Histories,
    private readonly settings: Settings,
    private readonly summer: GroupSummer,
  ) {}

  async of(pool: Pool, args: WindowArgs): Promise<NodePoolMetrics> {
    return new NodePoolMetrics(await this.totalsOf(pool, args), groupId('', groupOf(pool.name)));
  }

  /** Returns the names of the pools that were measured in a range. */
  async namesIn(cluster: ClusterInRequest, range: TimeRange | null | undefined): Promise<string[]> {
    const { groups } = await (await this.totalsOf(cluster, { range })).listing();
    return groups.map((id) => (JSON.parse(partsOfGroupId(id)[1]) as [string | null])[0] ?? NO_POOL);
  }

  /** The pools of one cluster share their reads. */
  private totalsOf({ request, history }: ClusterInRequest, args: WindowArgs): Promise<GroupTotals> {
    return history.memoize(['pool totals', args.range, args.step], async () => {
      const emptyWindow = () => this.histories.emptyWindow(request, args);
      const window = await FleetWindow.plan([history], args, undefined, emptyWindow);
      const grouping = new Grouping(
        [{ kind: 'pool', label: '' }],
        { level: Level.NODE },
        this.settings.poolLabels,
      );
      return this.summer.totalsOf(window, grouping, Level.NODE, (nodes, cluster) =>
        this.withClasses(nodes, cluster),
      );
    });
  }

  /** The stored totals of node classes are far fewer than the nodes, so they are read wherever they tell the pools apart. */
  private async withClasses(nodes: Members, cluster: ClusterWindow): Promise<Members> {
    // Classes always have the well-known pool labels, but may lack one from before it was configured.
    const classesSince = this.settings.poolLabels.length > 0 ? Infinity : await sharesSince(cluster.history);
    const classes = { cacheKey: 'node pools', load: once(() => this.loadClasses(cluster)) };
    return {
      breaks: [classesSince],
      clusterPartAt: () => '',
      sourceFor: (period, ...metric) =>
        period.start >= classesSince ? classes : nodes.sourceFor(period, ...metric),
    };
  }

  private async loadClasses({ history, windowHistory: { window } }: ClusterWindow) {
    // Sums are cached from the start of an hour, so they need the classes of all of it.
    const during = { start: floorTo(window.start, HOUR_MS), end: window.end };
    const classes = await findNodeClasses(history.services.catalog, history.cluster.id, during);
    return {
      summands: classes.map(({ labels, total: { id, shard } }) => ({
        id,
        // A class counts as a node does, so one that has no limits does not make their sum unknown.
        level: Level.NODE,
        shard,
        groups: [{ start: 0, group: groupOf(poolOf(labels, [])) }],
      })),
    };
  }
}
