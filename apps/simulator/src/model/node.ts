import { Demand } from './demand.js';
import { nameSuffix, uidOf } from './names.js';
import type { Pod } from './pod.js';
import { draw, hash } from './random.js';
import type { Replica } from './replica.js';
import { Scaling } from './scaling.js';
import { DAY, GIB, inPages, inSeconds, MIB, MINUTE } from './units.js';
import type { World } from './world.js';

/** Each node fails once in this time. */
const OUTAGE_WINDOW = 14 * DAY;
const LONGEST_OUTAGE = 12 * MINUTE;
const BYTES_PER_CORE = 4 * GIB;
const RESERVED = { millicores: 150, bytes: 900 * MIB };

export interface Outage {
  start: number;
  end: number;
}

export interface Machine {
  cores: number;
  memoryBytes: number;
  allocatableMillicores: number;
  allocatableBytes: number;
}

/** Only messy clusters have named pools. */
export type Pool = 'general' | 'spot' | 'daytime' | 'virtual';

/** One Node object, from when it joins the cluster until it is deleted. */
export interface Instance {
  /** How many had its place before it. */
  generation: number;
  name: string;
  uid: string;
  createdAt: number;
  /** When the autoscaler taints it and evicts its pods. This and `deletedAt` are Infinity for a node that stays. */
  drainedAt: number;
  deletedAt: number;
}

/** A node or, in an autoscaled pool, a place that one node after another fills. */
export class Node {
  readonly seed: number;
  readonly replicas: Replica[] = [];
  /** Of the kubelet and the operating system. */
  readonly demand: Demand;
  readonly diskBytes = 207_929_917_440;
  readonly diskInodes = 12_902_400;
  /** Null unless its pool is autoscaled. */
  readonly scaling: Scaling | null;
  private readonly instance: Instance;
  private sized: Machine | undefined;

  constructor(
    readonly world: World,
    clusterName: string,
    readonly index: number,
    readonly pool: Pool | null,
  ) {
    this.seed = hash(world.seed, index);
    const name = `${clusterName}-${pool ?? 'pool'}-${nameSuffix(world.seed, index)}`;
    this.instance = {
      generation: 0,
      name,
      uid: uidOf(this.seed),
      createdAt: world.foundedAt,
      drainedAt: Infinity,
      deletedAt: Infinity,
    };
    this.scaling = pool === 'spot' || pool === 'daytime' ? new Scaling(world, this.seed, name, pool) : null;
    this.demand = new Demand(this.seed, 0.2, world.peakAt);
  }

  /** The smallest that holds its pods with room to spare. */
  get machine(): Machine {
    return (this.sized ??= this.chooseMachine());
  }

  get address(): string {
    return `10.0.${Math.floor(this.index / 250)}.${(this.index % 250) + 4}`;
  }

  /** The latest to have joined, which may have been deleted since. */
  instanceAt(time: number): Instance {
    return this.scaling?.instanceAt(time) ?? this.instance;
  }

  existsAt(time: number): boolean {
    return time < this.instanceAt(time).deletedAt;
  }

  runningPods(time: number): Pod[] {
    return this.replicas
      .map((replica) => replica.podAt(time))
      .filter(({ finishesAt, evictedAt }) => time < finishesAt && time < evictedAt);
  }

  isFailing(time: number): boolean {
    return time < (this.lastOutage(time)?.end ?? 0);
  }

  /** The latest to have begun, which may be under way. */
  lastOutage(time: number): Outage | undefined {
    return this.outagesAround(time).findLast(({ start }) => start <= time);
  }

  /** When it next fails, recovers, joins, is drained or is deleted. */
  nextChange(time: number): number {
    const changes = this.outagesAround(time).flatMap(({ start, end }) => [start, end]);
    return Math.min(changes.find((change) => change > time) ?? Infinity, this.nextScaling(time));
  }

  /** When it next joins, is drained or is deleted. */
  nextScaling(time: number): number {
    return this.scaling?.nextChange(time) ?? Infinity;
  }

  private outagesAround(time: number): Outage[] {
    if (this.scaling) return [this.scaling.shutdownAt(time)];
    if (!this.world.eventful || this.pool === 'virtual') return [];
    const present = Math.floor(time / OUTAGE_WINDOW);
    return [present - 1, present, present + 1]
      .map((window) => {
        const offset = draw(this.seed, window) * (OUTAGE_WINDOW - LONGEST_OUTAGE);
        const start = inSeconds(window * OUTAGE_WINDOW + offset);
        return { start, end: start + inSeconds(LONGEST_OUTAGE * (0.25 + 0.75 * draw(~this.seed, window))) };
      })
      .filter(({ start }) => start > this.world.foundedAt);
  }

  private chooseMachine(): Machine {
    let [millicores, bytes] = [RESERVED.millicores, RESERVED.bytes];
    for (const container of this.replicas.flatMap(({ workload }) => workload.containers)) {
      millicores += Math.max(container.requestMillicores, container.meanCores * 2500);
      bytes += Math.max(container.requestBytes, container.baseBytes * 1.6);
    }
    const cores = 2 ** Math.ceil(Math.log2(Math.max(2, millicores / 1000, bytes / BYTES_PER_CORE / 0.95)));
    // The kernel keeps a little for itself.
    const memoryBytes = inPages(cores * BYTES_PER_CORE * 0.977);
    return {
      cores,
      memoryBytes,
      allocatableMillicores: cores * 1000 - RESERVED.millicores,
      allocatableBytes: memoryBytes - RESERVED.bytes,
    };
  }
}
