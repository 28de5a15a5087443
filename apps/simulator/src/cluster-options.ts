import { z } from 'zod';

const count = z.int().positive();

export const clusterOptions = z.object({
  /** Begins the name of each node. */
  name: z.string().regex(/^[a-z\d][a-z\d.-]{0,49}$/i, 'must be up to 50 letters, digits, dots and hyphens'),
  /** With the name, it decides everything else. */
  seed: z.int(),
  /** Not counting those that a messy cluster adds. */
  nodes: count,
  /** Not counting the pods of Jobs, or those that a messy cluster adds. */
  podsPerNode: count.default(30),
  containersPerPod: count.default(2),
  /** False for no rollouts, restarts, Jobs, Pending pods or failing nodes. */
  eventful: z.boolean().default(true),
  /** True adds autoscaled and virtual nodes, custom owners, shared NFS, a relabelled team, policies and PSI. */
  messy: z.boolean().default(false),
  /** The first moment, in ms since the epoch. */
  foundedAt: count.multipleOf(1000).default(Date.UTC(2025, 10, 1)),
});

export type ClusterOptions = z.input<typeof clusterOptions>;
