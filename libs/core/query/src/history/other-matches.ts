import { chunk } from 'es-toolkit';
import { componentKeys, gpu, Level, WHOLE } from '#core/processing';
import { Statistic, stepCount, type ComponentLocation, type SeriesResult } from '#core/storage';
import { metricEnum } from '../schema/enums.js';
import type { ClusterHistory } from './cluster-history.js';
import { hasOnlyConditions, type LevelMatch } from './conditions.js';
import { rankedWindow } from './ranking.js';
import type { WindowHistory } from './window-history.js';

/** The components that a ranking matches, and the ids of those on its page. */
export interface MatchSelection {
  history: ClusterHistory;
  windowHistory: WindowHistory;
  match: LevelMatch;
  metric: string;
  listed: readonly number[];
}

/** Value times seconds, and the seconds in which the cluster was measured. */
interface Sum {
  total: number;
  seconds: number;
}

interface Sums {
  whole: Sum | null;
  steps: (Sum | null)[];
}

/** Limits how many series are in memory at once. */
const COMPONENTS_PER_READ = 500;

/**
 * Whether a metric can be summed across components. Ratios cannot. Nor can available memory, because a pod without a
 * limit has no value, which makes the sum unknown.
 */
export function isSummable(metric: string): boolean {
  const { resource, field } = metricEnum.of(metric);
  if (resource === gpu) return field.kind !== 'ratio';
  return (
    (field.kind === 'rate' || field.kind === 'gauge' || field.kind === 'cadvisor') && !field.needsEveryMember
  );
}

/**
 * Returns a match with the same sum but fewer components. A cluster with 150,000 pods may have only a few namespaces.
 */
function fewestWithSameSum(match: LevelMatch): LevelMatch {
  const { level } = match;
  if (level === Level.NODE && hasOnlyConditions(match)) return { level: Level.CLUSTER };
  if (
    (level === Level.POD || level === Level.WORKLOAD) &&
    hasOnlyConditions(match, 'namespace', 'namespaces')
  )
    return { ...match, level: Level.NAMESPACE };
  return match;
}

/**
 * Sums a metric over the matches that are not on a ranking's page. It adds totals, because the components' averages
 * cover different periods.
 */
export class OtherMatches {
  private stepped = false;
  private sums: Promise<Sums> | undefined;

  constructor(private readonly selection: MatchSelection) {}

  async values(): Promise<(number | null)[]> {
    const { windowHistory } = this.selection;
    windowHistory.chargePoints();
    this.stepped = true;
    const { steps } = await this.read();
    return windowHistory.eachStep((_time, index) => {
      const sum = steps[index];
      return sum ? sum.total / sum.seconds : null;
    });
  }

  async overall(): Promise<Sum | null> {
    return (await this.read()).whole;
  }

  /** The read starts in a later microtask, once all selected fields have recorded whether they need steps. */
  private read(): Promise<Sums> {
    const { history } = this.selection;
    return (this.sums ??= Promise.resolve().then(() => history.budget.rankings(() => this.computeSums())));
  }

  private async computeSums(): Promise<Sums> {
    const { history, windowHistory, match, listed } = this.selection;
    const { cluster, services } = history;
    const [all, onPage, clusterComponent] = await Promise.all([
      services.catalog.locate({ ...fewestWithSameSum(match), cluster, during: windowHistory.window }),
      listed.length > 0 ? services.catalog.byIds(cluster.id, listed) : [],
      history.componentByKey(componentKeys.cluster),
    ]);
    const [measured] = clusterComponent ? await this.seriesOf([clusterComponent]) : [];
    if (!measured) return { whole: null, steps: [] };

    let whole = 0;
    const steps = new Array<number>(this.stepped ? stepCount(windowHistory.window) : 0).fill(0);
    const addAll = async (components: readonly ComponentLocation[], sign: 1 | -1): Promise<void> => {
      for (const some of chunk(components, COMPONENTS_PER_READ)) {
        for (const series of await this.seriesOf(some)) {
          whole += sign * (series.whole.get(Statistic.TOTAL) ?? 0);
          steps.forEach((total, index) => {
            steps[index] = total + sign * (series.steps.get(index, Statistic.TOTAL) ?? 0);
          });
        }
      }
    };
    await addAll(all, 1);
    await addAll(onPage, -1);

    // Floating-point error can make the difference slightly negative.
    const sum = (total: number, seconds = 0): Sum | null =>
      seconds > 0 ? { total: Math.max(0, total), seconds } : null;
    return {
      whole: sum(whole, measured.whole.seconds),
      steps: steps.map((total, index) => sum(total, measured.steps.at(index).seconds)),
    };
  }

  private seriesOf(components: readonly ComponentLocation[]): Promise<SeriesResult[]> {
    const { history, windowHistory, metric } = this.selection;
    const { resource, field } = metricEnum.of(metric);
    return history.services.series.read(
      windowHistory.source(resource),
      rankedWindow(windowHistory),
      components.map((component) => ({ component, device: WHOLE, field, stepped: this.stepped })),
    );
  }
}
