import { Injectable } from '@nestjs/common';
import type { Level } from '#core/processing';
import type { ClusterWindow, FleetWindow } from '#core/query';
import { Catalog, HistoryCache, LabelHistory, SumReader } from '#core/storage';
import { ClusterMembers } from './members/cluster-members.js';
import type { Grouping } from './members/grouping.js';
import type { MemberServices } from './members/member-loader.js';
import type { Members } from './members/members.js';
import type { SumServices } from './totals/cluster-sums.js';
import { GroupTotals } from './totals/group-totals.js';

/** Opens the totals of groups over a window. */
@Injectable()
export class GroupSummer {
  private readonly services: MemberServices & SumServices;

  constructor(catalog: Catalog, labels: LabelHistory, sums: SumReader, cache: HistoryCache) {
    this.services = { catalog, labels, sums, cache };
  }

  /** `replace` can give a cluster other members that have the same sums. */
  async totalsOf(
    window: FleetWindow,
    grouping: Grouping,
    level: Level,
    replace?: (members: Members, cluster: ClusterWindow) => Promise<Members>,
  ): Promise<GroupTotals> {
    const clusters = await Promise.all(
      window.clusters.map(async (cluster) => {
        const members = await ClusterMembers.open(cluster, grouping, this.services);
        return { ...cluster, members: (await replace?.(members, cluster)) ?? members };
      }),
    );
    return new GroupTotals(window, clusters, level, this.services);
  }
}
