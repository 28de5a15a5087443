// Reports the timeline's entries that are trouble in themselves, and the changes that a symptom followed.
import { maxBy, minBy } from 'es-toolkit';
import { Level } from '#core/processing';
import { describeComponent } from '#core/query';
import type { IncidentKind } from '#features/incidents';
import { ChangeKind, type Change } from '#features/timeline';
import { groupBy } from '#platform/common';
import { MINUTE_MS } from '#platform/config';
import { timeAt, type Axis, type Evidence } from './evidence.js';
import { isWide } from './metrics.js';
import { SCORES } from './scores.js';
import { FindingKind, isPressure, overlap, ownerOf, type Scored, type Symptom } from './symptom.js';
import { durationOf } from './wording.js';

/** A symptom this soon after a change ranks below it. A crash or a leak takes longer to show. */
const CLOSE_MS = { usually: 6 * MINUTE_MS, slowly: 8 * MINUTE_MS };
/** A range may start this long after the trouble that it is about. */
const LATE_MS = 4 * MINUTE_MS;
/** A change this long before a symptom is still listed, below it. */
const RECENT_MS = 30 * MINUTE_MS;
/** A probe that fails once or twice is ordinary. */
const MIN_WARNINGS = 3;

interface Trouble {
  predicate: string;
  score: number;
}

const INCIDENTS: Record<IncidentKind, Trouble> = {
  NODE_NOT_READY: { predicate: 'stopped being Ready', score: SCORES.nodeOutage },
  OOM_KILL: { predicate: 'was OOM-killed', score: SCORES.kill },
  EVICTION: { predicate: 'was evicted', score: SCORES.kill },
  CRASH: { predicate: 'crashed', score: SCORES.crash },
  PROBE_FAILURE: { predicate: 'was killed after a failed probe', score: SCORES.crash },
};

const isScaleDown = ({ kind, replicasBefore, replicasAfter }: Change): boolean =>
  kind === ChangeKind.SCALE && (replicasAfter ?? 0) < (replicasBefore ?? 0);

function isNodeTrouble({ subject, at, fields, summary }: Change, changes: readonly Change[]): boolean {
  if (fields.some((field) => /^(reboot|\w+Pressure)$/.test(field))) return true;
  if (!fields.includes('Ready')) return false;
  // Every new node becomes Ready, so that counts only as the end of an outage.
  const hadOutage = changes.some(
    (other) => other.subject.key === subject.key && other.at < at && other.fields.includes('Ready'),
  );
  return hadOutage || !/(^|, )Ready became True/.test(summary);
}

/** Whether the event was already repeating in the first half of the baseline, without a pause or in bursts. */
function isUsualWarning({ subject, reason, count }: Change, { changes, axis }: Evidence): boolean {
  return changes.some(
    (other) =>
      other.kind === ChangeKind.WARNING_EVENT &&
      other.reason === reason &&
      ownerOf(other.subject) === ownerOf(subject) &&
      other.at.getTime() < timeAt(axis, axis.rangeIndex / 2) &&
      other.count >= count / 2,
  );
}

function warningsIn(change: Change, evidence: Evidence): Trouble | null {
  const { at, count, summary } = change;
  if (count < MIN_WARNINGS || isUsualWarning(change, evidence)) return null;
  // An entry counts all of its repeats, and does not say how many of them were in the range.
  const earlierMs = timeAt(evidence.axis, evidence.axis.rangeIndex) - at.getTime();
  const from = earlierMs >= MINUTE_MS ? `, counted from ${durationOf(earlierMs)} before the range` : '';
  return { predicate: `had ${count} Warning events${from} (${summary})`, score: SCORES.warning };
}

function troubleIn(change: Change, evidence: Evidence): Trouble | null {
  const { subject, changes } = evidence;
  const { kind, count, incident, summary } = change;
  if (incident) {
    const { predicate, score } = INCIDENTS[incident.kind];
    return { predicate: count > 1 ? `${predicate}, as one of ${count} such incidents` : predicate, score };
  }
  if (kind === ChangeKind.NODE_CHANGED && isNodeTrouble(change, changes))
    return { predicate: `changed its state (${summary})`, score: SCORES.nodeCondition };
  if (isWide(subject.level)) return null;
  if (isScaleDown(change) && change.replicasAfter === 0)
    return { predicate: `lost all of its pods (${summary})`, score: SCORES.change };
  return kind === ChangeKind.WARNING_EVENT ? warningsIn(change, evidence) : null;
}

/** Returns the incidents, node conditions and Warning events of the range. */
export function eventsOf(evidence: Evidence): Symptom[] {
  const rangeStart = timeAt(evidence.axis, evidence.axis.rangeIndex);
  return evidence.changes.flatMap((change) => {
    const trouble = troubleIn(change, evidence);
    if (!trouble || change.lastAt.getTime() < rangeStart - LATE_MS) return [];
    return {
      kind: FindingKind.CHANGE,
      score: trouble.score,
      statement: `${describeComponent(change.subject)} ${trouble.predicate}`,
      component: change.subject,
      metric: null,
      baseline: null,
      during: null,
      since: change.at.getTime(),
      change,
      topic: 'pods',
      shape: 'event',
    };
  });
}

