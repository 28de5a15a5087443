// Nodes are removed one at a time, and each pod is placed only where the scheduler's filters would let it go at that
// moment. The result can therefore be carried out. It may miss a better one, because the best is too costly to find.
import type { TimeSlice } from '#platform/common';
import { APPLY_RBAC_MANIFEST } from '#platform/kubernetes';
import type { SchedulingFacts } from './facts/scheduling-facts.js';
import { buildModel } from './model/build-model.js';
import type { ClusterPods } from './model/cluster-pods.js';
import { shortSlice } from './model/short-slice.js';
import type { ModelNode, ModelPod } from './model/types.js';
import type { Move, Placement, Removal, ReplacementRequests } from './placement.js';
import { drain } from './search/drain.js';
import { isWaiting, makeFirstMoves, placePostponed, waitingPods } from './search/first-moves.js';
import { nodeOrders, profileNodes, upperBound } from './search/node-orders.js';
import { summarize, type Obstacle } from './search/obstacles.js';
import { Trial } from './search/trial.js';

/** Further orders are tried while the work is below this, in the units of `Trial.work`. A large pool gets only one. */
const MAX_WORK = 1_000_000;
const MAX_ORDERS = 100;
/** A node that could not go is tried again after others have gone, since that changes the topology domains. */
const MAX_PASSES = 3;

interface Outcome {
  /** An obstacle here keeps every node. */
  firstMoves: Move[] | Obstacle;
  removals: Removal[];
  obstacles: Map<ModelNode, Obstacle>;
}

const scoreOf = ({ firstMoves, removals }: Outcome): number =>
  Array.isArray(firstMoves) ? removals.length : -1;

async function removeInOrder(
  trial: Trial,
  order: readonly ModelNode[],
  postponed: readonly ModelPod[],
  slice: TimeSlice,
) {
  const removals: Removal[] = [];
  const obstacles = new Map<ModelNode, Obstacle>();
  let untried = order;
  for (let pass = 0; pass < MAX_PASSES && untried.length > 0; pass++) {
    let last = -1;
    await slice.forEach(untried, (node) => {
      const result = drain(trial, node);
      if (Array.isArray(result)) {
        removals.push({ node: node.facts.name, moves: result, laterMoves: placePostponed(trial, postponed) });
        obstacles.delete(node);
        last = order.indexOf(node);
      } else obstacles.set(node, result);
    });
    untried = order.filter((node, position) => position < last && !node.removed);
  }
  return { removals, obstacles };
}

async function tryOrder(
  trial: Trial,
  order: readonly ModelNode[],
  waiting: readonly ModelPod[],
  slice: TimeSlice,
): Promise<Outcome> {
  const { moves, postponed, obstacle } = await makeFirstMoves(trial, waiting, slice);
  const blocked = obstacle && {
    firstMoves: obstacle,
    removals: [],
    obstacles: new Map<ModelNode, Obstacle>(),
  };
  if (blocked && postponed.length === 0) return blocked;
  const firstMoves = [...moves, ...placePostponed(trial, postponed)];
  const removed = await removeInOrder(trial, order, postponed, slice);
  return blocked && postponed.some(isWaiting) ? blocked : { firstMoves, ...removed };
}

/** Names the kinds that could not be read and that may have changed the result. */
function permissionNote({ pods, volumeNames, volumes, attachLimits }: SchedulingFacts): string {
  if ((volumeNames && volumes && attachLimits) || pods.every(({ claims }) => claims.length === 0)) return '';
  return ` kubetide may not list PVCs, PersistentVolumes or CSINodes, so pods with volumes stay. ${APPLY_RBAC_MANIFEST}`;
}

function toPlacement({ firstMoves, removals, obstacles }: Outcome, nodes: readonly ModelNode[]): Placement {
  if (!Array.isArray(firstMoves)) {
    const reason = firstMoves.sentence;
    return {
      firstMoves: [],
      removals,
      kept: nodes.map(({ facts }) => ({ node: facts.name, reason })),
      reason,
    };
  }
  const kept = nodes.flatMap((node) => {
    const obstacle = obstacles.get(node);
    return obstacle ? { ...obstacle, node: node.facts.name } : [];
  });
  return {
    firstMoves,
    removals,
    kept: kept.map(({ node, sentence }) => ({ node, reason: sentence })),
    reason: summarize(kept),
  };
}

/** Finds as many of the named nodes as it can whose pods would fit on the rest of them. */
export async function placePool(
  cluster: ClusterPods,
  poolNodes: readonly string[],
  requests?: ReplacementRequests,
): Promise<Placement> {
  const model = await buildModel(cluster, poolNodes, requests);
  const slice = shortSlice();
  const waiting = await waitingPods(model, slice);
  const profiles = await profileNodes(model, slice);
  const bound = upperBound(model, profiles);
  const orders = nodeOrders(model, profiles);

  let best: Outcome | undefined;
  for (let tried = 1, work = 0; ; tried++) {
    const { toRemove, toFill } = orders.next().value;
    const trial = new Trial(model, toFill);
    const outcome = await tryOrder(trial, toRemove, waiting, slice);
    if (!best || scoreOf(outcome) > scoreOf(best)) best = outcome;
    work += trial.work;
    if (scoreOf(best) >= bound || work >= MAX_WORK || tried >= MAX_ORDERS) break;
    trial.undoTo(0);
  }
  const placement = toPlacement(best, model.nodes);
  return { ...placement, reason: placement.reason + permissionNote(cluster.facts) };
}
