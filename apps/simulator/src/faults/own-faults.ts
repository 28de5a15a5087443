// The faults whose cause is in the subject's own workload.
import { ordinaryLoad } from '../model/counters.js';
import type { Replica } from '../model/pod.js';
import type { Span } from '../model/script-window.js';
import { SHORTEST_BACKOFF, type Failure } from '../model/script.js';
import { inSeconds, MIB, MINUTE, SECOND } from '../model/units.js';
import { fullnessOfPvc } from '../model/usage.js';
import { episodeIn, mayFailProbes, minutes, scriptOf, type Scene, type Symptom } from './scene.js';

const LONGEST_BACKOFF = 5 * MINUTE;
/** How long the kubelet takes to restart a container that it does not back off from. */
const RESTART_TIME = 3 * SECOND;

/** Makes a container so bursty that at `factor` times its ordinary load, its demand is `overload` times its ceiling. */
function setCeiling(
  scene: Scene,
  replica: Replica,
  position: number,
  factor: number,
  overload: number,
): void {
  const { start, end, workload } = scene;
  const load = (ordinaryLoad(replica, position, start, end) * SECOND) / (end - start) / replica.share;
  const cores = (workload.containers[position]?.meanCores ?? 0) * load;
  scriptOf(scene, replica).ceilingCores[position] = (cores * factor) / overload;
}

/** The main container dies again and again, and the kubelet waits twice as long each time. */
function crashLoop(
  scene: Scene,
  replica: Replica,
  { start, end }: Span,
  kind: Failure['kind'],
  lifeMs: number,
): void {
  let backoff = RESTART_TIME;
  for (let at = inSeconds(start + lifeMs); at < end;) {
    const restartAt = Math.min(end, at + backoff);
    scriptOf(scene, replica).failures.push({ kind, start: at, end: restartAt });
    at = restartAt + inSeconds(lifeMs * scene.dice.between(0.7, 1.4));
    backoff = Math.min(LONGEST_BACKOFF, Math.max(SHORTEST_BACKOFF, 2 * backoff));
  }
}

/** More traffic, or costlier requests, take a container to its CPU limit. */
export function throttling(scene: Scene): Symptom {
  const { dice, workload } = scene;
  const replicas = dice.chance(0.3) ? scene.replicas.slice(0, 1) : scene.replicas;
  const position = workload.containers.length > 1 && dice.chance(0.15) ? 1 : 0;
  const episode = episodeIn(dice, scene);
  const [factor, overload] = [dice.magnitude(1.6, 7), dice.magnitude(0.8, 2.2)];
  const byTraffic = dice.chance(0.5);
  for (const replica of replicas) {
    if (byTraffic) scriptOf(scene, replica).add('traffic', episode, factor - 1);
    else scriptOf(scene, replica).add('cpu', episode, factor - 1, position);
    setCeiling(scene, replica, position, factor, overload);
    if (position === 0) mayFailProbes(scene, replica, scene, overload > 1.4 ? 0.4 : 0);
  }
  return { start: scene.start + 0.4 * (episode.rampMs ?? 0), end: scene.end, replicas, position };
}

/** Memory grows until the container is OOM-killed, up to three times. Garbage collection may cost CPU near the end. */
export function memoryLeak(scene: Scene): Symptom {
  const { dice } = scene;
  const replicas = dice.chance(0.4) ? scene.replicas.slice(0, 1) : scene.replicas;
  const kills = dice.pick([1, 1, 1, 2, 3]);
  const collectionCost = dice.chance(0.4) ? dice.between(0.3, 1.5) : 0;
  const lifeMs = (scene.end - scene.start) / kills - MINUTE;
  for (const [index, replica] of replicas.entries()) {
    const script = scriptOf(scene, replica);
    for (let kill = 0, start = scene.start; kill < kills; kill++) {
      const rampMs = inSeconds(lifeMs * (index === 0 ? 1 : dice.between(0.75, 1)));
      const end = start + rampMs;
      script.add('leak', { start, end, rampMs }, 1);
      script.add('cpu', { start: end - rampMs / 4, end, rampMs: rampMs / 4 }, collectionCost);
      start = end + RESTART_TIME;
      script.failures.push({ kind: 'OOMKilled', start: end, end: start });
    }
  }
  return { start: scene.start + lifeMs * dice.between(0.2, 0.7), end: scene.end, replicas };
}

