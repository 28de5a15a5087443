import type { AffinityRule, ModelNode, ModelPod } from '../model/types.js';
import type { Move } from '../placement.js';
import { fitsNowhere, podStays, type Obstacle } from './obstacles.js';
import { largestFirst, type Trial } from './trial.js';

/** Returns what keeps a node whatever room the others have, or null. */
export function fixedObstacle({ facts, localClaim, pods }: ModelNode): Obstacle | null {
  if (facts.staysBecause) return { cause: facts.staysBecause, sentence: `It ${facts.staysBecause}.` };
  if (localClaim) return { cause: 'local volume', sentence: `It has the local volume of PVC ${localClaim}.` };
  const [pod] = [...pods].filter(({ staysBecause }) => staysBecause).sort(largestFirst);
  return pod?.staysBecause ? podStays(pod, pod.staysBecause) : null;
}

/**
 * Places pods that have no node, in order, and returns the first that fits nowhere, or null. A pod that may be waiting for
 * another is tried again after the rest.
 */
function placeAll(
  trial: Trial,
  pods: readonly ModelPod[],
  moves: Move[],
  findNode: (pod: ModelPod) => ModelNode | null,
): ModelPod | null {
  const postponed: ModelPod[] = [];
  for (const pod of pods) {
    const node = findNode(pod);
    if (node) moves.push(trial.place(pod, node));
    else if (pod.affinity.length + pod.spread.length > 0) postponed.push(pod);
    else return pod;
  }
  return postponed.length === pods.length ? (pods[0] ?? null) : placeAll(trial, postponed, moves, findNode);
}

/** Removes the node and places its pods on the others. If that fails, it changes nothing and returns why. */
export function drain(trial: Trial, node: ModelNode): Move[] | Obstacle {
  const fixed = fixedObstacle(node);
  if (fixed) return fixed;
  const all = [...node.pods].sort(largestFirst);
  const pods = all.filter(({ belongsToNode }) => !belongsToNode);
  for (const pod of pods) trial.skipFullNodes(pod);

  // The scheduler would not notice, but a pod that stays must not lose the last pod that it has to be near.
  const isBroken = ({ holders, matches }: AffinityRule) => holders.near(node) > 0 && matches.near(node) === 0;
  const keepsAffinity = ({ satisfies }: ModelPod, target: ModelNode) =>
    satisfies.every(
      (rule) => !isBroken(rule) || rule.matches.domains.of(target) === rule.matches.domains.of(node),
    );

  const start = trial.mark();
  trial.remove(node);
  const removed = trial.mark();
  let moves: Move[] = [];
  const attempt = (order: readonly ModelPod[], fromEnd: boolean) =>
    placeAll(trial, order, moves, (pod) =>
      trial.findNode(pod, (target) => keepsAffinity(pod, target), fromEnd),
    );

  let failed = attempt(pods, false);
  if (failed && moves.length > 0) {
    // The earlier pods may have taken its place. The last targets are the emptiest, which suits pods that stay together.
    const first = failed;
    trial.undoTo(removed);
    moves = [];
    failed = attempt([first, ...pods.filter((pod) => pod !== first)], first.affinity.length > 0);
  }
  const needed = all.find(({ satisfies }) => satisfies.some(isBroken));
  const obstacle = failed
    ? fitsNowhere(trial, failed, `Pod ${failed.entry.path} would fit on no other node`)
    : needed && podStays(needed, "is needed nearby by another pod's affinity");
  if (obstacle) trial.undoTo(start);
  return obstacle ?? moves;
}
