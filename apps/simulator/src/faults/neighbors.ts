// Another workload grows on the subject's node, until the node is full or while it still has room.
import { sumBy } from 'es-toolkit';
import { ordinaryLoad } from '../model/counters.js';
import type { Node } from '../model/node.js';
import type { Replica } from '../model/pod.js';
import { strengthOf, type Episode, type Shortage } from '../model/script.js';
import { MIB, SECOND } from '../model/units.js';
import { episodeIn, mayFailProbes, scriptOf, type Scene, type Symptom } from './scene.js';

/** About what the kubelet and the operating system use. */
const SYSTEM_CORES = 0.15;
const AVERAGED_OVER = 20 * SECOND;

function ordinaryCores({ replicas }: Node, time: number): number {
  const coresOf = (replica: Replica) =>
    sumBy(
      replica.workload.containers,
      ({ meanCores, position }) =>
        (meanCores *
          ordinaryLoad(replica, position, time - AVERAGED_OVER / 2, time + AVERAGED_OVER / 2) *
          SECOND) /
        AVERAGED_OVER,
    );
  const running = replicas.filter((replica) => !replica.workload.runsToCompletion);
  return SYSTEM_CORES + sumBy(running, coresOf);
}

/** About the working set of the node's pods. */
function ordinaryBytes({ replicas }: Node): number {
  const running = replicas.filter((replica) => !replica.workload.runsToCompletion);
  return sumBy(running, ({ workload }) => sumBy(workload.containers, ({ baseBytes }) => baseBytes));
}

/** Makes the neighbor take the resource until the node uses `fullness` of it. A disk is full at 300 MiB/s. */
function grow(scene: Scene, resource: Shortage, episode: Episode, fullness: number, slowdown = 0): void {
  if (!scene.neighbor) return;
  const { replica, node } = scene.neighbor;
  const script = scriptOf(scene, replica);
  const { cores, allocatableBytes } = node.machine;
  if (resource === 'cpu')
    script.add('cores', episode, (time) =>
      Math.max(0, fullness * cores - (1 - slowdown) * ordinaryCores(node, time)),
    );
  else if (resource === 'memory')
    script.add('bytes', episode, Math.max(0, fullness * allocatableBytes - ordinaryBytes(node)));
  else script.add(scene.dice.chance(0.7) ? 'writes' : 'reads', episode, fullness * 300 * MIB);
}

export function noisyNeighbor(scene: Scene): Symptom {
  const { dice, replicas, neighbor } = scene;
  if (!neighbor) throw new Error('A noisy neighbor needs a neighbor.');
  const { node } = neighbor;
  // Without PSI, nothing would show that a disk is busy.
  const resource = dice.pick<Shortage>(['cpu', 'cpu', 'cpu', 'memory', node.hasPressure ? 'io' : 'cpu']);
  const drawn = episodeIn(dice, scene);
  const episode = { ...drawn, unrest: resource === 'memory' ? 0.02 : Math.min(0.25, drawn.unrest ?? 0) };
  const slowdown = dice.between(0.05, 0.4);
  const stall = resource === 'memory' ? dice.between(0.08, 0.4) : dice.between(0.15, 0.65);
  grow(
    scene,
    resource,
    episode,
    resource === 'io' ? dice.between(0.4, 1) : dice.between(0.92, 0.985),
    slowdown,
  );

  // The others suffer only once the node is nearly full.
  const harm = (size: number) => (time: number) => size * Math.max(0, 2.5 * strengthOf(episode, time) - 1.5);
  const span = { start: scene.start, end: scene.end };
  scriptOf(scene, node).add(`${resource}Stall`, span, harm(stall));
  for (const replica of node.replicas) {
    const script = scriptOf(scene, replica);
    const exposure = replica.workload.containers[0]?.activity === 'idle' ? 0.1 : dice.between(0.5, 1);
    script.add(`${resource}Stall`, span, harm(stall * exposure));
    if (replica === neighbor.replica) continue;
    script.add('traffic', span, harm(-slowdown));
    if (resource === 'memory') script.add('reads', span, harm(exposure * dice.magnitude(0.3, 4) * MIB));
  }

  const victims = replicas.slice(0, 1);
  const felt = { start: scene.start + 0.7 * (episode.rampMs ?? 0), end: scene.end };
  for (const victim of victims) mayFailProbes(scene, victim, felt, 0.25);
  return { ...felt, replicas: victims };
}

/** The neighbor grows about when the scene happens, but leaves room on the node. */
export function harmlessNeighbor(scene: Scene): void {
  const { dice } = scene;
  const resource = dice.pick<Shortage>(['cpu', 'cpu', 'memory', 'io']);
  grow(
    scene,
    resource,
    episodeIn(dice, scene),
    resource === 'io' ? dice.between(0.03, 0.12) : dice.between(0.45, 0.68),
  );
}
