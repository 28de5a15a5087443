// Puts into words why nodes stay.
import { groupBy } from '#platform/common';
import { lackingResource, ruleCheck, takesPods } from '../model/scheduler.js';
import type { ModelPod } from '../model/types.js';
import type { Trial } from './trial.js';

const MAX_CAUSES = 3;
const LACKS = new Map([
  ['cpu', 'too little CPU'],
  ['pods', 'too many pods'],
]);

export interface Obstacle {
  /** Nodes with the same cause are reported together. */
  cause: string;
  sentence: string;
}

const nodes = (count: number): string => (count === 1 ? '1 node' : `${count.toLocaleString('en')} nodes`);

export const podStays = ({ entry }: ModelPod, because: string): Obstacle => ({
  cause: because,
  sentence: `Pod ${entry.path} ${because}.`,
});

/** Says what keeps a pod, which must have no node, off each node of the pool. `lead` starts the sentence. */
export function fitsNowhere(trial: Trial, pod: ModelPod, lead: string): Obstacle {
  const { nodes: pool, resources } = trial.model;
  trial.work += pool.length;
  const brokenRule = ruleCheck(pod);
  const counts = new Map<string, number>();
  for (const node of pool) {
    if (!takesPods(node)) continue;
    const resource = resources[lackingResource(node.free, pod.demand)];
    const cause =
      brokenRule(node) ??
      (resource ? (LACKS.get(resource) ?? lackOf(resource)) : "another pod's affinity for it");
    counts.set(cause, (counts.get(cause) ?? 0) + 1);
  }
  const causes = [...counts].sort(([, a], [, b]) => b - a).slice(0, MAX_CAUSES);
  const details = causes.map(([cause, count]) => `${cause} on ${nodes(count)}`).join(', ');
  return {
    cause: causes[0]?.[0] ?? 'last',
    sentence: `${lead}: ${details || 'the pool has none that takes pods'}.`,
  };
}

const lackOf = (resource: string): string => `too ${resource.includes(' ') ? 'many' : 'little'} ${resource}`;

/** Gives an example of each of the most common causes. */
export function summarize(kept: readonly (Obstacle & { node: string })[]): string {
  if (kept.length === 0) return 'No pod needs a node of this pool.';
  const groups = [...groupBy(kept, ({ cause }) => cause).values()].sort((a, b) => b.length - a.length);
  const sentences = groups.slice(0, MAX_CAUSES).flatMap(([first, ...more]) => {
    if (!first) return [];
    const subject =
      more.length === 0 ? `${first.node} stays` : `${nodes(more.length + 1)} stay, such as ${first.node}`;
    return `${subject}. ${first.sentence}`;
  });
  const others = groups.slice(MAX_CAUSES).flat().length;
  if (others > 0) sentences.push(`Other reasons keep ${nodes(others)}.`);
  return sentences.join(' ');
}
