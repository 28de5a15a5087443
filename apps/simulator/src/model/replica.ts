import type { Node } from './node.js';
import { Pod } from './pod.js';
import { draw, hash } from './random.js';
import { inSeconds } from './units.js';
import type { Workload } from './workload.js';

/** A place on a node, which one pod of a workload after another fills. */
export class Replica {
  readonly seed: number;
  private latest: Pod | undefined;

  constructor(
    /** Among all the replicas of the cluster. */
    readonly index: number,
    readonly workload: Workload,
    readonly ordinal: number,
    /** Null if it cannot be scheduled. */
    readonly node: Node | null,
  ) {
    this.seed = hash(~workload.seed, ordinal);
  }

  /** Its load beside that of the average replica, since balancing is never even. */
  get share(): number {
    return 0.9 + 0.2 * draw(this.seed, -1);
  }

  get claimName(): string {
    return `data-${this.workload.name}-${this.ordinal}`;
  }

  /** The latest to have started, which may have been evicted since. */
  podAt(time: number): Pod {
    const { revisions } = this.workload;
    const revision = revisions.turnAt(time - this.rolloutDelay);
    const instance = this.node?.instanceAt(time) ?? null;
    if (this.latest?.revision !== revision || this.latest.instance !== instance) {
      const rolledOutAt = revisions.startOf(revision) + (revision === 0 ? 0 : this.rolloutDelay);
      this.latest = new Pod(this, revision, Math.max(rolledOutAt, instance?.createdAt ?? 0), instance);
    }
    return this.latest;
  }

  hasPodAt(time: number): boolean {
    return time < this.podAt(time).evictedAt;
  }

  /** When the pod of this time gives way to the next. */
  replacedAt(time: number): number {
    return this.workload.revisions.nextAfter(time - this.rolloutDelay) + this.rolloutDelay;
  }

  /** When its pod is next replaced, restarted, finished or evicted. */
  nextChange(time: number): number {
    const { runs, finishesAt } = this.podAt(time);
    return Math.min(
      this.replacedAt(time),
      this.node ? runs.nextAfter(time) : Infinity,
      this.node?.nextScaling(time) ?? Infinity,
      finishesAt > time ? finishesAt : Infinity,
    );
  }

  private get rolloutDelay(): number {
    return inSeconds(this.ordinal * this.workload.rolloutStep);
  }
}
