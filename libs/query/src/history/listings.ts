import { cutPage, decodeCursor, pageSize } from '#api';
import { Level } from '#processing';
import { nameKeyOf } from '#storage';
import { Component, type ComponentPage } from '../schema/component.js';
import { resourceEnum } from '../schema/enums.js';
import type {
  ComponentsArgs,
  MetricsArgs,
  Ranking,
  ReadingsArgs,
  TopArgs,
  WindowArgs,
} from '../schema/inputs.js';
import { Metrics, type MetricsPage } from '../schema/metrics.js';
import type { ReadingPage } from '../schema/reading.js';
import { Window } from '../schema/window.js';
import type { ClusterHistory } from './cluster-history.js';
import { toMatch } from './conditions.js';
import { componentsCursor, namedMetricsCursor, rankedMetricsCursor, readingsCursor } from './cursors.js';
import { toSpan } from './range.js';
import { rankAll, rankOrder, type Rank } from './ranking.js';
import type { Timeline } from './timeline.js';

export async function listComponents(history: ClusterHistory, args: ComponentsArgs): Promise<ComponentPage> {
  const { catalogue } = history.services;
  const size = pageSize(args.first);
  const cursor = decodeCursor(args.after, componentsCursor);
  const span = cursor?.span ?? toSpan(args.range, history.now);
  const conditions = { ...toMatch(args.level, args.filter), clusterId: history.cluster.id, during: span };

  const found = await catalogue.inNameOrder(conditions, size + 1, cursor?.name);
  const { items, pageInfo } = cutPage(found, size, (last) => ({ span, name: nameKeyOf(last) }));
  return {
    items: items.map((stored) => new Component(history, stored)),
    pageInfo,
    get totalCount() {
      return catalogue.count(conditions);
    },
  };
}

export function listMetrics(history: ClusterHistory, args: MetricsArgs): Promise<MetricsPage> {
  return args.rankBy ? rankedMetrics(history, args, args.rankBy) : namedMetrics(history, args);
}

async function namedMetrics(history: ClusterHistory, args: MetricsArgs): Promise<MetricsPage> {
  const { catalogue } = history.services;
  const size = pageSize(args.first);
  const match = toMatch(args.level, args.filter);
  const cursor = decodeCursor(args.after, namedMetricsCursor);
  const timeline = cursor ? history.timelineOver(cursor.window) : await history.timeline(args);
  const { window } = timeline;
  const conditions = { ...match, clusterId: history.cluster.id, during: window };

  const found = await catalogue.inNameOrder(conditions, size + 1, cursor?.name);
  const { items, pageInfo } = cutPage(found, size, (last) => ({ window, name: nameKeyOf(last) }));
  return {
    window: new Window(timeline),
    items: items.map((stored) => new Metrics(new Component(history, stored), timeline)),
    pageInfo,
    get totalCount() {
      return catalogue.count(conditions);
    },
  };
}

async function rankedMetrics(
  history: ClusterHistory,
  args: MetricsArgs,
  ranking: Ranking,
): Promise<MetricsPage> {
  const size = pageSize(args.first);
  const match = toMatch(args.level, args.filter);
  const cursor = decodeCursor(args.after, rankedMetricsCursor);
  const timeline = cursor ? history.timelineOver(cursor.window) : await history.timeline(args);

  const ranks = await rankAll(history, timeline, match, ranking);
  const order = rankOrder(ranking);
  const remaining = cursor ? ranks.filter((rank) => order(rank, cursor.rank) > 0) : ranks;
  const { items, pageInfo } = cutPage(remaining, size, (rank) => ({ window: timeline.window, rank }));
  return {
    window: new Window(timeline),
    items: await metricsOf(items.map((rank) => ({ ...rank, history, timeline }))),
    pageInfo,
    totalCount: ranks.length,
  };
}

/** Each cluster's own ranking, merged. */
export async function listTop(histories: readonly ClusterHistory[], args: TopArgs): Promise<Metrics[]> {
  const size = pageSize(args.first, 10);
  const match = toMatch(args.level, args.filter);
  const leaders = await Promise.all(
    histories.map(async (history) => {
      const timeline = await history.timeline(args);
      const ranks = await rankAll(history, timeline, match, args.rankBy);
      return ranks.slice(0, size).map((rank) => ({ ...rank, history, timeline }));
    }),
  );
  return metricsOf(leaders.flat().sort(rankOrder(args.rankBy)).slice(0, size));
}

async function metricsOf(
  ranks: (Rank & { history: ClusterHistory; timeline: Timeline })[],
): Promise<Metrics[]> {
  const found = await Promise.all(
    ranks.map(async ({ id, history, timeline }) => {
      // Absent if its cluster has just been deleted.
      const stored = await history.component(id);
      return stored ? [new Metrics(new Component(history, stored), timeline)] : [];
    }),
  );
  return found.flat();
}

/** Null until a node has been collected. */
export async function clusterTotals(history: ClusterHistory, args: WindowArgs): Promise<Metrics | null> {
  const conditions = { clusterId: history.cluster.id, level: Level.CLUSTER };
  const [timeline, [stored]] = await Promise.all([
    history.timeline(args),
    history.services.catalogue.inNameOrder(conditions, 1),
  ]);
  return stored ? new Metrics(new Component(history, stored), timeline) : null;
}

export async function listReadings({ history, stored }: Component, args: ReadingsArgs): Promise<ReadingPage> {
  const size = pageSize(args.first);
  const resource = resourceEnum.of(args.resource);
  const cursor = decodeCursor(args.after, readingsCursor);
  const span = cursor?.span ?? (await history.wholeRounds(args.range));
  const found = await history.readings(stored, resource, span, size + 1, cursor?.reading);
  return {
    ...cutPage(found, size, ({ slot, device }) => ({ span, reading: [slot, device ?? ''] })),
    get totalCount() {
      return history.countReadings(stored, resource, span);
    },
  };
}
