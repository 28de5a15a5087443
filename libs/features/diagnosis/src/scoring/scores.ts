/**
 * Findings are ranked by score, highest first. The order is from causes to symptoms. Each limit in metrics.ts has its
 * own score, from 50 for pressure to 80 for a full disk.
 */
export const SCORES = {
  /** A neighbor, when the component itself waited for the resource, or is the node. */
  neighborFelt: 95,
  nodeOutage: 86,
  /** An OOM kill or an eviction. */
  kill: 72,
  neighbor: 68,
  /** The least for a change that a symptom follows closely. */
  change: 66,
  crash: 62,
  memoryGrowth: 60,
  podStatus: 58,
  nodeCondition: 56,
  /** A limit that it has only begun to reach. It ranks above the pressure that it leads to. */
  mildLimit: 52,
  /** A limit that it is always at. */
  chronic: 46,
  /** A limit of a node that it runs on. */
  nodeLimit: 45,
  shift: 40,
  warning: 35,
};
