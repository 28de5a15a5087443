import { bind, hasRoom, ruleCheck, takesPods, unbind } from '../model/scheduler.js';
import type { Demand, ModelNode, ModelPod, PoolModel } from '../model/types.js';
import type { Move } from '../placement.js';

/** What a change to the model costs, in units of trying one node. */
const CHANGE_WORK = 20;

type Change = { pod: ModelPod; from: ModelNode | null } | { removed: ModelNode };

/** Changes a model in a way that can be undone, filling the nodes in a given order. */
export class Trial {
  /** Roughly how many nodes it has tried. The search is bounded by this and not by time, so that replicas agree. */
  work = 0;
  private readonly changes: Change[] = [];
  /** For each demand, the position in `targets` before which no node has room for it. */
  private readonly firstWithRoom = new Map<Demand, number>();

  constructor(
    readonly model: PoolModel,
    readonly targets: readonly ModelNode[],
  ) {}

  /** Returns a point to which `undoTo` can go back. */
  mark(): number {
    return this.changes.length;
  }

  undoTo(mark: number): void {
    for (const change of this.changes.splice(mark).reverse()) {
      if ('removed' in change) {
        this.setRemoved(change.removed, false);
      } else {
        unbind(change.pod);
        if (change.from) bind(change.pod, change.from);
      }
    }
  }

  evict(pod: ModelPod): void {
    this.work += CHANGE_WORK;
    this.changes.push({ pod, from: pod.node });
    unbind(pod);
  }

  place(pod: ModelPod, node: ModelNode): Move {
    this.evict(pod);
    bind(pod, node);
    return { pod: pod.entry.path, to: node.facts.name };
  }

  /** Puts the pod on the first other node that would take it. If there is none, it changes nothing and returns null. */
  move(pod: ModelPod): Move | null {
    const [mark, origin] = [this.mark(), pod.node];
    this.evict(pod);
    const target = this.findNode(pod, (node) => node !== origin);
    if (target) return this.place(pod, target);
    this.undoTo(mark);
    return null;
  }

  /** Removes the node, and leaves its pods without one. */
  remove(node: ModelNode): void {
    for (const pod of [...node.pods]) this.evict(pod);
    this.changes.push({ removed: node });
    this.setRemoved(node, true);
  }

  /** Spares later searches the nodes that are too full for the pod. No node may gain room after this. */
  skipFullNodes(pod: ModelPod): void {
    let position = this.firstWithRoom.get(pod.demand) ?? 0;
    for (let node; (node = this.targets[position]) && (node.removed || !hasRoom(node, pod)); position++)
      this.work++;
    this.firstWithRoom.set(pod.demand, position);
  }

  /** Returns the first node that would take the pod, or the last if `fromEnd` is set. The pod must have no node. */
  findNode(pod: ModelPod, accepts: (node: ModelNode) => boolean, fromEnd = false): ModelNode | null {
    const { targets } = this;
    const brokenRule = ruleCheck(pod);
    const start = this.firstWithRoom.get(pod.demand) ?? 0;
    for (let tried = 0; tried < targets.length - start; tried++) {
      const node = targets[fromEnd ? targets.length - 1 - tried : start + tried];
      this.work++;
      if (node && takesPods(node) && hasRoom(node, pod) && brokenRule(node) === null && accepts(node))
        return node;
    }
    return null;
  }

  private setRemoved(node: ModelNode, removed: boolean): void {
    node.removed = removed;
    for (const domains of this.model.domains) domains.countNode(node, removed ? -1 : 1);
  }
}

const byName = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

/** The name breaks ties, so that the order in which the pods were listed makes no difference. */
export const largestFirst = (a: ModelPod, b: ModelPod): number =>
  b.size - a.size || byName(a.entry.path, b.entry.path);
