import { setMaxListeners } from 'node:events';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { ObjectObserver, ObservedCluster } from '#core/collection';
import type { NodeStatus, ObjectEntry } from '#core/inventory';
import type { ComponentInfo } from '#core/processing';
import { DAY_MS, type Clock, type Log, type Settings } from '#platform/config';
import type { KubeEvent, V1Node, V1Pod } from '#platform/kubernetes';
import { isLostInReboot } from '../detection/node-outages.js';
import type { Death, Outage } from '../detection/occurrence.js';
import { deathsIn } from '../detection/pod-deaths.js';
import { EVENT_LIFETIME_MS, EvidenceReader } from '../evidence/evidence-reader.js';
import { ReadBudget } from '../evidence/read-budget.js';
import type { IncidentChange } from '../storage/incident-change.js';
import type { IncidentWriter } from '../storage/incident-writer.js';
import { BatchQueue } from './batch-queue.js';
import { NodeRecorder } from './node-recorder.js';
import { groupOf, subjectOfDeath } from './subjects.js';

/** For a death this recent, evidence is read without first checking whether the database already has it. */
const FRESH_MS = 60_000;
/** With this much work pending, a death is skipped until a later status or list shows it again. */
const MAX_PENDING = 50_000;
/** How many logs may be held in memory while the database is unavailable. */
const MAX_UNWRITTEN_LOGS = 200;
/**
 * How long to wait for a pod to appear in the cluster's facts. A pod from a relist appears only when that list ends.
 */
const FACTS_WAIT = { everyMs: 500, times: 60 };

export interface RecorderServices {
  writer: IncidentWriter;
  settings: Settings;
  clock: Clock;
  log: Log;
}

/**
 * Records incidents from one cluster's pod and node updates. Its memory only saves requests; the database removes
 * duplicates.
 */
export class ClusterRecorder implements ObjectObserver {
  // This uses `maxSize`, because `max` would preallocate the whole table for each cluster.
  private readonly seenDeaths = new LRUCache<string, true>({ maxSize: 20_000, sizeCalculation: () => 1 });
  private readonly nodes: NodeRecorder;
  private readonly tasks = new Set<Promise<void>>();
  private readonly stopping = new AbortController();
  private readonly evidenceReader: EvidenceReader;
  /** The budgets are separate, so that old deaths in the first list do not use up the reads for current ones. */
  private readonly budgets: Record<'fresh' | 'past', ReadBudget>;
  private readonly past: BatchQueue<Death>;
  private readonly changes: BatchQueue<IncidentChange>;
  private isListed = false;

  constructor(
    private readonly observed: ObservedCluster,
    private readonly services: RecorderServices,
  ) {
    const { writer, clock, log } = services;
    setMaxListeners(0, this.stopping.signal);
    this.evidenceReader = new EvidenceReader(observed, clock, this.stopping.signal);
    this.budgets = { fresh: new ReadBudget(clock), past: new ReadBudget(clock) };
    const failures = {
      onFailure: (err: unknown) =>
        log.warn({ cluster: observed.cluster().name, err }, 'Recording incidents will be retried'),
      onDropped: (err: unknown) =>
        log.error({ cluster: observed.cluster().name, err }, 'Cannot record an incident'),
    };
    this.past = new BatchQueue({ ...failures, handle: (deaths) => this.reviewPast(deaths) });
    this.changes = new BatchQueue({
      ...failures,
      handle: (changes) => writer.write(observed.lease, changes),
    });
    this.nodes = new NodeRecorder(
      {
        investigate: (outage, subject) => this.investigateOutage(outage, subject),
        nodesWithOpenOutage: () => writer.nodesWithOpenOutage(observed.cluster().id),
        write: (change) => this.changes.add(change),
        runInBackground: (work) => this.runInBackground(work),
      },
      clock,
    );
    void observed.listed().then(() => (this.isListed = true));
  }

  pod(pod: V1Pod): void {
    for (const death of deathsIn(pod)) {
      const ageMs = this.services.clock.now() - death.at;
      const isTooOld = ageMs > (death.requiredEvent ? EVENT_LIFETIME_MS : this.retentionMs);
      const name = seenKey(death);
      if (isTooOld || this.seenDeaths.get(name) || this.pendingCount >= MAX_PENDING) continue;
      this.seenDeaths.set(name, true);
      if (this.isListed && ageMs < FRESH_MS)
        void this.runInBackground(this.record(death, this.budgets.fresh));
      else this.past.add(death);
    }
  }

