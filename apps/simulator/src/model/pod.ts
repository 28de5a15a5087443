import type { Container } from './container.js';
import { Cycle, type Periods } from './cycle.js';
import { nameSuffix, uidOf } from './names.js';
import type { NodeInstance, ReplicaHost } from './node-instance.js';
import { Dice, draw, hash } from './random.js';
import { isDeath, type Failure, type Script } from './script.js';
import type { Span } from './script-window.js';
import { HOUR, inSeconds, timestamp } from './units.js';
import type { Workload } from './workload.js';

/** One life of a container, from a start to the next restart. */
export interface Run {
  restarts: number;
  startedAt: number;
  /** Infinity if nothing but the end of the pod stops it. */
  endsAt: number;
}

/** A span in which scaling lets a replica have a pod. `serial` is higher for each such span. */
type Presence = Span & { serial: number };

const ALWAYS: Presence = { start: 0, end: Infinity, serial: 0 };

function msBetweenRestarts({ quirk }: Workload, dice: Dice): number {
  if (quirk === 'leaks') return inSeconds(dice.between(5, 11) * HOUR);
  return quirk === 'crashes' ? inSeconds(dice.magnitude(2, 16) * HOUR) : Infinity;
}

function podNameSuffix({ kind, seed, replicas }: Workload, ordinal: number, serial: number): string | number {
  if (kind === 'StatefulSet') return ordinal;
  if (kind === 'Workflow') return hash(seed, serial) >>> 0;
  return nameSuffix(seed, serial * replicas + ordinal);
}

/** One pod of a replica. */
export class Pod {
  readonly workload: Workload;
  readonly seed: number;
  readonly name: string;
  readonly uid: string;
  readonly startTime: string;
  /** The runs of the main container. Sidecars never restart. */
  readonly runs: Periods;

  constructor(
    readonly replica: Replica,
    readonly revision: number,
    readonly startedAt: number,
    /** The pod's node, or null if it cannot be scheduled. */
    readonly instance: NodeInstance | null,
    readonly presence: Presence,
  ) {
    const { workload, ordinal, index, script } = replica;
    this.workload = workload;
    // Each new revision, node and scaling increases this, so no two pods of a replica have the same value.
    const serial = revision + (instance?.generation ?? 0) + presence.serial;
    this.seed = hash(replica.seed, serial);
    const suffix = podNameSuffix(workload, ordinal, serial);
    // `join` makes a flat string, whereas concatenation would keep every piece in memory.
    this.name = [workload.controllerName(revision), suffix].join('-');
    this.uid = uidOf(this.seed, index);
    this.startTime = timestamp(startedAt);
    const restarts = script?.failures.filter(isDeath).map(({ end }) => end) ?? [];
    this.runs =
      script && restarts.length > 0
        ? script.periods(restarts, startedAt)
        : new Cycle(startedAt, msBetweenRestarts(workload, new Dice(this.seed)));
  }

  get finishesAt(): number {
    return this.startedAt + this.workload.runsFor;
  }

  /** When it is deleted by scaling, or because its node is being removed. A drain leaves the pods of DaemonSets. */
  get evictedAt(): number {
    const removedAt = this.instance?.[this.workload.kind === 'DaemonSet' ? 'deletedAt' : 'drainedAt'];
    return Math.min(removedAt ?? Infinity, this.presence.end);
  }

  get tokenVolume(): string {
    return `kube-api-access-${nameSuffix(this.seed, 0)}`;
  }

  runAt({ position }: Container, time: number): Run {
    if (position > 0) return { restarts: 0, startedAt: this.startedAt, endsAt: Infinity };
    const restarts = this.runs.indexAt(time);
    return { restarts, startedAt: this.runs.startOf(restarts), endsAt: this.runs.startOf(restarts + 1) };
  }

  /** The death of the main container that this restart followed. Unscripted restarts take no time. */
  deathBefore(restart: number): Failure {
    const end = this.runs.startOf(restart);
    const kind = this.workload.quirk === 'leaks' ? 'OOMKilled' : 'Error';
    return this.replica.script?.failureAt(end - 1) ?? { kind, start: end, end };
  }

