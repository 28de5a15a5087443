import type { CapturedEvent } from '../evidence/events.js';
import { IncidentKind } from '../incident-kind.js';
import type { Death } from './occurrence.js';
import { evictionKey, SIGNAL_EXIT_CODES } from './pod-deaths.js';

// These patterns match the messages of kubelet events.
const PROBE_KILL = /failed (liveness|startup) probe/;
const PROBE_RESULT = /^(Liveness|Startup) probe (failed|errored)/;
const ORDERLY_STOP = /^Stopping container|definition changed|resize requires restart/;
/** A kill follows the last probe failure at once. This margin allows for a busy kubelet. */
const KILL_DELAY_MS = 15_000;
/**
 * A kubelet drops most of a pod's events after the first 25, so a probe that failed this often may have kept failing
 * unreported.
 */
const MANY_PROBE_FAILURES = 15;
/** Kubernetes' defaults for a probe's `failureThreshold` and a pod's `terminationGracePeriodSeconds`. */
const FAILURE_THRESHOLD = 3;
const GRACE_PERIOD_MS = 30_000;

/**
 * Whether an event overlaps the run that died. Repeated events are one object, which has only the first and last
 * times.
 */
function occurredDuringRun({ firstSeenAt, lastSeenAt }: CapturedEvent, { at, details }: Death): boolean {
  return (firstSeenAt ?? Infinity) <= at && (lastSeenAt ?? 0) > (details.startedAt ?? 0);
}

/**
 * Whether a probe failure caused a stop. A container that is never restarted gets no event for a probe kill. Instead,
 * the kubelet stops its whole pod right after the last failure.
 */
function causedStop(result: CapturedEvent, stop: CapturedEvent): boolean {
  return (
    result.count >= MANY_PROBE_FAILURES ||
    (stop.firstSeenAt ?? Infinity) - (result.lastSeenAt ?? 0) <= KILL_DELAY_MS
  );
}

/** Whether a probe kept failing until the container was signaled. It stands in for a kill's event that is missing. */
function failedUntilKilled(result: CapturedEvent, death: Death): boolean {
  return (
    result.count >= FAILURE_THRESHOLD &&
    occurredDuringRun(result, death) &&
    Math.abs(death.at - (result.lastSeenAt ?? 0)) <= GRACE_PERIOD_MS + KILL_DELAY_MS
  );
}

/** Whether `classifyDeath` uses a Warning event. */
export const explainsDeath = ({ reason, message }: CapturedEvent): boolean =>
  reason === 'Evicted' || (reason === 'Unhealthy' && PROBE_RESULT.test(message ?? ''));

function asEviction(death: Death, { message }: CapturedEvent): Death {
  return {
    ...death,
    key: evictionKey(death.pod),
    kind: IncidentKind.EVICTION,
    details: { ...death.details, reason: 'Evicted', message, resources: death.pod.resources },
    requiredEvent: null,
    messageMayQuoteLog: false,
  };
}

/**
 * Decides a death's final kind from its pod's events, which must be sorted latest first. Returns null if it is not an
 * incident.
 */
export function classifyDeath(death: Death, events: readonly CapturedEvent[]): Death | null {
  const { kind, at, details, requiredEvent, hasProbe, runsOnce } = death;
  // Some node autoscalers use the same reason for a drain, so the source must be the kubelet.
  const eviction = events.find(({ reason, source }) => reason === 'Evicted' && source === 'kubelet');
  if (kind === IncidentKind.EVICTION)
    return requiredEvent ? (eviction ? asEviction(death, eviction) : null) : death;
  if (kind === IncidentKind.OOM_KILL) return death;
  if (eviction && occurredDuringRun(eviction, death)) return asEviction(death, eviction);

  const eventsMatching = (reason: string, pattern: RegExp): CapturedEvent[] =>
    events.filter(
      (event) =>
        event.container === details.container && event.reason === reason && pattern.test(event.message ?? ''),
    );
  const probeKills = hasProbe ? eventsMatching('Killing', PROBE_KILL) : [];
  const [result] = eventsMatching('Unhealthy', PROBE_RESULT);
  const stop = eventsMatching('Killing', ORDERLY_STOP).find((event) => occurredDuringRun(event, death));
  // A kubelet drops most of a pod's events after the first 25, so in a crash loop an earlier probe kill counts as
  // evidence for this one.
  const isLikeEarlier = !stop && SIGNAL_EXIT_CODES.includes(details.exitCode);
  const kill =
    probeKills.find(
      (event) => occurredDuringRun(event, death) || (isLikeEarlier && (event.firstSeenAt ?? 0) <= at),
    ) ??
    (runsOnce && stop && result && causedStop(result, stop) ? stop : undefined) ??
    (hasProbe && !runsOnce && isLikeEarlier && result && failedUntilKilled(result, death)
      ? result
      : undefined);
  if (!kill) return requiredEvent || stop ? null : death;

  const { message } = result ?? kill;
  return {
    ...death,
    kind: IncidentKind.PROBE_FAILURE,
    details: { ...details, message },
    requiredEvent: null,
    messageMayQuoteLog: false,
  };
}
