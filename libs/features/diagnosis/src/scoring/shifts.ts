// Finds the amounts that left their usual range.
import { Level, valueAt } from '#core/processing';
import { describeComponent } from '#core/query';
import { MINUTE_MS } from '#platform/config';
import type { Comparable } from './comparable.js';
import { climbToPeak, findEpisode, isRegularBurst, known, quantile, type Episode } from './episodes.js';
import { timeAt, type Axis, type Values } from './evidence.js';
import { SHIFTS, TOPICS, type MetricName, type Shift } from './metrics.js';
import { restartsIn } from './pod-status.js';
import { SCORES } from './scores.js';
import { FindingKind, type Symptom } from './symptom.js';
import { durationOf, labelOf, valueOf } from './wording.js';

const MIN_MS = 5 * MINUTE_MS;
/** How many interquartile ranges above the median are unusual. */
const SPREADS = 3;
/** A fall is reported from this fraction of the baseline. */
const FALL_FACTOR = 0.2;
/** A daily burst may be this much earlier or later than the day before. */
const DAILY_SLACK_MS = 30 * MINUTE_MS;
const MIN_CLIMB_MS = 15 * MINUTE_MS;

/** Whether the same time of the day before had nearly as high a value. */
function isDaily(dayBefore: Values, { stepMs }: Axis, { run, baseline, during }: Episode): boolean {
  const slack = Math.ceil(DAILY_SLACK_MS / stepMs);
  const sameTime = known(dayBefore.slice(Math.max(0, run[0] - slack), (run.at(-1) ?? 0) + slack + 1));
  const usual = baseline?.median ?? 0;
  return sameTime.filter((value) => value >= usual + 0.6 * (during - usual)).length >= run.length / 2;
}

function nameOf({ component, isPerReplica }: Comparable, metric: MetricName): string {
  return `In ${describeComponent(component)}, ${labelOf(metric)}${isPerReplica ? ' per replica' : ''}`;
}

/** A factor below 1 looks for a fall, as a rise of the negated values. */
function shiftBy(examined: Comparable, axis: Axis, { metric, floor }: Shift, factor: number): Symptom | null {
  const { component, series, dayBefore, firstStepOf, role } = examined;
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
  const size = Math.abs(during - baseline) / Math.max(during, baseline);
  const [from, to] = [valueOf(metric, baseline), valueOf(metric, during)];
  const move =
    firstStepOf(metric) >= Math.min(axis.rangeIndex, run[0])
      ? `was ${to}, against ${from} per replica in its workload before,`
      : `${sign > 0 ? 'rose' : 'fell'} from ${from} to ${to}`;
  return {
    kind: FindingKind.METRIC_SHIFT,
    score: SCORES.shift + size + (role === 'self' ? 1 : 0),
    statement: `${nameOf(examined, metric)} ${move} for ${durationOf(run.length * axis.stepMs)}`,
    component,
    metric,
    baseline,
    during,
    since: timeAt(axis, run[0]),
    topic: TOPICS[metric],
    shape: sign > 0 ? 'rise' : 'fall',
  };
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
  return SHIFTS.filter(({ metric }) => examined.series[metric]).flatMap((shift) => {
    const afterChange = runsOneProgram && shiftBy(examined, axis, shift, shift.factorAfterChange);
    return [
      shiftBy(examined, axis, shift, shift.factor),
      afterChange && { ...afterChange, isMinor: true },
      // One pod of several may be idle because it is a standby, and a job because it is done.
      shift.falls && role !== 'part' && !isJob && shiftBy(examined, axis, shift, FALL_FACTOR),
      shift.metric === 'MEMORY_WORKING_SET_BYTES' &&
        runsOneProgram &&
        !isJob &&
        memoryGrowth(examined, axis, shift),
    ].filter((symptom) => !!symptom);
  });
}
