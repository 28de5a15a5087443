import { Injectable } from '@nestjs/common';
import { uniq } from 'es-toolkit';
import { z } from 'zod';
import type { Cluster } from '#core/clusters';
import { status, type Level } from '#core/processing';
import {
  checkRanking,
  FleetWindow,
  Histories,
  metricEnum,
  orderOf,
  toMatch,
  Window,
  windowCursor,
  type Ranking,
} from '#core/query';
import { Statistic } from '#core/storage';
import { badInput, cutPage, decodeCursor, pageSize } from '#platform/api';
import { TimeSlice } from '#platform/common';
import { Settings } from '#platform/config';
import { valuesOrder, type GroupKey, type GroupValues } from './group-keys.js';
import { GroupSummer } from './group-summer.js';
import { Grouping } from './members/grouping.js';
import { partsOfGroupId } from './members/members.js';
import { Group, type GroupPage } from './schema/group.js';
import type { GroupsArgs } from './schema/groups-args.js';
import type { GroupTotals } from './totals/group-totals.js';

/** A group's place in the order. `value` is that of the ranked metric. */
interface Position {
  values: GroupValues;
  value: number | null;
}

const groupsCursor = z.object({
  window: windowCursor,
  values: z.array(z.string().nullable()),
  value: z.number().nullable(),
});

function checkGroupRanking(ranking: Ranking, level: Level): void {
  checkRanking(ranking, level);
  if (metricEnum.of(ranking.metric).resource === status)
    throw badInput(`rankBy: groups have no status, so they cannot be ranked by ${ranking.metric}.`);
}

function positionOrder(ranking: Ranking | null | undefined): (a: Position, b: Position) => number {
  const byRank = ranking && orderOf(ranking);
  return (a, b) =>
    byRank?.({ id: 0, value: a.value }, { id: 0, value: b.value }) || valuesOrder(a.values, b.values);
}

/** Finds, sorts and pages the groups of some clusters. */
@Injectable()
export class GroupLister {
  constructor(
    private readonly histories: Histories,
    private readonly settings: Settings,
    private readonly summer: GroupSummer,
  ) {}

  async list(
    request: object,
    clusters: readonly Cluster[],
    keys: readonly GroupKey[],
    args: GroupsArgs,
  ): Promise<GroupPage> {
    const { level, rankBy } = args;
    const size = pageSize(args.first);
    const grouping = new Grouping(keys, toMatch(level, args.filter), this.settings.poolLabels);
    if (rankBy) checkGroupRanking(rankBy, level);
    const cursor = decodeCursor(args.after, groupsCursor);
    const histories = clusters.map((cluster) => this.histories.of(request, cluster));
    const window = await FleetWindow.plan(histories, args, cursor?.window, () =>
      this.histories.emptyWindow(request, args),
    );
    const totals = await this.summer.totalsOf(window, grouping, level);

    const all = await positionsOf(totals, grouping, rankBy);
    const order = positionOrder(rankBy);
    const remaining = all.filter((position) => !cursor || order(position, cursor) > 0).sort(order);
    const { items, pageInfo } = cutPage(remaining, size, ({ values, value }) => ({
      window: window.window,
      values,
      value,
    }));
    histories[0]?.budget.components.spend(items.length);
    return {
      items: items.map(({ id, values }) => new Group(values, id, totals)),
      pageInfo,
      totalCount: all.length,
      window: new Window(window),
    };
  }
}

/** Returns the groups that were measured, or that have a value of the ranked metric, in no order. */
async function positionsOf(totals: GroupTotals, grouping: Grouping, rankBy: Ranking | null | undefined) {
  const statistic = rankBy?.by ?? Statistic.AVERAGE;
  const [listing, ranking] = await Promise.all([
    totals.listing(),
    rankBy && totals.ranking(metricEnum.of(rankBy.metric), statistic),
  ]);
  const positions: (Position & { id: string })[] = [];
  await new TimeSlice().forEach(uniq([...listing.groups, ...(ranking?.groups ?? [])]), (id) => {
    const values = grouping.valuesOf(...partsOfGroupId(id));
    positions.push({ id, values, value: ranking?.figure(id, statistic) ?? null });
  });
  return positions;
}
