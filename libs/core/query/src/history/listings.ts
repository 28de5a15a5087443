import { componentKeys } from '#core/processing';
import { nameKeyOf, type ComponentConditions, type NameKey, type Rank } from '#core/storage';
import {
  badInput,
  BULK_PAGE_SIZE,
  cutPage,
  decodeCursor,
  pageOffset,
  pageSize,
  type Page,
} from '#platform/api';
import { groupBy } from '#platform/common';
import { Component, type ComponentPage } from '../schema/component.js';
import { metricEnum, resourceEnum } from '../schema/enums.js';
import type { ComponentsArgs, MetricsArgs, Ranking, ReadingsArgs, WindowArgs } from '../schema/inputs.js';
import { MetricColumn } from '../schema/metric-column.js';
import { Metrics, type MetricsPage } from '../schema/metrics.js';
import type { ReadingPage } from '../schema/reading.js';
import { Remainder } from '../schema/remainder.js';
import { Window } from '../schema/window.js';
import type { ClusterHistory } from './cluster-history.js';
import { toMatch } from './conditions.js';
import { componentsCursor, namedMetricsCursor, rankedMetricsCursor, readingsCursor } from './cursors.js';
import { readColumn } from './page-columns.js';
import { checkRanking, rankedComponents, rankedCount, topRanked } from './ranking.js';
import type { WindowHistory } from './window-history.js';

interface NamePaging {
  size: number;
  after: NameKey | undefined;
  /** What the next cursor holds besides the last item's sort key. */
  pinned: object;
  offset?: number;
  descending?: boolean;
}

async function pageByName<Item>(
  history: ClusterHistory,
  conditions: ComponentConditions,
  { size, after, pinned, ...order }: NamePaging,
  toItem: (component: Component) => Item,
): Promise<Page<Item>> {
  const { catalog } = history.services;
  const found = await history.memoize(['page', { ...conditions, cluster: null }, size, after, order], () =>
    catalog.inNameOrder(conditions, size + 1, after, order),
  );
  const { items, pageInfo } = cutPage(found, size, (last) => ({ ...pinned, name: nameKeyOf(last) }));
  history.budget.components.spend(items.length);
  return {
    items: items.map((stored) => toItem(new Component(history, stored))),
    pageInfo,
    get totalCount() {
      return history.memoize(['count', conditions], () => catalog.count(conditions));
    },
  };
}

export async function listComponents(history: ClusterHistory, args: ComponentsArgs): Promise<ComponentPage> {
  const cursor = decodeCursor(args.after, componentsCursor);
  const match = toMatch(args.level, args.filter);
  const span = cursor?.span ?? (await history.roundAlignedSpan(args.range));
  const conditions = { ...match, cluster: history.cluster, during: span };
  return pageByName(
    history,
    conditions,
    { size: pageSize(args.first), after: cursor?.name, pinned: { span } },
    (component) => component,
  );
}

export function listMetrics(history: ClusterHistory, args: MetricsArgs): Promise<MetricsPage> {
  return args.rankBy ? metricsByRank(history, args, args.rankBy) : metricsByName(history, args);
}

async function metricsByName(history: ClusterHistory, args: MetricsArgs): Promise<MetricsPage> {
  const size = pageSize(args.first);
  const match = toMatch(args.level, args.filter);
  const cursor = decodeCursor(args.after, namedMetricsCursor);
  const windowHistory = await history.inWindow(args, cursor?.window);
  const { window } = windowHistory;
  const conditions = { ...match, cluster: history.cluster, during: window };
  const paging = {
    size,
    after: cursor?.name,
    pinned: { window },
    offset: pageOffset(args.offset),
    descending: args.namesDescending ?? false,
  };
  const page = await pageByName(
    history,
    conditions,
    paging,
    (component) => new Metrics(component, windowHistory),
  );
  return Object.assign(page, {
    window: new Window(windowHistory),
    listing: { history, windowHistory, match, isLaterPage: cursor !== null, isBulk: size >= BULK_PAGE_SIZE },
  });
}

