import { createHash } from 'node:crypto';
import type { AlertNotification } from '../alert-notification.js';
import type { OutboxEntry } from '../outbox/entities.js';

/** The alerts of one cluster that go into one message. No two have the same labels. */
export interface MessageContent {
  cluster: { id: number; name: string };
  /** Firing alerts that are new to the receiver. */
  fired: readonly AlertNotification[];
  /** Firing alerts that the receiver already knows about. */
  stillFiring: readonly AlertNotification[];
  /** Resolved alerts whose firing the receiver was notified of. */
  resolved: readonly AlertNotification[];
  /** Alerts that fired and resolved before the receiver could be notified. */
  missed: readonly AlertNotification[];
}

export interface FormatContext {
  receiverName: string;
  /** The dashboard's URL, without a trailing slash. */
  baseUrl: string;
  now: number;
  intervalMs: number;
}

/** Returns the JSON bodies to post, in order. */
export type Format = (content: MessageContent, context: FormatContext) => unknown[];

export const labelsText = ({ labels }: AlertNotification): string =>
  JSON.stringify(Object.entries(labels).sort(([a], [b]) => (a < b ? -1 : 1)));

export const fingerprint = (notification: AlertNotification): string =>
  createHash('sha256').update(labelsText(notification)).digest('hex').slice(0, 16);

/**
 * Sorts outbox entries into a message. A receiver treats alerts with the same labels as one, so only the firing one is
 * kept, or else the newest.
 */
export function toMessageContent(
  cluster: MessageContent['cluster'],
  oldestFirst: readonly OutboxEntry[],
): MessageContent {
  const byLabels = new Map<string, OutboxEntry>();
  for (const entry of oldestFirst) {
    const key = labelsText(entry.notification);
    const earlier = byLabels.get(key);
    if (earlier?.notification.endsAt === null) continue;
    byLabels.set(key, { ...entry, told: entry.told || earlier?.told === true });
  }
  const entries = [...byLabels.values()];
  const select = (test: (entry: OutboxEntry, ended: boolean) => boolean) =>
    entries
      .filter((entry) => test(entry, entry.notification.endsAt !== null))
      .map(({ notification }) => notification);
  return {
    cluster,
    fired: select(({ queued }, ended) => !ended && queued),
    stillFiring: select(({ queued }, ended) => !ended && !queued),
    resolved: select(({ told }, ended) => ended && told),
    missed: select(({ told }, ended) => ended && !told),
  };
}
