/** What everything in one cluster has in common. */
export interface World {
  seed: number;
  eventful: boolean;
  messy: boolean;
  containersPerPod: number;
  /** When its nodes booted and its first pods started, in ms since the epoch. */
  foundedAt: number;
  /** When its customers are busiest, in ms after midnight UTC. */
  peakAt: number;
}
