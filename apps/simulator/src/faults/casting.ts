// Adds the workloads that faults happen to.
import { deployment, statefulSet, TEAMS, type Application } from '../model/applications.js';
import type { Node } from '../model/node.js';
import type { Dice } from '../model/random.js';
import type { ScriptWindow, Span } from '../model/script-window.js';
import type { Topology } from '../model/topology.js';
import { HOUR, MINUTE } from '../model/units.js';
import type { FaultKind } from './fault.js';
import type { Scene } from './scene.js';

const SUBJECTS = [
  'price',
  'coupon',
  'wishlist',
  'stock',
  'parcel',
  'refund',
  'loyalty',
  'address',
  'voucher',
  'rating',
  'gift',
];
const ROLES = ['api', 'worker', 'sync', 'engine', 'feed', 'lookup', 'service'];
const NAMESPACES = Object.keys(TEAMS).filter((name) => name !== 'billing' && name !== 'research');
/** How long before and after a scene its nodes must be free of noisy neighbors. */
const CLEAR = { before: HOUR, after: 30 * MINUTE };

/** A scene before it has a workload. `kind` is null for a calm one. */
export interface Outline extends Span {
  kind: FaultKind | null;
  dice: Dice;
  distractors: { rollout: boolean; scaling: boolean; neighbor: boolean };
}

const overlaps = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;

/** Places each scene's workloads on nodes where no other scene's neighbor can disturb them. */
export class Casting {
  /** When a neighbor grows on each node, and whether it fills the node. */
  private readonly bookings: (Span & { node: Node; by: Outline })[] = [];
  private deployed = 0;

  constructor(
    private readonly topology: Topology,
    private readonly window: ScriptWindow,
  ) {}

  /** Whether the node is up and has no noisy neighbor around the span. */
  isClear(node: Node, { start, end }: Span): boolean {
    const around = { start: start - CLEAR.before, end: end + CLEAR.after };
    const outage = node.lastOutage(around.end);
    if (outage && overlaps(outage, around)) return false;
    return !this.bookings.some(
      (booking) => booking.node === node && booking.by.kind === 'NOISY_NEIGHBOR' && overlaps(booking, around),
    );
  }

  /** Reserves a node for the outline's neighbor, if one is free. Noisy neighbors must be booked before all else. */
  book(outline: Outline): void {
    const free = this.topology.fixedNodes.filter(
      (node) =>
        this.isClear(node, outline) &&
        !this.bookings.some((booking) => booking.node === node && overlaps(booking, outline)),
    );
    const { start, end, dice } = outline;
    if (free.length > 0) this.bookings.push({ start, end, node: dice.pick(free), by: outline });
  }

  /** Deploys the outline's workloads. Returns null if the cluster has no node for them. */
  cast(outline: Outline): Scene | null {
    const { kind, dice, start, end, distractors } = outline;
    const booked = this.bookings.find(({ by }) => by === outline)?.node;
    const clear = this.topology.fixedNodes.filter((node) => this.isClear(node, outline));
    if (clear.length === 0 || (kind === 'NOISY_NEIGHBOR' && !booked)) return null;

    const application = this.applicationFor(outline);
    const spareCount = distractors.scaling ? dice.count(1, 2) : 0;
    const nodes = Array.from({ length: application.replicas + spareCount }, (_, ordinal) =>
      ordinal === 0 && booked ? booked : dice.pick(clear),
    );
    const replicas = this.topology.deploy(application, 0, nodes);
    const workload = replicas[0]?.workload;
    if (!workload) return null;
    const spares = replicas.splice(application.replicas);
    const neighbor = booked && this.deployNeighbor(dice, booked);
    return { start, end, dice, window: this.window, workload, replicas, spares, neighbor, rollouts: [] };
  }

  private deployNeighbor(dice: Dice, node: Node): Scene['neighbor'] {
    const activity = dice.pick(['busy', 'quiet'] as const);
    const application = deployment(this.nextPath(dice), activity, 1, dice.magnitude(100, 900));
    const [replica] = this.topology.deploy({ ...application, hasLimits: false }, 0, [node]);
    return replica && { replica, node };
  }

  private applicationFor({ kind, dice, distractors }: Outline): Application {
    const memoryMib = dice.magnitude(120, 1500);
    if (kind === 'FULL_DISK' || (kind === null && !distractors.scaling && dice.chance(0.15)))
      return statefulSet(
        `${this.nextPath(dice)}-db`,
        dice.pick(['busy', 'quiet']),
        dice.count(1, 3),
        memoryMib,
      );
    // A fault in the CPU of a container that uses a few millicores would bother nobody.
    const activity = (kind === null || kind === 'MEMORY_LEAK') && dice.chance(0.4) ? 'quiet' : 'busy';
    const replicas = kind === 'SCALE_DOWN' ? dice.count(2, 6) : dice.count(1, 4);
    const application = deployment(this.nextPath(dice), activity, replicas, memoryMib);
    return kind === 'THROTTLING' || kind === 'MEMORY_LEAK'
      ? { ...application, hasLimits: true }
      : application;
  }

  /** A namespace and a name that no other workload has, and that tells nothing of the fault. */
  private nextPath(dice: Dice): string {
    const serial = this.deployed++;
    const lap = Math.floor(serial / (SUBJECTS.length * ROLES.length));
    const name = [
      SUBJECTS[serial % SUBJECTS.length],
      ROLES[serial % ROLES.length],
      ...(lap > 0 ? [lap + 1] : []),
    ];
    return `${dice.pick(NAMESPACES)}/${name.join('-')}`;
  }
}
