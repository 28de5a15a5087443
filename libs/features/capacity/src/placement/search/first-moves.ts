// Some pods need room before any node can go.
import type { TimeSlice } from '#platform/common';
import { bind, lackingResource, reserve, ruleCheck, takesPods, unbind } from '../model/scheduler.js';
import type { ModelNode, ModelPod, PoolModel } from '../model/types.js';
import type { Move } from '../placement.js';
import { fitsNowhere, type Obstacle } from './obstacles.js';
import { largestFirst, type Trial } from './trial.js';

/** Each of these is tried again after every removal, so there must be few. */
const MAX_POSTPONED = 10;

interface FirstMoves {
  moves: Move[];
  /** The waiting pods that fit nowhere yet, but may once other pods have moved or a topology domain is gone. */
  postponed: ModelPod[];
  /** What keeps every node, unless there are postponed pods and all of them find a node. */
  obstacle: Obstacle | null;
}

export const isWaiting = ({ node }: ModelPod): boolean => !node?.facts.ready;

const isMovable = ({ belongsToNode, staysBecause }: ModelPod): boolean => !belongsToNode && !staysBecause;

/**
 * Returns the pods that are Pending, or on a node that is not Ready, and that lack nothing in this pool but room. A pod
 * that could never run here must not keep its nodes.
 */
export async function waitingPods({ nodes, pending }: PoolModel, slice: TimeSlice): Promise<ModelPod[]> {
  const stranded = nodes.flatMap(({ facts, pods }) => (facts.ready ? [] : [...pods].filter(isMovable)));
  if (pending.length + stranded.length === 0) return [];
  const emptied: { node: ModelNode; free: Float64Array }[] = [];
  await slice.forEach(nodes.filter(takesPods), (node) => {
    const free = node.allocatable.slice();
    for (const pod of node.pods) if (pod.belongsToNode) reserve(free, pod.demand, 1);
    emptied.push({ node, free });
  });
  const waiting: ModelPod[] = [];
  await slice.forEach([...pending, ...stranded], (pod) => {
    const origin = pod.node;
    unbind(pod);
    const brokenRule = ruleCheck(pod);
    if (emptied.some(({ node, free }) => lackingResource(free, pod.demand) < 0 && !brokenRule(node)))
      waiting.push(pod);
    if (origin) bind(pod, origin);
  });
  return waiting.sort(largestFirst);
}

/** Moves pods off a node until it has room for their new requests. Returns why it cannot, or null. */
function relieve(trial: Trial, node: ModelNode, moves: Move[]): Obstacle | null {
  const today = trial.model.freeToday.get(node);
  if (!today || !node.facts.ready) return null;
  for (const [resource, freeToday] of today.entries()) {
    const excess = () => Math.min(0, freeToday) - (node.free[resource] ?? 0);
    if (!(excess() > 0)) continue;
    const amountOf = ({ demand }: ModelPod) => demand.find((each) => each.resource === resource)?.amount ?? 0;
    const pods = [...node.pods].filter((pod) => isMovable(pod) && amountOf(pod) > 0).sort(largestFirst);
    for (const pod of pods) {
      if (excess() <= 0 || pod.satisfies.length > 0) continue;
      const move = trial.move(pod);
      if (move) moves.push(move);
    }
    if (excess() > 0 && pods.some((pod) => pod.node === node)) {
      const sentence = `At these requests, the pods of ${node.facts.name} would not fit on it or on the other nodes.`;
      return { cause: 'requests', sentence };
    }
  }
  return null;
}

/** Places those of the postponed pods that now fit somewhere. */
export function placePostponed(trial: Trial, postponed: readonly ModelPod[]): Move[] {
  return postponed.filter(isWaiting).flatMap((pod) => trial.move(pod) ?? []);
}

/** Finds room for the pods that have outgrown their nodes, and then for the waiting pods. */
export async function makeFirstMoves(
  trial: Trial,
  waiting: readonly ModelPod[],
  slice: TimeSlice,
): Promise<FirstMoves> {
  const moves: Move[] = [];
  for (const node of trial.model.nodes) {
    const obstacle = relieve(trial, node, moves);
    if (obstacle) return { moves, postponed: [], obstacle };
    if (slice.isUsedUp()) await slice.yield();
  }
  const postponed: ModelPod[] = [];
  let obstacle: Obstacle | null = null;
  for (const pod of waiting) {
    const move = trial.move(pod);
    if (move) {
      moves.push(move);
    } else {
      const state = pod.node ? 'is on a node that is not Ready' : 'is Pending';
      const mark = trial.mark();
      trial.evict(pod);
      obstacle = fitsNowhere(trial, pod, `Pod ${pod.entry.path} ${state}, and fits on no node`);
      trial.undoTo(mark);
      const dependsOnOthers = pod.affinity.length + pod.avoids.length + pod.spread.length > 0;
      if (!dependsOnOthers || postponed.push(pod) > MAX_POSTPONED) return { moves, postponed: [], obstacle };
    }
    if (slice.isUsedUp()) await slice.yield();
  }
  return { moves, postponed, obstacle };
}
