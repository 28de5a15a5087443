import { Level, type Labels, type SampledComponent } from '#core/processing';
import type { Slot } from '../rounds/slot.js';
import type { RecordedComponent } from './catalog-changes.js';

/** What a cluster's writer remembers of an existing component. */
export interface LiveEntry extends RecordedComponent {
  component: SampledComponent;
  /**
   * The component's last round, if that is older than its shard's. This happens to a total when none of its nodes can
   * be read.
   */
  stalledAt: Slot | null;
  /** Whether it has status but is not measured. */
  idle: boolean;
  /** The last round since loading that had its status. */
  listedIn: Slot | null;
}

/** Whether the entry of a component that has just been measured is up to date. */
export const isCurrent = (entry: LiveEntry | undefined, now: SampledComponent): boolean =>
  entry !== undefined && !entry.stalledAt && !entry.idle && isUnchanged(entry, now);

/** A workload or labels that are unknown now do not count as a change. */
export function isUnchanged(entry: LiveEntry, now: SampledComponent): boolean {
  const known = entry.component;
  if (known === now) return true;
  const same =
    now.name === known.name &&
    now.hostNetwork === known.hostNetwork &&
    (now.workload === null || sameWorkload(now, known)) &&
    (now.labels === null || sameLabels(now.labels, known.labels ?? {}));
  // Keeping the caller's object makes the next comparison an identity check, and frees the old copy.
  if (same && now.labels !== null) entry.component = now;
  return same;
}

function sameWorkload(now: SampledComponent, known: SampledComponent): boolean {
  // A workload's `run` stays null once it has had a second run, so later runs do not count as a change.
  const isRecurring = now.level === Level.WORKLOAD && known.run === null;
  return (
    now.workload === known.workload &&
    now.workloadKind === known.workloadKind &&
    now.role === known.role &&
    (isRecurring || now.run === known.run)
  );
}

function sameLabels(a: Labels, b: Labels): boolean {
  if (a === b) return true;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => a[key] === b[key]);
}
