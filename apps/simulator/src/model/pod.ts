import type { Container } from './container.js';
import { Cycle } from './cycle.js';
import { nameSuffix, uidOf } from './names.js';
import type { Instance } from './node.js';
import { Dice, hash } from './random.js';
import type { Replica } from './replica.js';
import { HOUR, inSeconds, timestamp } from './units.js';
import type { Workload } from './workload.js';

/** One life of a container, from a start to the next restart. */
export interface Run {
  restarts: number;
  startedAt: number;
  /** Infinity if nothing but the end of the pod stops it. */
  endsAt: number;
}

function msBetweenRestarts({ quirk }: Workload, dice: Dice): number {
  if (quirk === 'leaks') return inSeconds(dice.between(5, 11) * HOUR);
  return quirk === 'crashes' ? inSeconds(dice.magnitude(2, 16) * HOUR) : Infinity;
}

function podNameSuffix({ kind, seed, replicas }: Workload, ordinal: number, serial: number): string | number {
  if (kind === 'StatefulSet') return ordinal;
  if (kind === 'Workflow') return hash(seed, serial) >>> 0;
  return nameSuffix(seed, serial * replicas + ordinal);
}

export class Pod {
  readonly workload: Workload;
  readonly seed: number;
  readonly name: string;
  readonly uid: string;
  readonly startTime: string;
  /** Of the main container. Sidecars never restart. */
  readonly runs: Cycle;

  constructor(
    readonly replica: Replica,
    readonly revision: number,
    readonly startedAt: number,
    /** Its node. Null if it cannot be scheduled. */
    readonly instance: Instance | null,
  ) {
    const { workload, ordinal, index } = replica;
    this.workload = workload;
    // Each new revision and each new node raises it, so no two pods of a replica share one.
    const serial = revision + (instance?.generation ?? 0);
    this.seed = hash(replica.seed, serial);
    const suffix = podNameSuffix(workload, ordinal, serial);
    // Joined, since concatenation would keep every piece in memory.
    this.name = [workload.controllerName(revision), suffix].join('-');
    this.uid = uidOf(this.seed, index);
    this.startTime = timestamp(startedAt);
    this.runs = new Cycle(startedAt, msBetweenRestarts(workload, new Dice(this.seed)));
  }

  get finishesAt(): number {
    return this.startedAt + this.workload.runsFor;
  }

  /** When it is deleted because its node is being removed. A drain leaves the pods of DaemonSets. */
  get evictedAt(): number {
    return this.instance?.[this.workload.kind === 'DaemonSet' ? 'deletedAt' : 'drainedAt'] ?? Infinity;
  }

  get tokenVolume(): string {
    return `kube-api-access-${nameSuffix(this.seed, 0)}`;
  }

  runAt({ position }: Container, time: number): Run {
    if (position > 0) return { restarts: 0, startedAt: this.startedAt, endsAt: Infinity };
    const restarts = this.runs.turnAt(time);
    return { restarts, startedAt: this.runs.startOf(restarts), endsAt: this.runs.startOf(restarts + 1) };
  }
}
