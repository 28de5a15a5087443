import { DAEMONS, REPORT_JOB, SERVICES, STUCK_TRAINER, type Application } from './applications.js';
import { Node } from './node.js';
import { Dice } from './random.js';
import { Replica } from './replica.js';
import { Workload } from './workload.js';
import type { World } from './world.js';

const MARKETS = ['uk', 'de', 'fr', 'us', 'ca', 'jp', 'au', 'br', 'in', 'es', 'it', 'nl'];

/** A cluster too big for one copy of the shop runs another for each market. */
function namespaceOf({ namespace }: Application, copy: number): string {
  if (copy === 0) return namespace;
  const lap = Math.ceil(copy / MARKETS.length);
  return [namespace, MARKETS[(copy - 1) % MARKETS.length], ...(lap > 1 ? [lap] : [])].join('-');
}

/** Which workloads a cluster has, and where their replicas are. None of this changes with time. */
export class Topology {
  readonly nodes: Node[];
  readonly workloads: Workload[] = [];
  readonly replicas: Replica[] = [];
  /** The team that owns each. */
  readonly namespaces = new Map([
    ['default', 'platform'],
    ['kube-system', 'platform'],
  ]);
  private readonly dice: Dice;

  constructor(
    readonly world: World,
    clusterName: string,
    nodeCount: number,
    podsPerNode: number,
  ) {
    this.dice = new Dice(world.seed);
    this.nodes = Array.from({ length: nodeCount }, (_, index) => new Node(world, clusterName, index));
    const daemons = DAEMONS.slice(0, Math.floor(podsPerNode / 4));
    for (const daemon of daemons) this.deploy(daemon, 0, this.nodes);

    const places = nodeCount * podsPerNode;
    let copies = 0;
    while (this.replicas.length < places) this.deployShop(copies++, places);

    if (!world.eventful) return;
    for (let copy = 0; copy < copies; copy++) {
      this.deploy(REPORT_JOB, copy, [this.nodeAt(Math.floor(this.dice.between(0, nodeCount)))]);
    }
    this.deploy(STUCK_TRAINER, 0, [null]);
  }

  private deployShop(copy: number, places: number): void {
    // Bigger clusters have both more workloads and bigger ones.
    const scale = Math.max(1, (this.nodes.length / 6) ** 0.4);
    for (const service of SERVICES) {
      const taken = this.replicas.length;
      if (taken === places) return;
      if (copy > 0 && service.namespace === 'kube-system') continue;
      const growth = service.kind === 'StatefulSet' ? 1 : scale * this.dice.magnitude(0.6, 1.5);
      const length = Math.min(Math.round(service.replicas * growth), places - taken);
      const nodes = Array.from({ length }, (_, ordinal) => this.nodeAt(taken + ordinal));
      this.deploy(service, copy, nodes);
    }
  }

  private nodeAt(place: number): Node | null {
    return this.nodes[place % this.nodes.length] ?? null;
  }

  private deploy(application: Application, copy: number, nodes: readonly (Node | null)[]): void {
    const workload = new Workload(this.world, application, namespaceOf(application, copy), nodes.length);
    this.workloads.push(workload);
    this.namespaces.set(workload.namespace, workload.team);
    for (const [ordinal, node] of nodes.entries()) {
      const replica = new Replica(this.replicas.length, workload, ordinal, node);
      this.replicas.push(replica);
      node?.replicas.push(replica);
    }
  }
}
