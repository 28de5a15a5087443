import { difference } from 'es-toolkit';
import type { ComponentInfo } from '#core/processing';
import { groupBy } from '#platform/common';
import type { TemplateChange } from '../rollouts/changes.js';
import { MAX_ROWS_PER_HOUR } from './merge-changes.js';

/** A row keeps this many field names from its earlier changes, the latest ones. */
const MAX_EARLIER_FIELDS = 100;

/** A rollout that has not been stored yet. */
export interface NewRollout extends TemplateChange {
  subject: ComponentInfo;
  at: Date;
}

/** The parts of a row that decide what is merged into it. */
export interface RecentRollout extends TemplateChange {
  /** Null for a new row. */
  id: number | null;
  key: string;
  at: Date;
  count: number;
}

type RolloutDraft = RecentRollout & NewRollout & { lastAt: Date };

/**
 * Returns the rows that the rollouts add or update. `stored` has the rows that began in the past hour, oldest first. A
 * workload always gets one row an hour, so that restarting a whole cluster hides no rollout.
 */
export function mergeRollouts(
  rollouts: readonly NewRollout[],
  stored: readonly RecentRollout[],
): RolloutDraft[] {
  const byWorkload = groupBy(stored, ({ key }) => key);
  const drafts = new Set<RolloutDraft>();
  let size = stored.length;
  for (const rollout of rollouts) {
    const { subject, at, changes, otherFields } = rollout;
    const rows = byWorkload.get(subject.key) ?? [];
    const isFull = rows.length >= MAX_ROWS_PER_HOUR.group || size >= MAX_ROWS_PER_HOUR.cluster;
    const newest = rows.at(-1);
    if (isFull && newest) {
      // An annotation that keeps changing must not hide a new image or environment variable.
      const earlierFields = difference(newest.otherFields, otherFields).slice(0, MAX_EARLIER_FIELDS);
      const kept = {
        at: newest.at,
        changes: changes.length > 0 ? changes : newest.changes,
        otherFields: [...otherFields, ...earlierFields],
      };
      drafts.add(Object.assign(newest, { ...rollout, ...kept, lastAt: at, count: newest.count + 1 }));
    } else {
      const row = { ...rollout, id: null, key: subject.key, lastAt: at, count: 1 };
      byWorkload.set(subject.key, [...rows, row]);
      drafts.add(row);
      size++;
    }
  }
  return [...drafts];
}
