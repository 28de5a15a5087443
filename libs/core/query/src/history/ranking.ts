import type { Level } from '#core/processing';
import { Candidates, rankOrder, Statistic, type ComponentEntity, type Rank } from '#core/storage';
import { badInput } from '#platform/api';
import { metricEnum } from '../schema/enums.js';
import type { Ranking } from '../schema/inputs.js';
import type { ClusterHistory } from './cluster-history.js';
import { populationOf, type LevelMatch } from './conditions.js';
import type { WindowHistory } from './window-history.js';

/** With `alive`, this many more components are checked than the page lacks, because some will not match. */
const SPARE_LEADERS = 20;
const MAX_LEADER_CHECKS = 3;

/** Rejects a metric that the level never has, because every component would tie with no value. */
export function checkRanking({ metric }: Ranking, level: Level): void {
  const { resource, field } = metricEnum.of(metric);
  const levels = resource.levelsOf(field);
  if (!levels.includes(level))
    throw badInput(`rankBy: ${metric} is never measured at level ${level}; it is at ${levels.join(', ')}.`);
}

export const orderOf = ({ descending }: Ranking): ((a: Rank, b: Rank) => number) =>
  rankOrder(descending !== false);

/** Returns the window without any round in progress, whose remaining nodes and totals would reorder the pages. */
export function rankedWindow({ window }: WindowHistory): WindowHistory['window'] {
  return { ...window, horizon: Math.min(window.horizon, window.settledUntil) };
}

/**
 * Loads ranked components, once for each request, and returns a map by id that may have others too. A component is
 * missing if it has just been deleted.
 */
export async function rankedComponents(
  history: ClusterHistory,
  ranks: readonly Rank[],
): Promise<ReadonlyMap<number, ComponentEntity>> {
  const loaded = history.memoize(['ranked components'], () => new Map<number, ComponentEntity>());
  const missing = ranks.map(({ id }) => id).filter((id) => !loaded.has(id));
  if (missing.length === 0) return loaded;
  for (const stored of await history.services.catalog.byIds(history.cluster.id, missing))
    loaded.set(stored.id, stored);
  return loaded;
}

/** Returns the number of components that a ranking has on all its pages. */
export function rankedCount(
  history: ClusterHistory,
  { window }: Pick<WindowHistory, 'window'>,
  match: LevelMatch,
): Promise<number> {
  const conditions = { ...match, cluster: history.cluster, during: window };
  return history.memoize(['count', conditions], () => history.services.catalog.count(conditions));
}

/** Returns the first `count` of the ranks whose components are alive or gone as wanted, or fewer if that takes long. */
async function firstWithState(
  history: ClusterHistory,
  ranks: readonly Rank[],
  alive: boolean,
  count: number,
): Promise<Rank[]> {
  let found: Rank[] = [];
  for (let checks = 0, next = 0; checks < MAX_LEADER_CHECKS && found.length < count; checks++) {
    const some = ranks.slice(next, (next += count - found.length + SPARE_LEADERS));
    const stored = await rankedComponents(history, some);
    found = found.concat(
      some.filter(({ id }) => stored.has(id) && (stored.get(id)?.goneAt === null) === alive),
    );
  }
  return found.slice(0, count);
}

/** Returns the index of the first of the sorted ranks that follows `after`. A scan would make paging quadratic. */
function indexAfter(ranks: readonly Rank[], after: Rank, order: (a: Rank, b: Rank) => number): number {
  let [low, high] = [0, ranks.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (order(ranks[middle] as Rank, after) > 0) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Returns the first `count` matches that rank after `after`, in order. */
export function topRanked(
  history: ClusterHistory,
  windowHistory: WindowHistory,
  match: LevelMatch,
  ranking: Ranking,
  { count, after }: { count: number; after?: Rank },
): Promise<Rank[]> {
  const { cluster, services } = history;
  const { resource, field } = metricEnum.of(ranking.metric);
  const window = rankedWindow(windowHistory);
  const statistic = ranking.by ?? Statistic.AVERAGE;
  const descending = ranking.descending !== false;
  const request = { source: windowHistory.source(resource), window, field, statistic };
  const order = orderOf(ranking);
  const locate = () => services.catalog.locate({ ...match, cluster, during: window });
  const pageOf = (ranks: Rank[]): Rank[] =>
    ranks
      .filter((rank) => !after || order(rank, after) > 0)
      .sort(order)
      .slice(0, count);

  /** Returns undefined if the leaders cannot provide the page. */
  async function fromLeaders(): Promise<Rank[] | undefined> {
    const population = populationOf(match, cluster);
    if (!population) return undefined;
    const { alive } = match;
    const { ranks: all, isComplete } = await services.populations.leaders(
      { ...request, population, descending },
      count + (alive === undefined ? 0 : SPARE_LEADERS),
      after,
    );
    const ranks = after ? all.slice(indexAfter(all, after, order)) : all;
    if (ranks.length >= count) {
      const page =
        alive === undefined ? ranks.slice(0, count) : await firstWithState(history, ranks, alive, count);
      if (page.length === count) return page;
    }
    if (!isComplete) return undefined;
    // The page may reach the matches without a value, which only the catalog knows.
    const values = new Map(all.map(({ id, value }) => [id, value]));
    return pageOf((await locate()).map(({ id }) => ({ id, value: values.get(id) ?? null })));
  }

  async function fromMatches(): Promise<Rank[]> {
    const page = { count, descending, after: after?.value };
    const candidates = new Candidates(await locate());
    return pageOf(await services.ranker.contenders({ ...request, candidates }, page));
  }

  return history.memoize(['ranks', windowHistory.window, match, ranking, count, after], () =>
    history.budget.rankings(async () => {
      const ranks = (await fromLeaders()) ?? (await fromMatches());
      if (window.horizon === windowHistory.window.horizon)
        windowHistory.ranked.push({ field, statistic, ranks });
      return ranks;
    }),
  );
}
