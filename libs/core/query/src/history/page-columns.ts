import type { Resource, SeriesField } from '#core/processing';
import { visibleSpan, type ComponentLocation, type Figure } from '#core/storage';
import type { ClusterHistory } from './cluster-history.js';
import { populationOf, type LevelMatch } from './conditions.js';
import type { WindowHistory } from './window-history.js';

/** The listing that a page belongs to. */
export interface Listing {
  history: ClusterHistory;
  windowHistory: WindowHistory;
  match: LevelMatch;
  isLaterPage: boolean;
  /** Whether the client asked for large pages, as it does to read everything once. */
  isBulk: boolean;
}

/**
 * Returns one figure for each component of a page. A large page has components on most nodes, so reading each page
 * separately would read most of the cluster each time. The later pages share one cached read of it instead.
 */
export async function readColumn(
  { history, windowHistory, match, isLaterPage, isBulk }: Listing,
  components: readonly ComponentLocation[],
  { resource, field }: { resource: Resource; field: SeriesField },
  figure: Figure,
): Promise<(number | null)[]> {
  const { cluster, budget, services } = history;
  budget.points.spend(components.length);
  const { window } = windowHistory;
  const source = windowHistory.source(resource);
  const population = populationOf(match, cluster);
  const canBeCached = visibleSpan(window).end <= source.storedForms.version.finalUntil;
  if (population && canBeCached && isLaterPage && isBulk) {
    return budget.rankings(() =>
      services.populations.figures({ source, window, population, field }, figure, components),
    );
  }
  const series = await windowHistory.columns[resource.name]({ components, field, isBulk });
  return series.map(({ whole }) => whole.figure(figure));
}
