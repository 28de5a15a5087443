// A shard is a set of components that are stored together. A positive shard is a node with its pods and containers.
// A negative shard holds totals, PVCs or a digest, and its number is -(kind + 16 * index). These numbers are stored,
// so they must not change.
import { uniq } from 'es-toolkit';
import {
  isOneOff,
  Level,
  ShareKind,
  status,
  USAGE_SHARE,
  type Resource,
  type SeriesField,
  type StoredLevel,
  type SampledComponent,
} from '#core/processing/light';

const KINDS = 16;
const KIND = {
  cluster: 1,
  namespaces: 2,
  workloads: 3,
  /** Bare pods and Jobs without an owner, which are as short-lived as pods. */
  oneOffWorkloads: 4,
  pvcs: 5,
  // A digest repeats one level's values from a group of nodes, so that a ranking reads few rows.
  nodeDigest: 6,
  podDigest: 7,
  containerDigest: 8,
  usageShares: 9,
  unscheduledPods: 10,
  nodeClasses: 11,
};
const KIND_OF_LEVEL: Record<StoredLevel, number> = {
  CLUSTER: KIND.cluster,
  NAMESPACE: KIND.namespaces,
  WORKLOAD: KIND.workloads,
  CLAIM: KIND.pvcs,
  NODE: KIND.nodeDigest,
  POD: KIND.podDigest,
  CONTAINER: KIND.containerDigest,
  [USAGE_SHARE]: KIND.usageShares,
};
export const NODES_PER_DIGEST = 32;
/** Node shards that differ by a multiple of this are in the same digest, so a new node can take an old one's place. */
const GENERATION = 2 ** 22;
const MAX_SHARD = 2 ** 31 - 1;

/** Identifies a component and the shard that stores its samples. */
export interface ComponentLocation {
  id: number;
  level: StoredLevel;
  shard: number;
}

const shardOf = (kind: number, index: number): number => -(kind + KINDS * index);
const kindOf = (shard: number): number => (shard < 0 ? -shard % KINDS : 0);

/** Holds the pods that have no node yet. Every round that has status writes a frame of it, even an empty one. */
export const UNSCHEDULED_SHARD = shardOf(KIND.unscheduledPods, 0);

/** Returns the shard with this index among those that can hold a total or PVC of this kind. */
export function totalsShard(component: SampledComponent, index: number): number {
  if (component.level === USAGE_SHARE && component.name === ShareKind.NODES)
    return shardOf(KIND.nodeClasses, index);
  const oneOff = component.level === Level.WORKLOAD && isOneOff(component);
  return shardOf(oneOff ? KIND.oneOffWorkloads : KIND_OF_LEVEL[component.level], index);
}

/** Returns the index of the digests that repeat a node's shard. */
export const digestIndex = (shard: number): number => Math.floor((shard % GENERATION) / NODES_PER_DIGEST);

/** Returns a digest's first node shard above `after`, or null if it has no more. */
export function nextNodeShard(index: number, after: number | undefined): number | null {
  if (after === undefined) return index * NODES_PER_DIGEST;
  const next = digestIndex(after + 1) === index ? after + 1 : after + 1 - NODES_PER_DIGEST + GENERATION;
  return next <= MAX_SHARD ? next : null;
}

/** Returns the shard whose rollups hold a component: its digest, or its own shard for a total or PVC. */
export function rollupShard({ level, shard }: ComponentLocation): number {
  return shard < 0 ? shard : shardOf(KIND_OF_LEVEL[level], digestIndex(shard));
}

const isPodOrContainerDigest = (shard: number): boolean =>
  kindOf(shard) === KIND.podDigest || kindOf(shard) === KIND.containerDigest;

export const isDigest = (shard: number): boolean =>
  kindOf(shard) === KIND.nodeDigest || isPodOrContainerDigest(shard);

/**
 * Returns the shards that have the status of the components in these rollup shards. Status takes little space, so it is
 * stored only in digests, and not for each node. A pod's status from before it was scheduled stays where it was.
 */
export const statusShards = (rollupShards: readonly number[]): number[] =>
  rollupShards.some((shard) => kindOf(shard) === KIND.podDigest)
    ? uniq([UNSCHEDULED_SHARD, ...rollupShards])
    : [...rollupShards];

/** Whether a shard is the original place of some components' rows, and does not only repeat other shards. */
export const holdsRowsOf = (resource: Resource, shard: number): boolean =>
  resource === status ? shard < 0 : !isDigest(shard);

/** Whether a shard can have rows of this level. */
export function holdsLevel(shard: number, level: Level): boolean {
  const kind = kindOf(shard);
  if (shard > 0) return level === Level.NODE || level === Level.POD || level === Level.CONTAINER;
  if (kind === KIND.oneOffWorkloads) return level === Level.WORKLOAD;
  return kind === KIND.unscheduledPods ? level === Level.POD : kind === KIND_OF_LEVEL[level];
}

export const holdsUsageShares = (shard: number): boolean => kindOf(shard) === KIND.usageShares;

/** Whether the shard's rollups are kept after its samples have expired. */
export function hasLongRetention(shard: number): boolean {
  return (
    kindOf(shard) !== KIND.oneOffWorkloads && shard !== UNSCHEDULED_SHARD && !isPodOrContainerDigest(shard)
  );
}

/** Whether a rollup shard covers the metric. Pods and containers have rollups only of `ranked` metrics. */
export const hasRollupsOf = (shard: number, { ranked }: SeriesField): boolean =>
  ranked === true || !isPodOrContainerDigest(shard);

export const rolledUpFields = ({ series }: Resource, shard: number): SeriesField[] =>
  series.filter((field) => hasRollupsOf(shard, field));

export const hasHistograms = ({ name }: Resource, shard: number): boolean =>
  name === 'cpu' && kindOf(shard) === KIND.containerDigest;

/**
 * A SQL condition for the rows of `component` whose whole history expires with the samples. They include a batch job
 * that ran only once, unless that run lasted a day or more.
 */
export const HAS_SHORT_RETENTION_SQL = `(level IN ('POD', 'CONTAINER') OR (shard < 0 AND -shard % ${KINDS} = ${KIND.oneOffWorkloads})
  OR (run IS NOT NULL AND (gone_at - first_seen_at < interval '24 hours') IS TRUE))`;
