import pLimit from 'p-limit';
import type { ObservedCluster } from '#core/collection';
import { HOUR_MS, type Clock } from '#platform/config';
import { KubeError, withoutOutput } from '#platform/kubernetes';
import type { Death, Outage } from '../detection/occurrence.js';
import { classifyDeath } from '../detection/classify-death.js';
import { readEvents, type EventSearch, type CapturedEvent } from './events.js';
import { readLastLines, WHY_NO_LOGS, type CapturedLog } from './last-lines.js';
import { SharedEvents } from './shared-events.js';
import { WatchedWarnings } from './watched-warnings.js';

/** How long a cluster keeps events, by default. */
export const EVENT_LIFETIME_MS = HOUR_MS;
export const MAX_EVENTS_KEPT = 20;
/** This exceeds one workload's reads per minute, so that a workload whose kubelets hang cannot block the others. */
const INCIDENTS_AT_ONCE = 8;

/** The evidence that was read for one death or outage. */
export interface Findings {
  /** The object's events, or null if they were not read. */
  events: CapturedEvent[] | null;
  /** The end of the container's log, or a sentence on why there is none. */
  log: CapturedLog | string;
}

function nullIfUnreadable(error: unknown): null {
  if (error instanceof KubeError) return null;
  throw error;
}

/** Reads the events and logs that explain one cluster's deaths and outages. */
export class EvidenceReader {
  readonly warnings = new WatchedWarnings();
  private readonly limited = pLimit(INCIDENTS_AT_ONCE);
  private readonly shared: SharedEvents;

  constructor(
    private readonly observed: ObservedCluster,
    private readonly clock: Clock,
    private readonly signal: AbortSignal,
  ) {
    this.shared = new SharedEvents(observed.client, clock, signal);
  }

  /**
   * Classifies a death and reads its evidence. `mayRead` is called only if the death looks like an incident. Returns
   * null if it is not an incident, and 'unknown' if that cannot be decided right now.
   */
  async investigateDeath(
    seen: Death,
    mayRead: () => boolean,
  ): Promise<(Death & Findings) | 'unknown' | null> {
    const sharedEventsFor = seen.requiredEvent ? await this.sharedEventsFor(seen, seen.requiredEvent) : [];
    if (!sharedEventsFor) return 'unknown';
    const suspected = classifyDeath(seen, sharedEventsFor);
    if (!suspected) return null;

    const { captureLogs } = this.observed.cluster();
    const findings = mayRead()
      ? await this.limited(() => this.read(suspected, captureLogs))
      : { events: null, log: captureLogs ? WHY_NO_LOGS.tooMany : WHY_NO_LOGS.off };
    const mayBeProbeKill = !findings.events && seen.hasProbe && !seen.requiredEvent;
    const events = findings.events ??
      (mayBeProbeKill ? await this.sharedEventsFor(seen, 'Killing') : null) ?? [
        ...sharedEventsFor,
        ...this.warnings.about(seen.pod.uid),
      ];
    const death = classifyDeath(seen, events);
    if (!death) return null;
    const storable = (text: string | null) => (text === null || captureLogs ? text : withoutOutput(text));
    const message = death.messageMayQuoteLog && !captureLogs ? null : storable(death.details.message);
    const kept = findings.events?.slice(0, MAX_EVENTS_KEPT);
    return {
      ...death,
      details: { ...death.details, message },
      log: findings.log,
      events: kept?.map((event) => ({ ...event, message: storable(event.message) })) ?? null,
    };
  }

  async investigateOutage({ node }: Outage, mayRead: () => boolean): Promise<Findings> {
    const search = { namespace: 'default', kind: 'Node', name: node } as const;
    const events = mayRead() ? await this.limited(() => this.events(search)) : null;
    return { events: events?.slice(0, MAX_EVENTS_KEPT) ?? null, log: WHY_NO_LOGS.node };
  }

  private async read(death: Death, captureLogs: boolean): Promise<Findings> {
    const { namespace, name, uid } = death.pod;
    const [log, events] = await Promise.all([
      captureLogs ? readLastLines(this.observed.client, death, this.signal) : WHY_NO_LOGS.off,
      this.events({ namespace, kind: 'Pod', name }),
    ]);
    return { log, events: events?.filter((event) => event.uid === uid) ?? null };
  }

  private async sharedEventsFor(
    { pod, at, runsOnce }: Death,
    reason: string,
  ): Promise<CapturedEvent[] | null> {
    if (at < this.clock.now() - EVENT_LIFETIME_MS) return [];
    const list = (wanted: string) => this.shared.about(pod, wanted).catch(nullIfUnreadable);
    const { listed, error } = this.observed.warningEvents;
    if (listed && !error) {
      // The kubelet reports a kill as a Normal event, which is not watched.
      const kills = reason === 'Killing' ? await list(reason) : [];
      return kills && [...kills, ...this.warnings.about(pod.uid)];
    }
    const events = await list(reason);
    if (!runsOnce || !events?.length) return events;
    // For a container that is never restarted, only probe failure events show why it was stopped.
    const results = await list('Unhealthy');
    return results && [...events, ...results];
  }

  private events(search: EventSearch): Promise<CapturedEvent[] | null> {
    return readEvents(this.observed.client, search, this.signal).catch(nullIfUnreadable);
  }
}
