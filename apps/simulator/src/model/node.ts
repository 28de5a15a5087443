import { Demand } from './demand.js';
import { nameSuffix, uidOf } from './names.js';
import type { Pod } from './pod.js';
import { draw, hash } from './random.js';
import type { Replica } from './replica.js';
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

export class Node {
  readonly seed: number;
  readonly name: string;
  readonly uid: string;
  readonly replicas: Replica[] = [];
  /** Of the kubelet and the operating system. */
  readonly demand: Demand;
  readonly diskBytes = 207_929_917_440;
  readonly diskInodes = 12_902_400;
  private sized: Machine | undefined;

  constructor(
    readonly world: World,
    clusterName: string,
    readonly index: number,
  ) {
    this.seed = hash(world.seed, index);
    this.name = `${clusterName}-pool-${nameSuffix(world.seed, index)}`;
    this.uid = uidOf(this.seed);
    this.demand = new Demand(this.seed, 0.2, world.peakAt);
  }

  /** The smallest that holds its pods with room to spare. */
  get machine(): Machine {
    return (this.sized ??= this.chooseMachine());
  }

  get address(): string {
    return `10.0.${Math.floor(this.index / 250)}.${(this.index % 250) + 4}`;
  }

  runningPods(time: number): Pod[] {
    return this.replicas.map((replica) => replica.podAt(time)).filter(({ finishesAt }) => time < finishesAt);
  }

  isFailing(time: number): boolean {
    return time < (this.lastOutage(time)?.end ?? 0);
  }

  /** The latest to have begun, which may be under way. */
  lastOutage(time: number): Outage | undefined {
    return this.outagesAround(time).findLast(({ start }) => start <= time);
  }

  /** When it next fails or recovers. */
  nextChange(time: number): number {
    const changes = this.outagesAround(time).flatMap(({ start, end }) => [start, end]);
    return changes.find((change) => change > time) ?? Infinity;
  }

  private outagesAround(time: number): Outage[] {
    if (!this.world.eventful) return [];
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
