// Finds the amounts that left their usual range.
import { Level, valueAt } from '#core/processing';
import { describeComponent } from '#core/query';
import { MINUTE_MS } from '#platform/config';
import type { Comparable } from './comparable.js';
import {
  climbToPeak,
  findEpisode,
  isDaily,
  isOngoing,
  isRegularBurst,
  known,
  quantile,
  timesOf,
  type Run,
} from './episodes.js';
import { timeAt, type Axis, type Values } from './evidence.js';
import { SHIFTS, TOPICS, type MetricName, type Shift } from './metrics.js';
import { restartsIn } from './pod-status.js';
import { SCORES } from './scores.js';
import { FindingKind, type Symptom } from './symptom.js';
import { durationOf, labelOf, valueOf } from './wording.js';

const MIN_MS = 5 * MINUTE_MS;
/** Short bursts are common, so a rise that is over within this time must be this many times as high. */
const BRIEF = { ms: 10 * MINUTE_MS, factor: 1.5 };
/** How many interquartile ranges above the median are unusual. */
const SPREADS = 3;
/** A fall is reported from this fraction of the baseline. */
const FALL_FACTOR = 0.2;
const MIN_CLIMB_MS = 15 * MINUTE_MS;

function nameOf({ component, isPerReplica }: Comparable, metric: MetricName): string {
  return `In ${describeComponent(component)}, ${labelOf(metric)}${isPerReplica ? ' per replica' : ''}`;
}

export function toShift(
  examined: Comparable,
  axis: Axis,
  metric: MetricName,
  { run, baseline, during }: { run: Run; baseline: number; during: number },
): Symptom {
  const { component, firstStepOf, role } = examined;
  const size = Math.abs(during - baseline) / Math.max(during, baseline);
  const [from, to] = [valueOf(metric, baseline), valueOf(metric, during)];
  const move =
    firstStepOf(metric) >= Math.min(axis.rangeIndex, run[0])
      ? `was ${to}, against ${from} per replica in its workload before,`
      : `${during > baseline ? 'rose' : 'fell'} from ${from} to ${to}`;
  return {
    kind: FindingKind.METRIC_SHIFT,
    score: SCORES.shift + size + (role === 'self' ? 1 : 0),
    statement: `${nameOf(examined, metric)} ${move} for ${durationOf(run.length * axis.stepMs)}`,
    component,
    metric,
    baseline,
    during,
    ...timesOf(axis, run),
    topic: TOPICS[metric],
    shape: during > baseline ? 'rise' : 'fall',
  };
}

/** A factor below 1 looks for a fall, as a rise of the negated values. */
function shiftBy(examined: Comparable, axis: Axis, { metric, floor }: Shift, factor: number): Symptom | null {
  const { series, dayBefore } = examined;
  const sign = factor < 1 ? -1 : 1;
  const signed = (values: Values = []) => (sign > 0 ? values : values.map((value) => -value));
  const values = signed(series[metric]);
  const episode = findEpisode(values, axis, {
    threshold: (usual) =>
      usual
        ? Math.max(
            usual.median + floor,
            usual.median * factor,
            usual.median + (sign > 0 ? SPREADS : 1) * usual.spread,
          )
        : Infinity,
    minMs: MIN_MS,
  });
  if (!episode?.baseline || isRegularBurst(values, axis, episode)) return null;
  if (isDaily(signed(dayBefore?.[metric]), axis, episode)) return null;

  const { run } = episode;
  const [baseline, during] = [Math.abs(episode.baseline.median), Math.abs(episode.during)];
  const isBrief = run.length * axis.stepMs < BRIEF.ms && !isOngoing(values, run);
  if (sign > 0 && isBrief && during < baseline * factor * BRIEF.factor) return null;
  return toShift(examined, axis, metric, { run, baseline, during });
}

/** Finds memory that grows steadily. A slow leak also raises its own baseline, so it never looks like a shift. */
function memoryGrowth(examined: Comparable, axis: Axis, { metric, floor, factor }: Shift): Symptom | null {
  const { component, series, firstStepOf } = examined;
  const firstStep = firstStepOf(metric);
  const values = (series[metric] ?? []).map((value, index) => (index < firstStep ? NaN : value));
  if (known(values.slice(axis.rangeIndex)).length === 0) return null;
  const [from, to] = climbToPeak(values, axis);
  const climb = known(values.slice(from, to + 1));
  const [baseline, during] = [valueAt(values, from), valueAt(values, to)];
  if ((to - from) * axis.stepMs < MIN_CLIMB_MS || during < Math.max(baseline + floor, baseline * factor))
    return null;
  // A cache that warms up grows quickly and then levels off.
  const at = (quarter: number) => valueAt(climb, Math.round((quarter * (climb.length - 1)) / 4));
  if (![0, 1, 2, 3].every((quarter) => at(quarter + 1) - at(quarter) >= (during - baseline) / 10))
    return null;
  // Garbage collection lets memory climb again and again, without a restart.
  const earlierPeak = Math.max(
    quantile(values.slice(0, from), 1) || 0,
    quantile(examined.dayBefore?.[metric] ?? [], 1) || 0,
  );
  if (earlierPeak >= 0.85 * during && restartsIn(series, axis) === 0) return null;

  const growth = `from ${valueOf(metric, baseline)} to ${valueOf(metric, during)}`;
  return {
    kind: FindingKind.METRIC_SHIFT,
    score: SCORES.memoryGrowth + (during - baseline) / during,
    statement: `${nameOf(examined, metric)} grew steadily ${growth} in ${durationOf((to - from) * axis.stepMs)}`,
    component,
    metric,
    baseline,
    during,
    since: timeAt(axis, from),
    topic: 'memory',
    shape: 'climb',
  };
}

export function shiftsOf(examined: Comparable, axis: Axis): Symptom[] {
  const { component, role } = examined;
  if (role === 'node') return [];
  const isJob = component.workloadKind === 'Job' || component.workloadKind === 'CronJob';
  const runsOneProgram = component.workload !== null || component.level === Level.POD;
  return SHIFTS.filter(({ metric }) => examined.series[metric]).flatMap((shift) =>
    [
      shiftBy(examined, axis, shift, shift.factor),
      // One pod of several may be idle because it is a standby, and a job because it is done.
      shift.falls && role !== 'part' && !isJob && shiftBy(examined, axis, shift, FALL_FACTOR),
      shift.metric === 'MEMORY_WORKING_SET_BYTES' &&
        runsOneProgram &&
        !isJob &&
        memoryGrowth(examined, axis, shift),
    ].filter((symptom) => !!symptom),
  );
}