/** Whether a change of this kind can lead to a symptom of this kind, whenever they happened. */
function canExplain(change: Change, symptom: Symptom): boolean {
  const { component, topic, shape, metric } = symptom;
  if (shape === 'chronic' || isPressure(symptom) || change === symptom.change) return false;
  if (change.subject.level === Level.NODE) {
    const losesPods = metric === 'STATUS_PENDING_PODS' || metric === 'STATUS_READY_PODS';
    return losesPods && (change.kind === ChangeKind.NODE_REMOVED || change.kind === ChangeKind.NODE_CHANGED);
  }
  if (ownerOf(change.subject) !== ownerOf(component)) return false;
  if (change.kind === ChangeKind.ROLLOUT) return true;
  if (change.kind === ChangeKind.RESIZE) return topic === 'cpu' || topic === 'memory' || topic === 'pods';
  // More replicas can only lack room. Fewer must each do more work.
  if (!isScaleDown(change)) return change.kind === ChangeKind.SCALE && metric === 'STATUS_PENDING_PODS';
  return shape !== 'fall' && topic !== 'disk' && metric !== 'STATUS_PENDING_PODS';
}

interface Link {
  change: Change;
  symptom: Symptom;
  delayMs: number;
  isClose: boolean;
}

/** Returns when the trouble began. Usage rises before it reaches a limit, and old pods have it before new ones. */
function onsetOf(symptom: Symptom, symptoms: readonly Symptom[]): number {
  if (symptom.shape !== 'rise' || symptom.after) return symptom.since;
  const owner = ownerOf(symptom.component);
  const same = symptoms.filter(
    (other) =>
      other.shape === 'rise' &&
      other.topic === symptom.topic &&
      overlap(other, symptom) &&
      ownerOf(other.component) === owner,
  );
  return Math.min(...same.map(({ since }) => since));
}

function linkOf(change: Change, symptom: Symptom, onset: number, { stepMs }: Axis): Link | null {
  const { shape, isMinor, after, measuredFrom = 0 } = symptom;
  if (!canExplain(change, symptom) || (after && after !== change)) return null;
  const delayMs = onset - change.lastAt.getTime();
  // An onset is the start of a step, and the first sample of that step may be taken at its end.
  if (delayMs < -2 * stepMs || delayMs > RECENT_MS + stepMs) return null;
  // A rolling update reaches each pod in turn, so the time counts from the start of the pod.
  const reachedAt = Math.max(change.lastAt.getTime(), change.kind === ChangeKind.ROLLOUT ? measuredFrom : 0);
  const closeMs = shape === 'event' || shape === 'climb' ? CLOSE_MS.slowly : CLOSE_MS.usually;
  const isClose = onset - reachedAt <= stepMs + closeMs;
  return isClose || !isMinor ? { change, symptom, delayMs, isClose } : null;
}

const scoreOf = ({ symptom, isClose }: Link): number =>
  isClose ? Math.max(SCORES.change, symptom.score + 10) : symptom.score - 10;

const NOUNS: Partial<Record<ChangeKind, string>> = {
  ROLLOUT: 'rollout',
  SCALE: 'scaling',
  RESIZE: 'resize',
  NODE_REMOVED: 'removal',
};

function toFinding(link: Link): Scored {
  const { change, symptom, delayMs } = link;
  const noun = NOUNS[change.kind] ?? 'change';
  const isOwn = symptom.component.key === change.subject.key;
  const what = isOwn ? `its ${noun}` : `the ${noun} of ${describeComponent(change.subject)}`;
  const when = delayMs < MINUTE_MS ? '' : ` ${durationOf(delayMs)} earlier`;
  return {
    ...symptom,
    kind: FindingKind.CHANGE,
    score: scoreOf(link),
    statement: `${symptom.statement}, which coincides with ${what}${when} (${change.summary})`,
    since: change.lastAt.getTime(),
    change,
  };
}

/** Returns a finding for each change that is the nearest before some symptom, and the symptoms that followed closely. */
export function changesBefore(symptoms: readonly Symptom[], { changes, axis }: Evidence) {
  const links = symptoms.flatMap((symptom) => {
    const onset = onsetOf(symptom, symptoms);
    const possible = changes.flatMap((change) => linkOf(change, symptom, onset, axis) ?? []);
    return minBy(possible, ({ delayMs }) => Math.abs(delayMs)) ?? [];
  });
  const strength = (link: Link): number => scoreOf(link) + link.symptom.score / 100;
  return {
    findings: [...groupBy(links, ({ change }) => change.id).values()].map((same) =>
      toFinding(maxBy(same, strength) as Link),
    ),
    explained: links.filter(({ isClose }) => isClose).map(({ symptom }) => symptom),
  };
}
