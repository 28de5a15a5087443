import { HOUR_MS, MINUTE_MS } from '#platform/config';
import { ReceiverKind } from '../receivers/receiver-kind.js';

const RESEND_MS = MINUTE_MS;
export const REMINDER_MS = 4 * HOUR_MS;
export const MAX_RETRY_AFTER_MS = HOUR_MS;
const FIRST_RETRY_MS = 10_000;
const LONGEST_PAUSE_MS = 30 * MINUTE_MS;
export const SHORTEST_PAUSE_MS = 5 * MINUTE_MS;

/** When a group's last messages were sent, and the current pause between messages. */
export interface SendHistory {
  sentAt: Date | null;
  criticalAt: Date | null;
  pauseMs: number;
}

/** What a group has to send. */
export interface PendingWork {
  firing: boolean;
  /** When the oldest unsent change was queued. */
  oldestQueuedAt: Date | null;
  /** When the oldest critical alert that is new to the receiver was queued. */
  oldestCriticalQueuedAt: Date | null;
}

const after = (time: Date | null, ms: number): number => (time ? time.getTime() + ms : -Infinity);
const heldUntil = (queuedAt: Date | null, until: number): number =>
  queuedAt ? Math.max(queuedAt.getTime(), until) : Infinity;

/** How often a receiver is notified again of an alert that keeps firing. */
export const repeatMs = (kind: ReceiverKind): number =>
  kind === ReceiverKind.ALERTMANAGER ? RESEND_MS : REMINDER_MS;

/**
 * Returns when a group's next message is due. Alertmanager does its own grouping, so its messages are never delayed.
 */
export function nextDue(
  kind: ReceiverKind,
  { sentAt, criticalAt, pauseMs }: SendHistory,
  pending: PendingWork,
): Date | null {
  const isAlertmanager = kind === ReceiverKind.ALERTMANAGER;
  const due = Math.min(
    heldUntil(pending.oldestQueuedAt, isAlertmanager ? -Infinity : after(sentAt, pauseMs)),
    heldUntil(pending.oldestCriticalQueuedAt, after(criticalAt, SHORTEST_PAUSE_MS)),
    pending.firing && sentAt ? after(sentAt, repeatMs(kind)) : Infinity,
  );
  return due === Infinity ? null : new Date(due);
}

/** The pause doubles while one message follows another, as when an alert flaps or a failure spreads. */
export function historyAfterMessage(
  { sentAt, criticalAt, pauseMs }: SendHistory,
  critical: boolean,
  now: number,
): SendHistory {
  const continues = now < after(sentAt, 2 * pauseMs);
  return {
    sentAt: new Date(now),
    criticalAt: critical ? new Date(now) : criticalAt,
    pauseMs: continues ? Math.min(2 * pauseMs, LONGEST_PAUSE_MS) : SHORTEST_PAUSE_MS,
  };
}

/**
 * Returns the delay before the next attempt. Alertmanager is retried as often as alerts are resent, or they would
 * expire there after a short outage.
 */
export function retryDelayMs(
  kind: ReceiverKind,
  failedAttempts: number,
  retryAfterMs: number | null,
): number {
  const longest = kind === ReceiverKind.ALERTMANAGER ? RESEND_MS : SHORTEST_PAUSE_MS;
  const backoff = Math.min(FIRST_RETRY_MS * 2 ** (failedAttempts - 1), longest);
  return Math.max(backoff, Math.min(retryAfterMs ?? 0, MAX_RETRY_AFTER_MS));
}