/** A new revision uses more of something, crashes or hangs, until the next rollout replaces it. */
export function badRollout(scene: Scene): Symptom {
  const { dice, replicas } = scene;
  scene.rollouts.push(scene.start, scene.end);
  const flaw = dice.pick(['cpu', 'cpu', 'throttled', 'memory', 'memory', 'writes', 'Error', 'Hung'] as const);
  // Some flaws show only once caches are warm or a certain request arrives.
  const delay = dice.chance(0.7) ? 0 : minutes(dice, 1, 5);
  const episode = episodeIn(dice, { start: scene.start + delay, end: scene.end });
  const size = dice.between(0, 1);
  for (const replica of replicas) {
    const { rolloutDelay } = replica;
    const own = { ...episode, start: episode.start + rolloutDelay, end: episode.end + rolloutDelay };
    const script = scriptOf(scene, replica);
    if (flaw === 'Error') crashLoop(scene, replica, own, flaw, (0.3 + 3 * size) * MINUTE);
    else if (flaw === 'Hung') crashLoop(scene, replica, own, flaw, (1.5 + 3 * size) * MINUTE);
    else if (flaw === 'memory') script.add('memory', { ...own, unrest: 0.05 }, 0.4 + size);
    else if (flaw === 'writes') script.add('writes', own, 2 * 20 ** size * MIB);
    else script.add('cpu', own, 1.8 * 2.5 ** size - 1);
    if (flaw === 'throttled') setCeiling(scene, replica, 0, 1.8 * 2.5 ** size, 1.2);
  }
  return { start: episode.start, end: scene.end, replicas };
}

/** Someone removes at least two replicas in five, and those that remain get their traffic. */
export function scaleDown(scene: Scene): Symptom {
  const { dice, start, end } = scene;
  const kept = dice.count(1, Math.floor(0.6 * scene.replicas.length));
  const factor = scene.replicas.length / kept;
  const overload = dice.chance(0.5) ? dice.between(0.7, 1.5) : 0;
  const replicas = scene.replicas.slice(0, kept);
  for (const replica of scene.replicas.slice(kept))
    scriptOf(scene, replica).scaling = { start, end, adds: false };
  for (const replica of replicas) {
    scriptOf(scene, replica).add('traffic', { start, end, rampMs: minutes(dice, 0, 2) }, factor - 1);
    if (overload > 0) setCeiling(scene, replica, 0, factor, overload);
    mayFailProbes(scene, replica, scene, overload > 1.2 ? 0.4 : 0);
  }
  return { start, end, replicas };
}

/** A PVC fills up. Then writes fail, so its container serves little or crashes, until someone makes room. */
export function fullDisk(scene: Scene): Symptom {
  const { dice, start, end, workload } = scene;
  const replicas = dice.chance(0.7) ? scene.replicas.slice(0, 1) : scene.replicas;
  const rampMs = inSeconds((end - start) * dice.between(0.3, 0.8));
  const full = { start: start + rampMs, end };
  // A filesystem that reserves blocks for root refuses writes a little before it is full.
  const fullness = dice.chance(0.6) ? 0.9995 : dice.between(0.95, 0.99);
  const crashes = dice.chance(0.3);
  for (const replica of replicas) {
    const free = 1 - fullnessOfPvc(replica, start);
    const filled = free - (1 - fullness);
    const script = scriptOf(scene, replica);
    script.add('fill', { start, end, rampMs }, filled / free);
    script.add('writes', { start, end: full.start }, ((workload.claimBytes ?? 0) * filled * SECOND) / rampMs);
    script.add('traffic', full, -dice.between(0.3, 0.9));
    if (crashes) crashLoop(scene, replica, full, 'Error', 0.5 * MINUTE);
    else mayFailProbes(scene, replica, full, 0.3);
  }
  return { start: full.start - rampMs * dice.between(0, 0.4), end, replicas };
}
