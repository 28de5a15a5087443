import type { Provider } from './providers.js';
import type { ScriptWindow } from './script-window.js';

/** The options that all parts of one simulated cluster share. */
export interface World {
  seed: number;
  eventful: boolean;
  /** Whether to add the awkward cases of real clusters, such as autoscaled and virtual nodes (`--messy`). */
  messy: boolean;
  provider?: Provider;
  gpuNodes: number;
  /** Whether it has a pool whose requests grow every day. */
  growing: boolean;
  /** Whether most workloads and pods lack the label `team`, so that they inherit their namespace's. */
  inheritedTeams: boolean;
  /** When its faults happen, or null if none were asked for. */
  faultWindow: ScriptWindow | null;
  containersPerPod: number;
  /** How many one-minute pods start each minute. */
  shortPods: number;
  /** When its nodes booted and its first pods started, in ms since the epoch. */
  foundedAt: number;
  /** When its customers are busiest, in ms after midnight UTC. */
  peakAt: number;
}
