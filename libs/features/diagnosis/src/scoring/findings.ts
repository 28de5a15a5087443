// The two steps of scoring: find the symptoms, and then rank them together with what may explain them.
import { uniq, uniqBy } from 'es-toolkit';
import { Level } from '#core/processing';
import { groupBy } from '#platform/common';
import { risesAfterChanges } from './after-change.js';
import { changesBefore, eventsOf } from './changes.js';
import { comparables, type Comparable } from './comparable.js';
import { timeAt, type Axis, type Evidence, type Measured } from './evidence.js';
import { neighborIn, type Shortage } from './neighbors.js';
import { podStatusOf } from './pod-status.js';
import { saturationsOf } from './saturation.js';
import { shiftsOf } from './shifts.js';
import { FindingKind, ownerOf, type Scored, type Symptom } from './symptom.js';
import { counted } from './wording.js';

/** Of two equal scores, a container's comes first, because limits are set on containers. */
const highestFirst = <Item extends Scored>(items: readonly Item[]): Item[] =>
  items.toSorted(
    (a, b) =>
      b.score - a.score ||
      Number(b.component.level === Level.CONTAINER) - Number(a.component.level === Level.CONTAINER),
  );

function symptomsOfOne(examined: Comparable, axis: Axis, shiftedTotals: readonly Symptom[]): Symptom[] {
  const { role, firstStepOf } = examined;
  // Among many workloads, one is always moving. It matters only if the total moved with it.
  const movedTotal = ({ metric, shape }: Symptom) =>
    shiftedTotals.some((total) => total.metric === metric && total.shape === shape);
  const shifts = shiftsOf(examined, axis).map((shift) =>
    role === 'member' && !movedTotal(shift) ? { ...shift, isMinor: true } : shift,
  );
  return [...saturationsOf(examined, axis), ...podStatusOf(examined, axis), ...shifts].map((symptom) => ({
    ...symptom,
    // A pod is not affected by what its siblings do, but they can show the effect of a change.
    isMinor: role === 'workload' || symptom.isMinor,
    measuredFrom: symptom.metric ? timeAt(axis, firstStepOf(symptom.metric)) : undefined,
  }));
}

/** Returns everything that was wrong, with the highest score first. */
export function symptomsIn(evidence: Evidence): Symptom[] {
  const { axis } = evidence;
  const all = comparables(evidence);
  const own = all.filter(({ role }) => role === 'self').flatMap((self) => symptomsOfOne(self, axis, []));
  const others = all
    .filter(({ role }) => role !== 'self')
    .flatMap((other) => symptomsOfOne(other, axis, own));
  const afterChanges = all.flatMap((each) => risesAfterChanges(each, evidence));
  return highestFirst([...own, ...others, ...afterChanges, ...eventsOf(evidence)]);
}

/** A limit that is always reached does not hide something new, and the other way around. */
const groupOf = ({ component, topic, shape }: Symptom): string =>
  `${ownerOf(component)} ${topic} ${shape === 'chronic'}`;

/** Reports the first symptom of a group, and counts the other pods that have the same. */
function merged([first, ...others]: [Symptom, ...Symptom[]]): Scored {
  const { pod } = first.component;
  const same = others.filter(
    ({ metric, change }) => metric === first.metric && change?.reason === first.change?.reason,
  );
  const pods = uniq(same.map(({ component }) => component.pod)).filter(
    (other) => other !== null && other !== pod,
  );
  if (pod === null || pods.length === 0) return first;
  return {
    ...first,
    statement: `${first.statement}; this affected at least ${counted(pods.length + 1, 'pod')}`,
  };
}

/** Returns the findings, with the most likely cause first. `symptoms` come from `symptomsIn`. */
export function rankFindings(
  evidence: Evidence,
  symptoms: readonly Symptom[],
  shortages: readonly (Shortage & { pods: readonly Measured[] })[],
): Scored[] {
  const neighbors = shortages.flatMap(
    (shortage) => neighborIn(shortage, shortage.pods, symptoms, evidence) ?? [],
  );
  const unexplained = symptoms.filter(
    (symptom) => !neighbors.some(({ explained }) => explained.includes(symptom)),
  );
  const changes = changesBefore(unexplained, evidence);
  // A limit or an incident stays in the list below its change, since it tells what to fix.
  const afterChange = new Set(changes.explained.map(groupOf));
  const remaining = unexplained.filter(
    (symptom) =>
      !symptom.isMinor && !(symptom.kind === FindingKind.METRIC_SHIFT && afterChange.has(groupOf(symptom))),
  );
  return highestFirst([
    ...uniqBy(highestFirst(neighbors.map(({ finding }) => finding)), ({ component }) => ownerOf(component)),
    ...changes.findings,
    ...[...groupBy(remaining, groupOf).values()].map((group) => merged(group as [Symptom, ...Symptom[]])),
  ]);
}
