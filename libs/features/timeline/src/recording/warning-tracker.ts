import { keyBy } from 'es-toolkit';
import type { SpecReport } from '#core/collection';
import type { ClusterSpecs, ObjectReference } from '#core/inventory';
import { toTime } from '#core/live';
import { clusterComponent, Level, podKey, uidInPodKey, type ComponentInfo } from '#core/processing';
import { toCapturedEvent, toName } from '#features/incidents';
import { HOUR_MS } from '#platform/config';
import { groupOf, isOfKind, kinds, withoutOutput, type KubeEvent } from '#platform/kubernetes';
import { ChangeKind } from '../change-kind.js';
import type { NewChange } from '../storage/merge-changes.js';
import { TimelineWriter } from '../storage/timeline-writer.js';
import type { HpaScalings } from './hpa-scalings.js';
import type { Tracker } from './tracker.js';

/** The events of one round beyond these numbers are dropped. */
const MAX_PENDING = { namespaceAndReason: 2000, cluster: 10_000 };
/** This state has the time of the latest event that was stored. */
const EVENTS_STORED = 'events';

/** An event that has appeared or repeated. Its times are by the cluster's clock, in ms since the epoch. */
interface Warning {
  object: ObjectReference;
  /** The node of the kubelet that reported it, if one did. */
  node: string | null;
  reason: string;
  message: string;
  firstAt: number;
  lastAt: number;
  /** How often it has happened since the watches last showed it. */
  count: number;
  /** Whether these watches show it for the first time. */
  isNew: boolean;
}

function toWarning(event: KubeEvent, earlierCount: number, now: number): Warning {
  const { uid, reason, message, source, count, firstSeenAt, lastSeenAt } = toCapturedEvent(event);
  const { apiVersion, kind, name, namespace } = event.involvedObject ?? {};
  const reportedAt = Math.max(0, lastSeenAt ?? 0) || now;
  // An event that is dated far back would escape merging and the caps. One far ahead would count again at each start.
  const writtenAt = earlierCount > 0 ? now : (toTime(event.metadata?.creationTimestamp) ?? 0);
  const isMisdated = reportedAt < writtenAt - HOUR_MS || reportedAt > now + HOUR_MS;
  const lastAt = isMisdated ? writtenAt || now : reportedAt;
  return {
    // An event may name any namespace, so the one that it is stored in decides who may see it.
    object: {
      group: groupOf(apiVersion),
      kind: toName(kind),
      namespace: namespace ? toName(event.metadata?.namespace) : '',
      name: toName(name),
      uid,
    },
    node: (source === 'kubelet' && toName(event.source?.host)) || null,
    reason: reason ?? 'Warning',
    // Any key may read and search the timeline.
    message: withoutOutput(message ?? ''),
    firstAt: isMisdated ? lastAt : Math.min(Math.max(0, firstSeenAt ?? 0) || lastAt, lastAt),
    lastAt,
    count: count - earlierCount,
    isNew: earlierCount === 0,
  };
}

const isUnknownPod = ({ level, workload }: ComponentInfo): boolean =>
  level === Level.POD && workload === null;

/** Events outlast their pods. For a pod that was deleted while no replica was watching, the catalog has the workload. */
async function withDeletedPods(changes: NewChange[], writer: TimelineWriter): Promise<NewChange[]> {
  const identityOf = ({ namespace, name, key }: ComponentInfo) =>
    [namespace, name, uidInPodKey(key)].join('/');
  const names = changes.flatMap(({ subject }) => (isUnknownPod(subject) ? subject.name : []));
  const recorded = keyBy(await writer.recordedPods(names), identityOf);
  return changes.map((change) => ({
    ...change,
    subject: recorded[identityOf(change.subject)] ?? change.subject,
  }));
}

/** Tracks Warning events. */
export class WarningTracker implements Tracker {
  private readonly pending: Warning[] = [];
  private readonly pendingCounts = new Map<string, number>();
  private hasStored = false;

  constructor(
    private readonly hpas: HpaScalings,
    private readonly now: () => number,
  ) {}

  warned(event: KubeEvent, earlierCount: number): void {
    const name = `${event.metadata?.namespace ?? ''}/${toName(event.reason)}`;
    const count = this.pendingCounts.get(name) ?? 0;
    if (count >= MAX_PENDING.namespaceAndReason || this.pending.length >= MAX_PENDING.cluster) return;
    this.pendingCounts.set(name, count + 1);
    this.pending.push(toWarning(event, earlierCount, this.now()));
  }

  async store({ clusterId, specs, write }: SpecReport): Promise<void> {
    if (!specs.hasListed('Event')) return;
    const warnings = [...this.pending];
    if (warnings.length > 0)
      await write((transaction) => this.save(new TimelineWriter(transaction, clusterId), specs, warnings));
    this.pending.splice(0, warnings.length);
    this.pendingCounts.clear();
    this.hasStored = true;
  }

  private async save(writer: TimelineWriter, specs: ClusterSpecs, warnings: Warning[]): Promise<void> {
    const now = this.now();
    const stored = await writer.states<{ until: number }>([EVENTS_STORED]);
    const { until = 0 } = stored.get(EVENTS_STORED) ?? {};
    const changes = warnings
      // The first list shows the events that this replica, or another, has stored before.
      .filter(({ isNew, lastAt }) => this.hasStored || !isNew || lastAt > until)
      .map((warning) => this.toChange(specs, warning, until, now));
    await writer.addChanges(await withDeletedPods(changes, writer), now);
    // A time that is far ahead must not hide the events that follow.
    const times = warnings.map(({ lastAt }) => lastAt).filter((time) => time < now + HOUR_MS);
    await writer.saveStates(new Map([[EVENTS_STORED, { until: Math.max(until, ...times) }]]));
  }

  private toChange(specs: ClusterSpecs, warning: Warning, storedUntil: number, now: number): NewChange {
    const { reason, message, firstAt, lastAt, count, isNew } = warning;
    // If an event began before the last stored one, an unknown part of its count was stored too. Only one repeat is sure.
    const isWhole = isNew && firstAt > storedUntil;
    const { subject, objectKind } = this.subjectOf(specs, warning);
    return {
      kind: ChangeKind.WARNING_EVENT,
      subject,
      at: Math.min(isWhole ? firstAt : lastAt, now),
      lastAt: Math.min(lastAt, now),
      count: isWhole || !isNew ? count : 1,
      summary: message ? `${reason}: ${message}` : reason,
      details: { reason, objectKind },
      // One reason can cover several problems, as in "Back-off pulling" and "Back-off restarting".
      topic: [reason, ...(message.match(/(?<!\S)[A-Za-z-]{1,30}(?=:? |$)/g) ?? []).slice(0, 2)].join(' '),
    };
  }

  private subjectOf(specs: ClusterSpecs, { object, node }: Warning) {
    const { namespace, kind, name } = object;
    if (!namespace && !isOfKind(object, kinds.Node))
      return { subject: { ...clusterComponent(name), key: `object/${kind}/${name}` }, objectKind: kind };
    const target = kind === 'HorizontalPodAutoscaler' ? this.hpas.targetOf(namespace, name) : undefined;
    const subject = specs.componentOf(target ?? object);
    const isOnKnownNode = isUnknownPod(subject) && node !== null;
    return { subject: isOnKnownNode ? { ...subject, node, key: podKey(node, object.uid ?? '') } : subject };
  }
}