  node(node: V1Node, status: NodeStatus): void {
    this.nodes.changed(node, status);
  }

  removed(kind: string, { path, uid }: ObjectEntry): void {
    if (kind === 'Node') this.nodes.deleted(path, uid);
  }

  warned(event: KubeEvent): void {
    this.evidenceReader.warnings.add(event);
  }

  roundStarted(exists: (node: string) => boolean): void {
    this.nodes.review(exists);
  }

  async idle(): Promise<void> {
    while (this.tasks.size > 0 || this.past.busy || this.changes.busy) {
      await Promise.all([...this.tasks, this.past.busy, this.changes.busy]);
    }
  }

  /** Stops recording. A death whose evidence is still being read is dropped, and the next list shows it again. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await this.past.stop();
    await Promise.all(this.tasks);
    await this.changes.stop();
  }

  private get retentionMs(): number {
    return this.services.settings.retentionDays * DAY_MS;
  }

  private get pendingCount(): number {
    return this.tasks.size + this.past.waiting.length + this.changes.waiting.length;
  }

  private runInBackground(work: Promise<void>): Promise<void> {
    const task = work
      .catch((err: unknown) => {
        if (this.stopping.signal.aborted) return;
        this.services.log.error({ cluster: this.observed.cluster().name, err }, 'Cannot record an incident');
      })
      .finally(() => this.tasks.delete(task));
    this.tasks.add(task);
    return task;
  }

  private async reviewPast(deaths: Death[]): Promise<void> {
    await this.observed.listed();
    if (this.stopping.signal.aborted) return;
    const unrecorded = await this.services.writer.unrecorded(this.observed.cluster().id, deaths);
    for (const death of unrecorded.sort((a, b) => b.at - a.at)) {
      const isFresh = this.services.clock.now() - death.at < FRESH_MS;
      void this.runInBackground(this.record(death, this.budgets[isFresh ? 'fresh' : 'past']));
    }
  }

  private async record(seen: Death, budget: ReadBudget): Promise<void> {
    const { facts } = this.observed;
    const { signal } = this.stopping;
    // After this tick, the facts include the pod from the watch event.
    await setImmediate();
    if (isLostInReboot(seen, this.nodes.statusOf(seen.pod.node))) return;
    const found = await this.evidenceReader.investigateDeath(seen, () => {
      const subject = subjectOfDeath(seen, facts);
      return budget.take(subject.key, groupOf(subject)) && this.hasRoomForLog();
    });
    if (found === 'unknown') this.seenDeaths.delete(seenKey(seen));
    if (found === 'unknown' || found === null) return;

    const { namespace, name, uid } = found.pod;
    for (let waits = 0; !facts.pod(namespace, name, uid) && waits < FACTS_WAIT.times; waits++) {
      await sleep(FACTS_WAIT.everyMs, undefined, { signal });
    }
    signal.throwIfAborted();
    this.changes.add({ ...found, at: this.notAfterNow(found.at), subject: subjectOfDeath(found, facts) });
  }

  private async investigateOutage(outage: Outage, subject: ComponentInfo): Promise<IncidentChange | null> {
    if (this.services.clock.now() - outage.at > this.retentionMs) return null;
    const mayRead = () => this.budgets.fresh.take(subject.key, 'nodes');
    return { ...outage, ...(await this.evidenceReader.investigateOutage(outage, mayRead)), subject };
  }

  private hasRoomForLog(): boolean {
    const held = this.changes.waiting.filter((change) => 'log' in change && typeof change.log !== 'string');
    return held.length < MAX_UNWRITTEN_LOGS;
  }

  /** Caps a time at now. A node with a fast clock would otherwise put an incident outside every range that ends now. */
  private notAfterNow(time: number): number {
    return Math.min(time, this.services.clock.now());
  }
}

/** An unconfirmed death has a separate key, so that it is processed again if a later status confirms it. */
const seenKey = ({ key, requiredEvent }: Death): string => (requiredEvent ? `${key}?` : key);
