import type { Node } from '../model/node.js';
import type { Replica } from '../model/pod.js';
import type { Dice } from '../model/random.js';
import type { ScriptWindow, Span } from '../model/script-window.js';
import { Script, type Episode } from '../model/script.js';
import { inSeconds, MINUTE } from '../model/units.js';
import type { Workload } from '../model/workload.js';

/** A workload of its own for one fault or calm range, and the span in which that happens. */
export interface Scene extends Span {
  dice: Dice;
  window: ScriptWindow;
  workload: Workload;
  /** The replicas that harmless scaling leaves alone. */
  replicas: Replica[];
  /** The replicas that harmless scaling adds or removes. */
  spares: Replica[];
  /** The replica of another workload that shares the node of the first replica, and grows. */
  neighbor: { replica: Replica; node: Node } | undefined;
  /** When the workload is rolled out. */
  rollouts: number[];
}

/** What a person would notice: when, in which replicas, and in which of their containers. */
export interface Symptom extends Span {
  replicas: Replica[];
  position?: number;
}

export const minutes = (dice: Dice, low: number, high: number): number =>
  inSeconds(dice.between(low, high) * MINUTE);

export const scriptOf = ({ window }: Scene, owner: Replica | Node): Script =>
  (owner.script ??= new Script(window));

/** An episode that begins at once or gradually, and is steady or unsteady. */
export function episodeIn(dice: Dice, { start, end }: Span): Episode {
  const rampMs = dice.chance(0.6) ? minutes(dice, 0, 1) : (end - start) * dice.between(0.25, 0.7);
  return { start, end, rampMs, unrest: dice.chance(0.3) ? dice.between(0.4, 0.8) : dice.between(0, 0.2) };
}

/** Sometimes makes a struggling replica fail its readiness probe a few times, late in the span. */
export function mayFailProbes(
  scene: Scene,
  replica: Replica,
  { start, end }: Span,
  probability: number,
): void {
  const { dice } = scene;
  if (!dice.chance(probability)) return;
  for (let at = inSeconds((start + end) / 2); at + 2 * MINUTE < end; at += minutes(dice, 3, 12))
    scriptOf(scene, replica).failures.push({ kind: 'Unready', start: at, end: at + minutes(dice, 0.3, 1.5) });
}