  /** The death after which the container is waiting to be restarted, if it is. */
  pendingDeath({ position }: Container, time: number): Failure | undefined {
    const failure = position === 0 ? this.replica.script?.failureAt(time) : undefined;
    return failure && isDeath(failure) ? failure : undefined;
  }
}

/** One replica of a workload. It stays on one node, and its pod is replaced at each rollout. */
export class Replica {
  readonly seed: number;
  /** Set only in a cluster that has faults, and before the first pod is read. */
  script: Script | undefined;
  private latest: Pod | undefined;

  constructor(
    /** Its index among all the replicas of the cluster. */
    readonly index: number,
    readonly workload: Workload,
    readonly ordinal: number,
    /** The pod's node, or null if the pod cannot be scheduled. */
    readonly node: ReplicaHost | null,
  ) {
    this.seed = hash(~workload.seed, ordinal);
  }

  /** Its load relative to the average replica's, since load balancing is never even. */
  get share(): number {
    return 0.9 + 0.2 * draw(this.seed, -1);
  }

  get claimName(): string {
    return `data-${this.workload.name}-${this.ordinal}`;
  }

  /** Returns the latest pod to have started, which may have been evicted since. */
  podAt(time: number): Pod {
    const { revisions } = this.workload;
    const revision = revisions.indexAt(time - this.rolloutDelay);
    const instance = this.node?.instanceAt(time) ?? null;
    const presence = this.presenceAt(time);
    const { latest } = this;
    if (
      latest?.revision === revision &&
      latest.instance === instance &&
      latest.presence.serial === presence.serial
    )
      return latest;
    const rolledOutAt = revisions.startOf(revision) + (revision === 0 ? 0 : this.rolloutDelay);
    const startedAt = Math.max(rolledOutAt, instance?.createdAt ?? 0, presence.start);
    return (this.latest = new Pod(this, revision, startedAt, instance, presence));
  }

  hasPodAt(time: number): boolean {
    return time < this.podAt(time).evictedAt;
  }

  isFailingAt(time: number): boolean {
    return this.script?.failureAt(time) !== undefined;
  }

  lastScaling(time: number): number {
    const { presence, instance, evictedAt } = this.podAt(time);
    return time < evictedAt ? Math.max(presence.start, instance?.createdAt ?? 0) : evictedAt;
  }

  /** When it next gains or loses its pod through scaling, fails or recovers. */
  nextVariation(time: number): number {
    const { script, node, workload } = this;
    const scripted = script?.periodsAround(
      [script.scaling ?? [], script.failures].flat(),
      workload.world.foundedAt,
    );
    return Math.min(node?.nextScaling(time) ?? Infinity, scripted?.nextAfter(time) ?? Infinity);
  }

  /** When the pod that exists at `time` is replaced by a rollout. */
  replacedAt(time: number): number {
    return this.workload.revisions.nextAfter(time - this.rolloutDelay) + this.rolloutDelay;
  }

  /** When its pod is next replaced, restarted, finished or evicted. */
  nextChange(time: number): number {
    const { runs, finishesAt } = this.podAt(time);
    return Math.min(
      this.replacedAt(time),
      this.node ? runs.nextAfter(time) : Infinity,
      this.nextVariation(time),
      finishesAt > time ? finishesAt : Infinity,
    );
  }

  /** How long after the start of a rollout its pod is replaced. */
  get rolloutDelay(): number {
    return inSeconds(this.ordinal * this.workload.rolloutStep);
  }

  /** Returns the latest presence to have begun. Before the first, it is empty. */
  private presenceAt(time: number): Presence {
    const { script } = this;
    if (!script?.scaling) return ALWAYS;
    const periods = script.periodsAround([script.scaling], this.workload.world.foundedAt);
    const serial = periods.indexAt(time) - (script.isScaledAway(time) ? 1 : 0);
    return { start: periods.startOf(Math.max(0, serial)), end: periods.startOf(serial + 1), serial };
  }
}
