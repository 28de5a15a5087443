import { EventType, fieldsEqual, firstSeenAt, lastSeenAt, toListRequest } from '#core/live';
import { eventCount, listPages, type KubeClient, type KubeEvent } from '#platform/kubernetes';
import { toMessage, toName } from '../text.js';

const TIMEOUT_MS = 10_000;
const MAX_EVENTS_READ = 5000;
/** A kubelet quotes the command of an exec probe that timed out, or of a hook that failed. Commands may hold secrets. */
const QUOTED_COMMAND = /(?<=command(?: timed out:)? )(["']).*(?:\1|…$)|(?<=lifecycle hook )\(\[.*/;
/** The error of a failed image pull may quote a signed URL, and that of an HTTP probe its token. */
const URL_QUERY = /(https?:\/\/[^\s"?]*\?)[^\s"]+/g;
/** A reporter adds this to an event whose message keeps changing, as a probe's output may. */
const COMBINED = '(combined from similar events): ';

/** The fields of a Kubernetes event that are stored with an incident. */
export interface CapturedEvent {
  /** The UID of the involved object. For a static pod, this is the UID that the kubelet uses. */
  uid: string;
  container: string | null;
  type: EventType | null;
  reason: string | null;
  message: string | null;
  source: string | null;
  count: number;
  firstSeenAt: number | null;
  lastSeenAt: number | null;
}

export interface EventSearch {
  namespace: string;
  kind: 'Pod' | 'Node';
  name?: string;
  reason?: string;
}

export function toCapturedEvent(event: KubeEvent): CapturedEvent {
  const { involvedObject, source, reportingComponent } = event;
  const message = toMessage(event.message)?.replace(COMBINED, '');
  return {
    uid: toName(involvedObject?.uid),
    container: /^spec\.\w+\{(.+)\}$/.exec(toName(involvedObject?.fieldPath))?.[1] ?? null,
    type: Object.values(EventType).find((type: string) => type === event.type) ?? null,
    reason: toName(event.reason) || null,
    message: message?.replace(QUOTED_COMMAND, '…').replace(URL_QUERY, '$1…') ?? null,
    source: toName(source?.component) || toName(reportingComponent) || null,
    count: eventCount(event),
    firstSeenAt: firstSeenAt(event),
    lastSeenAt: lastSeenAt(event),
  };
}

export const latestFirst = (events: readonly CapturedEvent[]): CapturedEvent[] =>
  events.toSorted((a, b) => (b.lastSeenAt ?? 0) - (a.lastSeenAt ?? 0));

/** Lists the matching events, latest first. */
export async function readEvents(
  client: KubeClient,
  { namespace, kind, name, reason }: EventSearch,
  signal: AbortSignal,
): Promise<CapturedEvent[]> {
  const fields = fieldsEqual({ 'involvedObject.kind': kind, 'involvedObject.name': name, reason });
  const { path, query } = toListRequest({ kind: 'Event', namespace, fields });
  const events: CapturedEvent[] = [];
  for await (const page of listPages<KubeEvent>(client, path, {
    query,
    timeoutMs: TIMEOUT_MS,
    signal,
  })) {
    if (events.push(...page.items.map(toCapturedEvent)) >= MAX_EVENTS_READ) break;
  }
  return latestFirst(events);
}
