import { z } from 'zod';
import { FAULT_KINDS } from './faults/fault.js';
import { PROVIDERS } from './model/providers.js';
import { HOUR } from './model/units.js';

const count = z.int().positive();
const time = count.multipleOf(1000);

const faultsInRange = z
  .object({ from: time, to: time, kinds: z.enum(FAULT_KINDS).array().min(1).optional() })
  .refine(({ from, to }) => to - from >= 2 * HOUR, 'must span at least 2 hours');

const relabel = z.object({
  at: time,
  kind: z.enum(['Namespace', 'Node', 'Deployment', 'StatefulSet', 'DaemonSet', 'CronJob']),
  /** `namespace/name` for a workload. A node can be given by its index instead, and the fixed nodes come first. */
  name: z.union([z.string(), z.int().nonnegative()]),
  /** The labels to set. Null removes one. */
  labels: z.record(z.string(), z.string().nullable()),
});

export type Relabel = z.infer<typeof relabel>;

export const clusterOptions = z.object({
  /** The cluster's name, which is also the prefix of each node's name. */
  name: z.string().regex(/^[a-z\d][a-z\d.-]{0,49}$/i, 'must be up to 50 letters, digits, dots and hyphens'),
  /** The seed and the name together determine all random values. */
  seed: z.int(),
  /** The number of nodes, not counting those that a messy cluster adds. */
  nodes: count,
  /** This does not count the pods of Jobs, or those that a messy cluster adds. */
  podsPerNode: count.default(30),
  containersPerPod: count.default(2),
  /** False for no rollouts, restarts, Jobs, Pending pods or failing nodes. */
  eventful: z.boolean().default(true),
  /** True adds autoscaled and virtual nodes, custom owners, shared NFS, a relabeled team, policies and PSI. */
  messy: z.boolean().default(false),
  /** Whose labels mark the nodes' pools and spot instances. Without it, only a messy cluster has `agentpool`. */
  provider: z.enum(PROVIDERS).optional(),
  /** Adds this many tainted nodes and their workloads: in turn with four whole GPUs, MIG slices and a shared GPU. */
  gpuNodes: z.int().nonnegative().default(0),
  /** True adds a pool of one node, whose workload requests more memory every day. */
  growing: z.boolean().default(false),
  /** True leaves the label `team` to namespaces, apart from a few workloads and pods that override it. */
  inheritedTeams: z.boolean().default(false),
  /** Changes to objects' labels. Each lasts from its time on. */
  relabels: relabel.array().default([]),
  /** This many more pods start each minute, and each lives for a minute. */
  shortPods: z.int().nonnegative().default(0),
  /** Adds workloads that suffer faults: one for each node and hour of a range, or one of each kind every day. */
  faults: z.union([faultsInRange, z.literal('daily')]).optional(),
  /** When the cluster was created, in ms since the epoch. */
  foundedAt: time.default(Date.UTC(2025, 10, 1)),
});

export type ClusterOptions = z.input<typeof clusterOptions>;