async function metricsByRank(
  history: ClusterHistory,
  args: MetricsArgs,
  ranking: Ranking,
): Promise<MetricsPage> {
  const size = pageSize(args.first);
  const match = toMatch(args.level, args.filter);
  checkRanking(ranking, args.level);
  if (args.namesDescending) throw badInput('Give either rankBy or namesDescending, but not both.');
  const offset = pageOffset(args.offset);
  const cursor = decodeCursor(args.after, rankedMetricsCursor);
  const windowHistory = await history.inWindow(args, cursor?.window);

  async function pageOfRanks(): Promise<Pick<Page<Rank>, 'items' | 'pageInfo'>> {
    // A caller that wants only the sum in `others` needs no ranking.
    if (size === 0 && !cursor) {
      const pageInfo = {
        get hasNextPage() {
          return rankedCount(history, windowHistory, match).then((count) => count > offset);
        },
        endCursor: null,
      };
      return { items: [], pageInfo };
    }
    const count = offset + size + 1;
    const ranks = await topRanked(history, windowHistory, match, ranking, { count, after: cursor?.rank });
    return cutPage(ranks.slice(offset), size, (rank) => ({ window: windowHistory.window, rank }));
  }

  const { items, pageInfo } = await pageOfRanks();
  return {
    window: new Window(windowHistory),
    listing: { history, windowHistory, match, isLaterPage: cursor !== null, isBulk: size >= BULK_PAGE_SIZE },
    items: await metricsOf(items.map(({ id, value }) => ({ id, value, history, windowHistory }))),
    pageInfo,
    get totalCount() {
      return rankedCount(history, windowHistory, match);
    },
    others: Remainder.of({
      history,
      windowHistory,
      match,
      metric: ranking.metric,
      listed: items.map(({ id }) => id),
    }),
  };
}

/** Loads the ranked components, and returns their Metrics in the same order. */
export async function metricsOf(
  ranks: (Rank & { history: ClusterHistory; windowHistory: WindowHistory })[],
): Promise<Metrics[]> {
  ranks[0]?.history.budget.components.spend(ranks.length);
  const loads = [...groupBy(ranks, ({ history }) => history)].map(
    async ([history, ofCluster]) => [history, await rankedComponents(history, ofCluster)] as const,
  );
  const loaded = new Map(await Promise.all(loads));
  return ranks.flatMap(({ id, history, windowHistory }) => {
    const stored = loaded.get(history)?.get(id);
    return stored ? new Metrics(new Component(history, stored), windowHistory) : [];
  });
}

export function columnOf({ items, listing }: MetricsPage, metricName: string): MetricColumn {
  const metric = metricEnum.of(metricName);
  const components = items.map(({ component }) => component.stored);
  return new MetricColumn(async (figure) => {
    const values = await readColumn(listing, components, metric, figure);
    // A component without traffic of its own has no `network`.
    return items.map((item, index) => (item[metric.resource.name] ? (values[index] ?? null) : null));
  });
}

/** Returns null until a node has been collected. */
export async function clusterTotals(history: ClusterHistory, args: WindowArgs): Promise<Metrics | null> {
  const [windowHistory, stored] = await Promise.all([
    history.inWindow(args),
    history.componentByKey(componentKeys.cluster),
  ]);
  return stored ? new Metrics(new Component(history, stored), windowHistory) : null;
}

export async function listReadings({ history, stored }: Component, args: ReadingsArgs): Promise<ReadingPage> {
  const size = pageSize(args.first);
  const resource = resourceEnum.of(args.resource);
  const cursor = decodeCursor(args.after, readingsCursor);
  const span = cursor?.span ?? (await history.roundAlignedSpan(args.range));
  const found = await history.readings(stored, resource, span, size + 1, cursor?.reading);
  return {
    ...cutPage(found, size, ({ slot, device }) => ({ span, reading: [slot, device ?? ''] })),
    get totalCount() {
      return history.countReadings(stored, resource, span);
    },
  };
}
