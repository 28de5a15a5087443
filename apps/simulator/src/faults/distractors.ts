// Changes that happen near a fault or in a calm range, and do no harm.
import { inSeconds, MINUTE } from '../model/units.js';
import { minutes, scriptOf, type Scene } from './scene.js';

/** In a calm range, it may be any time. Near a fault, it is well before the onset, or an attempt at a cure. */
function timeNear({ dice, start, end }: Scene, isCalm: boolean, mayFollow: boolean): number {
  if (isCalm) return inSeconds(dice.between(start - 15 * MINUTE, end - 3 * MINUTE));
  if (mayFollow && dice.chance(0.3)) return inSeconds(start + (end - start) * dice.between(0.6, 0.9));
  return start - minutes(dice, 10, 45);
}

/** Each new pod uses more CPU while it starts. */
export function harmlessRollout(scene: Scene, isCalm: boolean): void {
  const { dice, replicas } = scene;
  // A new pod would end a leak or a crash loop.
  const mayFollow = replicas.every(({ script }) => !script?.failures.length);
  const at = timeNear(scene, isCalm, mayFollow);
  scene.rollouts.push(at);
  const [warmUpMs, cost] = [minutes(dice, 0.3, 1.5), dice.between(0, 1)];
  for (const replica of replicas) {
    const start = at + replica.rolloutDelay;
    scriptOf(scene, replica).add('cpu', { start, end: start + warmUpMs }, cost);
  }
}

/** An HPA follows the traffic, so each pod's load stays about the same. Or someone adds replicas, and it falls. */
export function harmlessScaling(scene: Scene, isCalm: boolean): void {
  const { dice, workload, replicas, spares } = scene;
  const start = timeNear(scene, isCalm, true);
  const span = { start, end: Math.max(scene.end + 30 * MINUTE, start + minutes(dice, 60, 120)) };
  const byHpa = dice.chance(0.75);
  const adds = !byHpa || dice.chance(0.5);
  if (byHpa) workload.autoscaledCount = spares.length;
  const change = byHpa ? dice.between(0, 0.15) * (adds ? -1 : 1) : -spares.length / workload.replicas;
  for (const spare of spares) scriptOf(scene, spare).scaling = { ...span, adds };
  for (const replica of [...replicas, ...spares]) scriptOf(scene, replica).add('traffic', span, change);
}
