// Receivers identify an alert by its labels. An entry therefore never changes its labels: it ends, and another begins.
import type { AlertNotification } from '../alert-notification.js';
import { labelsText } from '../formats/message-content.js';
import type { OutboxEntryEntity } from './entities.js';

const RELABELED = 'It is still firing, under other labels.';
const NO_LONGER_MATCHES = "It is still firing, but no longer matches this receiver's filters.";

/** An entry that is firing or muted. */
export type OpenEntry = Pick<OutboxEntryEntity, 'alertId' | 'variant' | 'state' | 'told' | 'notification'>;

/** A cluster's alerts as one receiver should see them. The maps of notifications are keyed by `entryKey`. */
export interface ReceiverAlerts {
  firing: ReadonlyMap<string, AlertNotification>;
  silenced: ReadonlyMap<string, AlertNotification>;
  resolved: ReadonlyMap<string, AlertNotification>;
  /** How each resolved alert ended, by its id. It includes alerts that the receiver knows under other labels. */
  endings: ReadonlyMap<number, Pick<AlertNotification, 'endsAt' | 'resolution'>>;
}

/** Receivers share a round's notifications, so each key is built once. */
const keys = new WeakMap<AlertNotification, string>();

export function entryKey(notification: AlertNotification): string {
  const key = keys.get(notification) ?? `${notification.alertId} ${labelsText(notification)}`;
  keys.set(notification, key);
  return key;
}

/** The parts of a notification that an edit of its rule changes, apart from the labels. */
export const ruleTextOf = ({ description = '', runbookUrl = '' }: AlertNotification): string =>
  `${runbookUrl} ${description}`;

/** Returns the changes that bring a group's open entries up to date. With `refresh`, summaries are updated too. */
export function entryChanges(
  open: readonly OpenEntry[],
  { firing, silenced, resolved, endings }: ReceiverAlerts,
  refresh: boolean,
  now: number,
): { added: AlertNotification[]; changed: OpenEntry[]; removed: OpenEntry[] } {
  const added = new Map(firing);
  const [changed, removed]: [OpenEntry[], OpenEntry[]] = [[], []];
  const matchingIds = new Set([...firing.values(), ...silenced.values()].map(({ alertId }) => alertId));
  for (const entry of open) {
    const { alertId, state, told, notification: stored } = entry;
    const key = entryKey(stored);
    const current = firing.get(key);
    added.delete(key);
    if (current) {
      if (refresh || state === 'muted' || ruleTextOf(current) !== ruleTextOf(stored))
        changed.push({ ...entry, state: 'firing', notification: current });
    } else if (silenced.has(key)) {
      if (state === 'firing') changed.push({ ...entry, state: 'muted' });
    } else if (state === 'muted' && !told) {
      removed.push(entry);
    } else {
      const ending = endings.get(alertId) ?? {
        endsAt: now,
        resolution: matchingIds.has(alertId) ? RELABELED : NO_LONGER_MATCHES,
        continues: true as const,
      };
      changed.push({
        ...entry,
        state: 'ended',
        notification: { ...stored, ...resolved.get(key), ...ending },
      });
    }
  }
  return { added: [...added.values()], changed, removed };
}
