// The questions that a person would ask about a symptom.
import type { Dice } from '../model/random.js';
import type { Span } from '../model/script-window.js';
import { inSeconds, MINUTE } from '../model/units.js';
import type { Workload } from '../model/workload.js';
import type { Subject, Trial, WorkloadName } from './fault.js';
import { minutes, type Symptom } from './scene.js';

const SHORTEST_RANGE = 5 * MINUTE;

export const nameOf = ({ kind, namespace, name }: Workload): WorkloadName => ({ kind, namespace, name });

/** People drag roughly: too early, too late or too wide, and often before the trouble is over. */
function draggedOver(dice: Dice, { start, end }: Span, window: Span): Trial['range'] {
  const style = dice.pick(['close', 'close', 'early', 'late', 'wide'] as const);
  const lead = {
    close: minutes(dice, -2, 3),
    early: minutes(dice, 5, 20),
    late: -(end - start) * dice.between(0.15, 0.5),
    wide: minutes(dice, 10, 30),
  }[style];
  const closeTail = dice.chance(0.3) ? -(end - start) * dice.between(0.05, 0.3) : minutes(dice, -1, 4);
  const tail = style === 'wide' ? minutes(dice, 10, 30) : closeTail;
  const to = inSeconds(Math.min(window.end, end + tail));
  return { from: inSeconds(Math.max(window.start, Math.min(start - lead, to - SHORTEST_RANGE))), to };
}

/** Call it only once the workload's scripts and rollouts are complete, because it reads a pod's name. */
export function trialOf(
  dice: Dice,
  symptom: Symptom,
  window: Span,
  levels: readonly Subject['level'][],
): Trial {
  const range = draggedOver(dice, symptom, window);
  const level = dice.pick(levels);
  const replica = dice.pick(symptom.replicas);
  const { workload } = replica;
  const subject: Subject = { level, workload: nameOf(workload) };
  const seenAt = (Math.max(range.from, symptom.start) + Math.min(range.to, symptom.end)) / 2;
  if (level !== 'WORKLOAD') subject.pod = replica.podAt(seenAt).name;
  if (level === 'CONTAINER') subject.container = workload.containers[symptom.position ?? 0]?.name;
  return { subject, range };
}
