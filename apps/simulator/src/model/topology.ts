import {
  DAEMONS,
  GROWING_SERVICE,
  REPORT_JOB,
  SERVICES,
  SHORT_JOB,
  STUCK_TRAINER,
  type Application,
} from './applications.js';
import { DEVICE_PLUGIN, GPU_POOL_NAMES, GPU_POOLS } from './gpu-pools.js';
import { MESSY_SERVICES, SCALED_SERVICE, VIRTUAL_SERVICE } from './messy-applications.js';
import { Node, type Pool } from './node.js';
import { Dice } from './random.js';
import { Replica } from './pod.js';
import { Workload } from './workload.js';
import type { World } from './world.js';

const MARKETS = ['uk', 'de', 'fr', 'us', 'ca', 'jp', 'au', 'br', 'in', 'es', 'it', 'nl'];
/** A messy cluster has one spot node and one daytime node for this many fixed nodes. */
const FIXED_NODES_PER_PAIR = 10;

/** A cluster too big for one copy of the shop runs another for each market. */
function namespaceOf({ namespace }: Application, copy: number): string {
  if (copy === 0) return namespace;
  const lap = Math.ceil(copy / MARKETS.length);
  return [namespace, MARKETS[(copy - 1) % MARKETS.length], ...(lap > 1 ? [lap] : [])].join('-');
}

const repeated = (nodes: Node[], length: number): Node[] => Array.from({ length }, () => nodes).flat();

/** Which workloads a cluster has, and where their replicas are. None of this changes with time. */
export class Topology {
  readonly nodes: Node[] = [];
  /** The ordinary nodes, which always exist. */
  readonly fixedNodes: Node[];
  /** The workloads that the cluster has whether or not it is messy. */
  readonly shop: Workload[];
  readonly workloads: Workload[] = [];
  readonly replicas: Replica[] = [];
  /** The team that owns each namespace. */
  readonly namespaces = new Map([
    ['default', 'platform'],
    ['kube-system', 'platform'],
  ]);
  private readonly dice: Dice;
  /** The number of replicas placed on the fixed nodes so far. */
  private placedCount = 0;

  constructor(
    readonly world: World,
    private readonly clusterName: string,
    nodeCount: number,
    podsPerNode: number,
  ) {
    this.dice = new Dice(world.seed);
    const { messy, eventful } = world;
    this.fixedNodes = this.addNodes(nodeCount, messy ? 'general' : null);
    const pairs = messy ? Math.ceil(nodeCount / FIXED_NODES_PER_PAIR) : 0;
    const autoscaled = [...this.addNodes(pairs, 'spot'), ...this.addNodes(pairs, 'daytime')];
    const daemons = DAEMONS.slice(0, Math.floor(podsPerNode / 4));
    for (const daemon of daemons) this.deploy(daemon, 0, this.nodes);

    const podCount = nodeCount * podsPerNode;
    let copies = 0;
    while (this.placedCount < podCount) this.deployShop(copies++, podCount);

    if (eventful) {
      for (let copy = 0; copy < copies; copy++) {
        this.deploy(REPORT_JOB, copy, [this.nodeAt(Math.floor(this.dice.between(0, nodeCount)))]);
      }
      this.deploy(STUCK_TRAINER, 0, [null]);
    }
    this.shop = [...this.workloads];
    if (messy) this.deployMessyWorkloads(copies, autoscaled, Math.ceil(podsPerNode / 8));
    this.deployShortJobs();
  }

  deployGpuPools(): void {
    const gpuNodes = GPU_POOL_NAMES.flatMap((pool, position) => {
      const nodes = this.addNodes(Math.ceil((this.world.gpuNodes - position) / GPU_POOL_NAMES.length), pool);
      if (nodes.length === 0) return [];
      for (const application of GPU_POOLS[pool].applications)
        this.deploy(application, 0, repeated(nodes, application.replicas));
      return nodes;
    });
    this.deploy(DEVICE_PLUGIN, 0, gpuNodes);
  }

  deployGrowingPool(): void {
    this.deploy(GROWING_SERVICE, 0, this.addNodes(1, 'growing'));
  }

  private deployShortJobs(): void {
    for (let left = this.world.shortPods; left > 0; left -= SHORT_JOB.replicas) {
      const job = { ...SHORT_JOB, name: `${SHORT_JOB.name}-${left}` };
      this.deploy(job, 0, this.nextNodes(Math.min(left, job.replicas)));
    }
  }

  private addNodes(length: number, pool: Pool | null): Node[] {
    return Array.from({ length }, () => {
      const node = new Node(this.world, this.clusterName, this.nodes.length, pool);
      this.nodes.push(node);
      return node;
    });
  }

  private deployMessyWorkloads(copies: number, autoscaled: Node[], podsPerAutoscaledNode: number): void {
    const virtual = this.addNodes(1, 'virtual');
    for (let copy = 0; copy < copies; copy++) {
      for (const service of MESSY_SERVICES) this.deploy(service, copy, this.nextNodes(service.replicas));
      const own = autoscaled.filter(({ index }) => index % copies === copy);
      this.deploy(SCALED_SERVICE, copy, [
        ...this.nextNodes(SCALED_SERVICE.replicas),
        ...repeated(own, podsPerAutoscaledNode),
      ]);
      this.deploy(VIRTUAL_SERVICE, copy, repeated(virtual, VIRTUAL_SERVICE.replicas));
    }
  }

  private deployShop(copy: number, podCount: number): void {
    // Bigger clusters have both more workloads and bigger ones.
    const scale = Math.max(1, (this.fixedNodes.length / 6) ** 0.4);
    for (const service of SERVICES) {
      const taken = this.placedCount;
      if (taken === podCount) return;
      if (copy > 0 && service.namespace === 'kube-system') continue;
      const growth = service.kind === 'StatefulSet' ? 1 : scale * this.dice.magnitude(0.6, 1.5);
      const length = Math.min(Math.round(service.replicas * growth), podCount - taken);
      this.deploy(service, copy, this.nextNodes(length));
    }
  }

  private nextNodes(length: number): (Node | null)[] {
    return Array.from({ length }, (_, ordinal) => this.nodeAt(this.placedCount + ordinal));
  }

  private nodeAt(position: number): Node | null {
    return this.fixedNodes[position % this.fixedNodes.length] ?? null;
  }

  /** Adds a workload with a replica on each of the nodes, and returns the replicas. */
  deploy(application: Application, copy: number, nodes: readonly (Node | null)[]): Replica[] {
    const workload = new Workload(this.world, application, namespaceOf(application, copy), nodes.length);
    this.workloads.push(workload);
    this.namespaces.set(workload.namespace, workload.team);
    return nodes.map((node, ordinal) => {
      const replica = new Replica(this.replicas.length, workload, ordinal, node);
      this.replicas.push(replica);
      node?.replicas.push(replica);
      if (node?.scaling) {
        workload.varyingReplicas.push(replica);
        if (workload.quirk === 'autoscaled') workload.autoscaledCount++;
      } else if (node && node.pool !== 'virtual' && !node.gpus) this.placedCount++;
      return replica;
    });
  }
}
