// Turns what was read into series whose baseline can be compared with their range.
import { mapValues } from 'es-toolkit';
import { Level, valueAt } from '#core/processing';
import { known, quantile } from './episodes.js';
import type { Axis, Evidence, Examined, SeriesSet, Values } from './evidence.js';
import { LIMITS, SHIFTS, type MetricName } from './metrics.js';
import { ownerOf } from './symptom.js';

export interface Comparable extends Examined {
  /** The index of a metric's first measured step, or -1. The steps before it are unknown, or its workload's. */
  firstStepOf: (metric: MetricName) => number;
  /** Whether its amounts are divided by its number of pods. */
  isPerReplica: boolean;
}

const TOTALS = [Level.CLUSTER, Level.NAMESPACE, Level.WORKLOAD];
const AMOUNTS = SHIFTS.map(({ metric }) => metric);
const FRACTIONS = LIMITS.map(({ metric }) => metric);

const mapSeries = (
  series: SeriesSet,
  metrics: readonly MetricName[],
  change: (values: Values, metric: MetricName) => Values,
): SeriesSet =>
  mapValues(series, (values, metric) =>
    values && metrics.includes(metric) ? change(values, metric) : values,
  );

/** Counts the pods that ran in each step. A pod that is not ready still uses resources, and a Pending one does not. */
function runningPods({
  STATUS_READY_PODS,
  STATUS_DESIRED_PODS = [],
  STATUS_PENDING_PODS = [],
}: SeriesSet): Values {
  return (STATUS_READY_PODS ?? []).map((ready, index) =>
    Math.max(ready, valueAt(STATUS_DESIRED_PODS, index) - valueAt(STATUS_PENDING_PODS, index) || 0),
  );
}

function perReplica(series: SeriesSet): SeriesSet {
  const pods = runningPods(series);
  return mapSeries(series, AMOUNTS, (values) =>
    values.map((value, index) => value / Math.max(1, valueAt(pods, index))),
  );
}

function normalize(examined: Examined, coverage: Values): Comparable {
  const { component, dayBefore } = examined;
  let { series } = examined;
  const firstStepOf = (metric: MetricName) =>
    (examined.series[metric] ?? []).findIndex((value) => !Number.isNaN(value));
  if (TOTALS.includes(component.level)) {
    // A total is too low in a round that missed more nodes than usual.
    const enough = 0.9 * quantile(coverage, 0.75);
    series = mapSeries(series, AMOUNTS, (values) =>
      values.map((value, index) => (valueAt(coverage, index) < enough ? NaN : value)),
    );
  }
  const isPerReplica = component.level === Level.WORKLOAD && known(runningPods(series)).length > 0;
  return isPerReplica
    ? {
        ...examined,
        series: perReplica(series),
        dayBefore: dayBefore && perReplica(dayBefore),
        firstStepOf,
        isPerReplica,
      }
    : { ...examined, series, firstStepOf, isPerReplica };
}

/** Gives a pod or container its workload's values for the time before it existed. */
function withWorkloadsPast(own: Comparable, workload: Comparable, { rangeIndex }: Axis): Comparable {
  // A container's amounts cannot be compared with those of whole pods.
  const hasAmounts = own.component.level === Level.POD && workload.isPerReplica;
  const series = mapSeries(
    own.series,
    hasAmounts ? [...FRACTIONS, ...AMOUNTS] : FRACTIONS,
    (values, metric) => {
      const end = Math.min(own.firstStepOf(metric), rangeIndex);
      return values.map((value, index) =>
        index < end ? valueAt(workload.series[metric] ?? [], index) : value,
      );
    },
  );
  return { ...own, series, dayBefore: hasAmounts ? workload.dayBefore : own.dayBefore };
}

export function comparables({ examined, coverage, axis }: Evidence): Comparable[] {
  const all = examined.map((each) => normalize(each, coverage));
  return all.map((own) => {
    const workload = all.find(
      ({ component }) => component.level === Level.WORKLOAD && ownerOf(component) === ownerOf(own.component),
    );
    return workload && workload !== own ? withWorkloadsPast(own, workload, axis) : own;
  });
}
