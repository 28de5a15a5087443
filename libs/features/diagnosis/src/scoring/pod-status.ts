// Finds restarts, and pods that were Pending or not ready.
import { median, sum } from 'es-toolkit';
import { Level, valueAt } from '#core/processing';
import { describeComponent } from '#core/query';
import { MINUTE_MS } from '#platform/config';
import { known, quantile, stepsBefore, strongestRun, valuesIn, type Run } from './episodes.js';
import { timeAt, type Axis, type Examined, type SeriesSet, type Values } from './evidence.js';
import { isWide, type MetricName } from './metrics.js';
import { SCORES } from './scores.js';
import { FindingKind, type Symptom } from './symptom.js';
import { counted, durationOf } from './wording.js';

/** Every new pod is Pending and then not ready for a while. */
const MIN_MS = 5 * MINUTE_MS;
/** By default, a rolling update takes a quarter of the pods away. */
const MISSING_FRACTION = 0.3;

export const restartsIn = ({ STATUS_RESTARTS = [] }: SeriesSet, { rangeIndex }: Axis): number =>
  sum(known(STATUS_RESTARTS.slice(rangeIndex)));

type Found = Pick<Symptom, 'metric' | 'baseline' | 'during' | 'since'> & {
  predicate: string;
  isNew: boolean;
};

function restarts({ series }: Examined, axis: Axis): Found | null {
  const values = series.STATUS_RESTARTS ?? [];
  const during = Math.round(restartsIn(series, axis));
  if (during === 0) return null;
  const before = known(values.slice(0, axis.rangeIndex));
  const baseline = before.length > 0 ? Math.round(sum(before)) : null;
  const earlier = baseline
    ? `, after ${baseline} in the ${durationOf(before.length * axis.stepMs)} before`
    : '';
  // The range may start in the middle of a crash loop.
  const first = values.findIndex((value) => value > 0);
  const isOneLoop = (axis.rangeIndex - first) * axis.stepMs <= 30 * MINUTE_MS;
  const since = isOneLoop ? first : values.findIndex((value, index) => value > 0 && index >= axis.rangeIndex);
  const predicate = `had ${counted(during, 'container restart')}${earlier}`;
  return {
    metric: 'STATUS_RESTARTS',
    baseline,
    during,
    since: timeAt(axis, since),
    predicate,
    isNew: isOneLoop,
  };
}

function lasting(
  series: SeriesSet,
  axis: Axis,
  metric: MetricName,
  run: Run,
  predicate: (count: number) => string,
): Found {
  const values = series[metric] ?? [];
  const baseline = quantile(stepsBefore(values, axis, run), 0.5);
  const during = Math.round(median(valuesIn(values, run)));
  return {
    metric,
    baseline: Number.isNaN(baseline) ? null : baseline,
    during,
    since: timeAt(axis, run[0]),
    predicate: `${predicate(during)} for ${durationOf(run.length * axis.stepMs)}`,
    isNew: run[0] > 0,
  };
}

/** Unlike other symptoms, these need their full time even in a short range. */
function lastingRun(values: Values, axis: Axis, threshold: number): Run | undefined {
  const run = strongestRun(values, axis, threshold, MIN_MS);
  return run && run.length * axis.stepMs >= MIN_MS ? run : undefined;
}

function pending({ component, series }: Examined, axis: Axis): Found | null {
  const run = lastingRun(series.STATUS_PENDING_PODS ?? [], axis, 1);
  if (!run) return null;
  return lasting(series, axis, 'STATUS_PENDING_PODS', run, (count) =>
    component.level === Level.POD ? 'was Pending' : `had ${counted(count, 'Pending pod')}`,
  );
}

function notReady({ component, series }: Examined, axis: Axis): Found | null {
  // A pod that has completed is not ready either.
  if (['Job', 'CronJob', 'Pod'].includes(component.workloadKind ?? 'Pod')) return null;
  const isPod = component.level === Level.POD;
  const desired = series.STATUS_DESIRED_PODS ?? [];
  const missing = (series.STATUS_READY_PODS ?? []).map(
    (ready, index) => 1 - ready / (isPod ? 1 : valueAt(desired, index)),
  );
  const run = lastingRun(missing, axis, MISSING_FRACTION);
  if (!run) return null;
  return lasting(series, axis, 'STATUS_READY_PODS', run, (count) =>
    isPod
      ? 'was not ready'
      : `had ${count} of ${counted(Math.round(median(valuesIn(desired, run))), 'pod')} ready`,
  );
}

export function podStatusOf(examined: Examined, axis: Axis): Symptom[] {
  const { component, role } = examined;
  if (isWide(component.level) || (component.level === Level.NODE && role !== 'self')) return [];
  return [restarts, pending, notReady].flatMap((find) => {
    const found = find(examined, axis);
    if (!found || (role === 'member' && !found.isNew)) return [];
    const { predicate, isNew, ...numbers } = found;
    return {
      ...numbers,
      kind: FindingKind.METRIC_SHIFT,
      score: (isNew ? SCORES.podStatus : SCORES.chronic) + (role === 'self' ? 1 : 0),
      statement: `${describeComponent(component)} ${predicate}`,
      component,
      topic: 'pods',
      shape: isNew ? 'event' : 'chronic',
    };
  });
}
