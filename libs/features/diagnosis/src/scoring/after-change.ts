// Compares a workload just before and after its own change. That shows a rise too small to stand out over hours.
import { median } from 'es-toolkit';
import { Level, valueAt } from '#core/processing';
import { ChangeKind, type Change } from '#features/timeline';
import { MINUTE_MS } from '#platform/config';
import type { Comparable } from './comparable.js';
import {
  baselineOf,
  footOf,
  isDaily,
  isOngoing,
  quantile,
  runsAbove,
  valuesIn,
  type Run,
} from './episodes.js';
import { indexAt, timeAt, type Evidence, type Measured } from './evidence.js';
import { SHIFTS, type MetricName, type Shift } from './metrics.js';
import { toShift } from './shifts.js';
import { ownerOf, type Symptom } from './symptom.js';

const BEFORE_MS = 15 * MINUTE_MS;
/** Steps too long to fit this many cannot tell a change's effect from the daily cycle. */
const MIN_STEPS_BEFORE = 3;
/** A new pod works harder while it starts, and a burst can come at any time. Neither lasts this long. */
const LASTING_MS = 8 * MINUTE_MS;
/** This is enough for a rise that the end of the range cuts short. */
const ONGOING_MS = 5 * MINUTE_MS;

/** An HPA is meant to raise the load on replicas that have too little. */
const mayRaiseUsage = ({ kind, autoscaler }: Change): boolean =>
  kind === ChangeKind.ROLLOUT || kind === ChangeKind.RESIZE || (kind === ChangeKind.SCALE && !autoscaler);

/** The extra pods of a rolling update add to their workload's usage before they count as replicas. */
function isSurge(workload: Measured, all: readonly Measured[], metric: MetricName, run: Run, least: number) {
  const ofPods = all
    .filter(
      ({ component }) => component.level === Level.POD && ownerOf(component) === ownerOf(workload.component),
    )
    .map(({ series }) => valuesIn(series[metric] ?? [], run))
    .filter((values) => values.length > 0);
  return ofPods.length > 0 && ofPods.every((values) => median(values) < least);
}

function riseAfter(change: Change, examined: Comparable, evidence: Evidence, shift: Shift): Symptom | null {
  const { axis } = evidence;
  const { metric, floor, factorAfterChange } = shift;
  const values = examined.series[metric] ?? [];
  const at = indexAt(axis, change.lastAt.getTime());
  const earlier = values.slice(0, Math.max(0, at));
  const before = baselineOf(earlier.slice(-Math.ceil(BEFORE_MS / axis.stepMs)), MIN_STEPS_BEFORE);
  if (!before) return null;
  const baseline = before.median;
  const threshold = Math.max(baseline * factorAfterChange, baseline + floor / 2);

  const isLasting = (run: Run) =>
    run.filter((index) => index >= at).length * axis.stepMs >=
      (isOngoing(values, run) ? ONGOING_MS : LASTING_MS) && run.some((index) => index >= axis.rangeIndex);
  const run = runsAbove(values, threshold).find(isLasting);
  if (!run) return null;
  const during = median(valuesIn(values, run));
  // A rollback that restores the usual load is a recovery.
  if (during <= quantile(earlier, 0.75)) return null;
  if (isDaily(examined.dayBefore?.[metric] ?? [], axis, { run, baseline: before, during })) return null;
  const halfway = (baseline + threshold) / 2;
  if (change.kind === ChangeKind.ROLLOUT && isSurge(examined, evidence.examined, metric, run, halfway))
    return null;

  const top = run.find((index) => valueAt(values, index) >= during) ?? run[0];
  const start = Math.min(run[0], at + footOf(values.slice(at, top + 1), baseline, during) + 1);
  return {
    ...toShift(examined, axis, metric, { run, baseline, during }),
    since: timeAt(axis, start),
    isMinor: true,
    after: change,
  };
}

export const risesAfterChanges = (examined: Comparable, evidence: Evidence): Symptom[] =>
  evidence.changes
    .filter((change) => change.subject.key === examined.component.key && mayRaiseUsage(change))
    .flatMap((change) => SHIFTS.flatMap((shift) => riseAfter(change, examined, evidence, shift) ?? []));
