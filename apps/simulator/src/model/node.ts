import { Demand } from './demand.js';
import { GPU_POOLS, type GpuPool, type GpuPoolName } from './gpu-pools.js';
import { nameSuffix, uidOf } from './names.js';
import type { NodeInstance, Outage, ReplicaHost } from './node-instance.js';
import type { Pod, Replica } from './pod.js';
import { draw, hash } from './random.js';
import { Scaling } from './scaling.js';
import type { Script } from './script.js';
import { DAY, GIB, inPages, inSeconds, MIB, MINUTE } from './units.js';
import type { World } from './world.js';

/** Each node fails once in this time. */
const OUTAGE_WINDOW = 14 * DAY;
const LONGEST_OUTAGE = 12 * MINUTE;
const BYTES_PER_CORE = 4 * GIB;
const GPU_NODE_CORES = 8;
const RESERVED = { millicores: 150, bytes: 900 * MIB };

/** A node's capacity and allocatable resources. */
export interface Machine {
  cores: number;
  memoryBytes: number;
  allocatableMillicores: number;
  allocatableBytes: number;
}

/** Only messy clusters and the nodes that options add have named pools. */
export type Pool = 'general' | 'spot' | 'daytime' | 'virtual' | 'growing' | GpuPoolName;

/** A node. In an autoscaled pool, it stands for a succession of Node objects, each of which is a NodeInstance. */
export class Node implements ReplicaHost {
  readonly seed: number;
  readonly replicas: Replica[] = [];
  /** The load of the kubelet and the operating system. */
  readonly demand: Demand;
  readonly diskBytes = 207_929_917_440;
  readonly diskInodes = 12_902_400;
  /** How the node is added and removed over time, or null if its pool is not autoscaled. */
  readonly scaling: Scaling | null;
  /** Its stalls, if a fault makes it short of a resource. */
  script: Script | undefined;
  /** Where its kubelet listens, if the simulator serves kubelets directly. */
  kubeletEndpoint?: { host: string; port: number };
  private readonly instance: NodeInstance;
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

  /** The smallest machine that holds the node's pods with room to spare. */
  get machine(): Machine {
    return (this.sized ??= this.chooseMachine());
  }

  get gpus(): GpuPool | null {
    return this.pool !== null && this.pool in GPU_POOLS ? GPU_POOLS[this.pool as GpuPoolName] : null;
  }

  get address(): string {
    return `10.0.${Math.floor(this.index / 250)}.${(this.index % 250) + 4}`;
  }

  /** Whether its kernel measures pressure (PSI). In a cluster that has faults but no pools, three nodes in four do. */
  get hasPressure(): boolean {
    return this.pool ? this.pool !== 'daytime' : this.world.faultWindow !== null && this.index % 4 !== 3;
  }

  /** Returns the latest instance to have joined, which may have been deleted since. */
  instanceAt(time: number): NodeInstance {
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

  /** Returns the latest outage to have begun, which may still be in progress. */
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
      bytes += Math.max(container.highestRequestBytes, container.baseBytes * 1.6);
    }
    const cores =
      2 **
      Math.ceil(
        Math.log2(Math.max(this.gpus ? GPU_NODE_CORES : 2, millicores / 1000, bytes / BYTES_PER_CORE / 0.95)),
      );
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
