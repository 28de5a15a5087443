import type { Node } from '../model/node.js';
import { hash } from '../model/random.js';
import { totalsOfPods } from '../model/usage.js';
import { hostOf, nodeStats } from './node-stats.js';
import { podStats } from './pod-stats.js';
import { addPressure } from './pressure.js';
import type { Summary } from './stats.js';
import { nodeMeasuredAt } from './timing.js';

/** Builds the response that the node's kubelet would give to `/stats/summary` at `now`. */
export function summaryOf(node: Node, now: number): Summary {
  const measuredAt = nodeMeasuredAt(node, now);
  const totals = totalsOfPods(node, measuredAt);
  const host = hostOf(node, totals, measuredAt);
  const pods = node
    .runningPods(now)
    // Shuffle the pods, because a real kubelet lists them in a different order in each response.
    .sort((a, b) => hash(a.seed, now) - hash(b.seed, now))
    .map((pod) => podStats(pod, host, now));
  const summary = { node: nodeStats(host, pods, totals, measuredAt, now), pods };
  if (node.world.messy || node.world.faultWindow) addPressure(node, summary, now);
  return summary;
}
