// Lists the metrics of several clusters together, by merging the first items from each cluster.
import { sum } from 'es-toolkit';
import pLimit from 'p-limit';
import { Level } from '#core/processing';
import { nameKeyOf, type NameKey, type Rank } from '#core/storage';
import { cutPage, decodeCursor, pageSize } from '#platform/api';
import { groupBy } from '#platform/common';
import { CLUSTERS_PER_STATEMENT } from '#platform/database';
import { Component } from '../schema/component.js';
import type { FleetMetricsPage } from '../schema/fleet-metrics.js';
import type { MetricsArgs, Ranking, TopArgs } from '../schema/inputs.js';
import { Metrics } from '../schema/metrics.js';
import type { ClusterHistory } from './cluster-history.js';
import { toMatch } from './conditions.js';
import { namedFleetCursor, rankedFleetCursor } from './cursors.js';
import type { ClusterWindow } from './fleet-window.js';
import { metricsOf } from './listings.js';
import { checkRanking, orderOf, rankedCount, topRanked } from './ranking.js';
import type { PlannedWindow } from './window-planner.js';

/** A cursor holds each cluster's window. Most clusters have the same one, so they are grouped by it. */
type PinnedWindows = { window: PlannedWindow; clusterIds: number[] }[];

function pinWindows(clusters: readonly ClusterWindow[]): PinnedWindows {
  const groups = groupBy(clusters, ({ windowHistory }) => JSON.stringify(windowHistory.window));
  return [...groups].map(([window, members]) => ({
    window: JSON.parse(window) as PlannedWindow,
    clusterIds: members.map(({ history }) => history.cluster.id),
  }));
}

/** Later pages leave out a cluster that was registered after the first page. */
function windowsOf(
  histories: readonly ClusterHistory[],
  args: MetricsArgs,
  pinned: PinnedWindows | undefined,
): Promise<ClusterWindow[]> {
  const windows = new Map(pinned?.flatMap(({ window, clusterIds }) => clusterIds.map((id) => [id, window])));
  return Promise.all(
    histories
      .filter(({ cluster }) => !pinned || windows.has(cluster.id))
      .map(async (history) => ({
        history,
        windowHistory: await history.inWindow(args, windows.get(history.cluster.id)),
      })),
  );
}

/** Returns the first `count` items across the clusters. It keeps no others, so memory does not grow with the fleet. */
async function merge<Item>(
  clusters: readonly ClusterWindow[],
  count: number,
  order: (a: Item, b: Item) => number,
  read: (cluster: ClusterWindow) => Promise<Item[]>,
): Promise<Item[]> {
  let first: Item[] = [];
  await pLimit(CLUSTERS_PER_STATEMENT).map(clusters, async (cluster) => {
    const found = await read(cluster);
    first = [...first, ...found].sort(order).slice(0, count);
  });
  return first;
}

const compareText = (a: string, b: string): number => Number(a > b) - Number(a < b);

/** This must match the order of `Catalog.inNameOrder`. */
const nameOrder = (a: NameKey, b: NameKey): number =>
  compareText(a[0], b[0]) || compareText(a[1], b[1]) || compareText(a[2], b[2]) || a[3] - b[3];

async function metricsByName(
  histories: readonly ClusterHistory[],
  args: MetricsArgs,
): Promise<FleetMetricsPage> {
  const size = pageSize(args.first);
  const match = toMatch(args.level, args.filter);
  const cursor = decodeCursor(args.after, namedFleetCursor);
  const clusters = await windowsOf(histories, args, cursor?.windows);
  const conditionsOf = ({ history, windowHistory }: ClusterWindow) => ({
    ...match,
    cluster: history.cluster,
    during: windowHistory.window,
  });

  const readCluster = async (cluster: ClusterWindow) => {
    const { history, windowHistory } = cluster;
    // The catalog does not store a cluster's own name, so it cannot compare that name with the cursor.
    const after = args.level === Level.CLUSTER ? undefined : cursor?.name;
    const found = await history.services.catalog.inNameOrder(conditionsOf(cluster), size + 1, after);
    return found
      .map((stored) => {
        const component = new Component(history, stored);
        const name = nameKeyOf(stored).with(0, component.name) as NameKey;
        return { component, windowHistory, name };
      })
      .filter(({ name }) => !cursor || nameOrder(name, cursor.name) > 0);
  };
  const found = await merge(clusters, size + 1, (a, b) => nameOrder(a.name, b.name), readCluster);
  const { items, pageInfo } = cutPage(found, size, ({ name }) => ({ windows: pinWindows(clusters), name }));
  histories[0]?.budget.components.spend(items.length);
  return {
    items: items.map(({ component, windowHistory }) => new Metrics(component, windowHistory)),
    pageInfo,
    get totalCount() {
      return Promise.all(
        clusters.map((cluster) => cluster.history.services.catalog.count(conditionsOf(cluster))),
      ).then(sum);
    },
  };
}

async function metricsByRank(
  histories: readonly ClusterHistory[],
  args: MetricsArgs,
  ranking: Ranking,
  size = pageSize(args.first),
): Promise<FleetMetricsPage> {
  const match = toMatch(args.level, args.filter);
  checkRanking(ranking, args.level);
  const cursor = decodeCursor(args.after, rankedFleetCursor);
  const clusters = await windowsOf(histories, args, cursor?.windows);

  const readCluster = async ({ history, windowHistory }: ClusterWindow) => {
    const found = await topRanked(history, windowHistory, match, ranking, {
      count: size + 1,
      after: cursor?.rank,
    });
    return found.map((rank) => ({ ...rank, history, windowHistory }));
  };
  const ranks = await merge<Rank & ClusterWindow>(clusters, size + 1, orderOf(ranking), readCluster);
  const { items, pageInfo } = cutPage(ranks, size, ({ id, value }) => ({
    windows: pinWindows(clusters),
    rank: { id, value },
  }));
  return {
    items: await metricsOf(items),
    pageInfo,
    get totalCount() {
      return Promise.all(
        clusters.map(({ history, windowHistory }) => rankedCount(history, windowHistory, match)),
      ).then(sum);
    },
  };
}

export function listFleetMetrics(
  histories: readonly ClusterHistory[],
  args: MetricsArgs,
): Promise<FleetMetricsPage> {
  return args.rankBy ? metricsByRank(histories, args, args.rankBy) : metricsByName(histories, args);
}

export async function listTop(histories: readonly ClusterHistory[], args: TopArgs): Promise<Metrics[]> {
  return (await metricsByRank(histories, args, args.rankBy, pageSize(args.first, 10))).items;
}
