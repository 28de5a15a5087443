// Finds the limits that a component was at.
import { median } from 'es-toolkit';
import { Level } from '#core/processing';
import { MINUTE_MS } from '#platform/config';
import type { Comparable } from './comparable.js';
import {
  climbToPeak,
  findEpisode,
  isRegularBurst,
  known,
  quantile,
  strongestRun,
  timesOf,
  valuesIn,
} from './episodes.js';
import { timeAt, type Axis } from './evidence.js';
import { LIMITS, TOPICS, type Limit } from './metrics.js';
import { restartsIn } from './pod-status.js';
import { SCORES } from './scores.js';
import { FindingKind, type Symptom } from './symptom.js';
import { atLimit, durationOf, valueOf } from './wording.js';

const MIN_MS = 3 * MINUTE_MS;
/** How many interquartile ranges above the median are unusual. */
const SPREADS = 3;
/** Below this usage of allocatable, a node is not short of a resource, whatever its pressure. */
const BUSY_NODE = 0.7;

type Found = Pick<
  Symptom,
  'score' | 'statement' | 'baseline' | 'during' | 'since' | 'until' | 'shape' | 'run'
>;

function unusual(examined: Comparable, axis: Axis, limit: Limit): Found | null {
  const { component, series, firstStepOf, role } = examined;
  const { metric, threshold, floor, mildBelow = 0, fills = false, nodeUsage } = limit;
  const values = series[metric] ?? [];
  // A full node slows its pods however often that happens, as when a neighbor runs every hour.
  const isOfItsNode = role === 'node';
  const episode = findEpisode(values, axis, {
    threshold: (usual) =>
      usual
        ? Math.max(
            threshold,
            usual.median + Math.max(floor, fills || isOfItsNode ? 0 : SPREADS * usual.spread),
          )
        : threshold,
    minMs: fills ? 0 : MIN_MS,
    byPeak: fills,
  });
  if (!episode) return null;
  const { run, baseline, during } = episode;
  // Memory that fills again after every restart is a leak, and not a regular burst.
  const mayBeOrdinary = !isOfItsNode && !(fills && restartsIn(series, axis) > 0);
  if (mayBeOrdinary && isRegularBurst(values, axis, episode)) return null;
  if (
    nodeUsage &&
    component.level === Level.NODE &&
    median(valuesIn(series[nodeUsage] ?? [], run)) < BUSY_NODE
  )
    return null;

  const length = fills ? '' : ` for ${durationOf(run.length * axis.stepMs)}`;
  const whose = firstStepOf(metric) >= Math.min(axis.rangeIndex, run[0]) ? ' in its workload' : '';
  const before = baseline ? `, up from ${valueOf(metric, baseline.median)}${whose}` : '';
  const ownScore = during < mildBelow ? SCORES.mildLimit : limit.score;
  return {
    score: (isOfItsNode ? SCORES.nodeLimit : ownScore) + Math.min(1, during),
    statement: `${atLimit(component, metric, during)}${length}${before}`,
    baseline: baseline?.median ?? null,
    during,
    ...(fills
      ? { since: timeAt(axis, Math.min(run[0], climbToPeak(values, axis)[0] + 1)) }
      : timesOf(axis, run)),
    shape: fills ? 'climb' : 'rise',
    run,
  };
}

function chronic(
  { component, series, role }: Comparable,
  axis: Axis,
  { metric, chronic }: Limit,
): Found | null {
  if (chronic === undefined || (role !== 'self' && role !== 'part')) return null;
  const values = series[metric] ?? [];
  const during = quantile(values.slice(axis.rangeIndex), 0.5);
  const run = during >= chronic && strongestRun(values, axis, chronic, MIN_MS);
  const baseline = quantile(values.slice(0, axis.rangeIndex), 0.5);
  if (!run || Number.isNaN(baseline)) return null;
  return {
    score: SCORES.chronic + 10 * Math.min(1, during),
    statement: `${atLimit(component, metric, during)}, which is not new (${valueOf(metric, baseline)} before the range)`,
    baseline,
    during,
    since: timeAt(axis, run[0]),
    shape: 'chronic',
  };
}

function appliesTo({ component, series }: Comparable, { metric }: Limit): boolean {
  // Throttling is the direct measure. Usage of the limit stands in for it where cAdvisor is not read.
  if (metric === 'CPU_USAGE_OF_LIMIT' && known(series.CPU_THROTTLED_FRACTION ?? []).length > 0) return false;
  if (component.level === Level.NAMESPACE) return false;
  // Above the workload, these are sums over unrelated pods, or the value of the worst member.
  const isOfPods = metric.endsWith('_OF_LIMIT') || metric === 'CPU_THROTTLED_FRACTION';
  if (component.level === Level.CLUSTER) return metric.endsWith('_OF_ALLOCATABLE');
  return !(isOfPods && component.level === Level.NODE);
}

export function saturationsOf(examined: Comparable, axis: Axis): Symptom[] {
  return LIMITS.filter((limit) => appliesTo(examined, limit)).flatMap((limit) => {
    const { metric } = limit;
    const found = unusual(examined, axis, limit) ?? chronic(examined, axis, limit);
    if (!found) return [];
    return {
      ...found,
      kind: FindingKind.SATURATION,
      component: examined.component,
      metric,
      topic: TOPICS[metric],
    };
  });
}
