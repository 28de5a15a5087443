import { maxBy, partition } from 'es-toolkit';
import {
  clusterComponent,
  Level,
  namespaceComponent,
  uidInPodKey,
  workloadComponent,
  type ComponentInfo,
} from '#core/processing';
import { nameStem } from '#platform/kubernetes';
import type { ChangeKind } from '../change-kind.js';
import type { ChangeDetails, MergedPod } from './entities.js';

/** A repeat within this time joins the earlier entry. Kubernetes updates a series of events only every 30 minutes. */
const REPEAT_GAP_MS = 35 * 60_000;
/** The caps on the entries of one kind in the past hour. A group is a workload or a node. */
export const MAX_ROWS_PER_HOUR = { group: 20, namespace: 500, cluster: 1000 };
/** An entry keeps this many of its pods, the latest ones. */
const MAX_PODS = 200;
const MAX_COUNT = 2 ** 31 - 1;

/** A change that has not been stored yet. Times are in ms since the epoch. */
export interface NewChange {
  kind: ChangeKind;
  subject: ComponentInfo;
  summary: string;
  details: ChangeDetails;
  at: number;
  lastAt?: number;
  count?: number;
  topic?: string;
}

/** The parts of a row that decide what is merged into it. */
export interface RecentRow {
  /** Null for a new row. */
  id: number | null;
  kind: ChangeKind;
  key: string;
  namespace: string | null;
  groupKey: string;
  topic: string | null;
  at: number;
  lastAt: number;
  count: number;
  pods: MergedPod[];
}

/** A row to insert or update. It describes the latest of its changes. */
export type RowDraft = RecentRow & Pick<NewChange, 'subject' | 'summary' | 'details'>;

/** Returns a pod's workload, or any other subject itself. */
function groupOf(subject: ComponentInfo): ComponentInfo {
  const { level, namespace, workloadKind, workload, labels } = subject;
  return level === Level.POD && namespace && workloadKind && workload
    ? { ...workloadComponent(namespace, workloadKind, workload), labels }
    : subject;
}

/** Pods that were deleted before kubetide saw them have no workload, so their names group them. */
function groupKeyOf(subject: ComponentInfo): string {
  const { key, level, namespace, name } = groupOf(subject);
  return level === Level.POD ? `pods/${namespace ?? ''}/${nameStem(name)}` : key;
}

/** Adds the subject of a change to an entry's pods, if it is a pod. */
function withPod(pods: MergedPod[], { subject, at, lastAt = at }: NewChange): MergedPod[] {
  const { level, key, name, node } = subject;
  if (level !== Level.POD) return pods;
  const uid = uidInPodKey(key);
  const [[same], others] = partition(pods, (pod) => pod.uid === uid && pod.name === name);
  const pod = { name, uid, node, at: same?.at ?? at, lastAt: Math.max(lastAt, same?.lastAt ?? 0) };
  return [...others, pod].slice(-MAX_PODS);
}

/** Stands for a change that the caps leave no row for. There is one such entry for each namespace. */
function asOverflow(change: NewChange): NewChange {
  const { namespace } = change.subject;
  return {
    ...change,
    subject: namespace === null ? clusterComponent('') : namespaceComponent(namespace),
    summary: 'Too many changes of this kind to list each one',
    details: {},
    topic: 'overflow',
  };
}

/** Decides whether each change of one cluster gets a row, or is merged into one of the past hour. */
class RecentRows {
  readonly drafts = new Set<RowDraft>();
  private readonly byGroup = new Map<string, RecentRow[]>();
  /** The number of rows by kind, and by kind and namespace. */
  private readonly counts = new Map<string, number>();

  add(row: RecentRow): void {
    this.ofGroup(row.kind, row.groupKey).push(row);
    for (const name of [row.kind, `${row.kind}/${row.namespace ?? ''}`])
      this.counts.set(name, (this.counts.get(name) ?? 0) + 1);
  }

  place(change: NewChange, hasRoom = this.hasRoomFor(change)): void {
    const { kind, subject, summary, details, at, lastAt = at, count = 1, topic = null } = change;
    const groupKey = groupKeyOf(subject);
    const rows = this.ofGroup(kind, groupKey);
    const isRepeat = (row: RecentRow): boolean =>
      topic !== null && row.topic === topic && at <= row.lastAt + REPEAT_GAP_MS;
    const target =
      rows.findLast(isRepeat) ??
      (rows.length >= MAX_ROWS_PER_HOUR.group ? maxBy(rows, (row) => row.lastAt) : undefined);
    if (target) {
      const common = target.key === subject.key ? subject : groupOf(subject);
      const merged = {
        subject: common,
        key: common.key,
        summary,
        details,
        topic,
        lastAt: Math.max(target.lastAt, lastAt),
        count: Math.min(target.count + count, MAX_COUNT),
        pods: withPod(target.pods, change),
      };
      this.drafts.add(Object.assign(target, merged));
    } else if (hasRoom) {
      const { key, namespace } = subject;
      const row = {
        id: null,
        kind,
        key,
        namespace,
        groupKey,
        topic,
        at,
        lastAt,
        count,
        pods: withPod([], change),
        subject,
        summary,
        details,
      };
      this.add(row);
      this.drafts.add(row);
    } else {
      this.place(asOverflow(change), true);
    }
  }

  private hasRoomFor({ kind, subject }: NewChange): boolean {
    return (
      (this.counts.get(kind) ?? 0) < MAX_ROWS_PER_HOUR.cluster &&
      (this.counts.get(`${kind}/${subject.namespace ?? ''}`) ?? 0) < MAX_ROWS_PER_HOUR.namespace
    );
  }

  private ofGroup(kind: ChangeKind, groupKey: string): RecentRow[] {
    const name = `${kind}/${groupKey}`;
    const rows = this.byGroup.get(name) ?? [];
    this.byGroup.set(name, rows);
    return rows;
  }
}

/** Returns the rows that the changes add or update. `stored` has the rows that changed in the past hour, oldest first. */
export function mergeChanges(changes: readonly NewChange[], stored: readonly RecentRow[]): RowDraft[] {
  const rows = new RecentRows();
  for (const row of stored) rows.add({ ...row });
  for (const change of changes.toSorted((a, b) => a.at - b.at)) rows.place(change);
  return [...rows.drafts];
}
