// What a diagnosis is made from. Everything in this folder is a pure function of it.
import type { ComponentInfo } from '#core/processing';
import type { Change } from '#features/timeline';
import type { MetricName } from './metrics.js';

/** One value for each step of the axis, with NaN for unknown. */
export type Values = readonly number[];
export type SeriesSet = Partial<Record<MetricName, Values>>;

/** The steps that all series share: first the baseline, and then the range. */
export interface Axis {
  /** The start of the first step, in ms since the epoch. */
  start: number;
  stepMs: number;
  /** The index of the range's first step. */
  rangeIndex: number;
}

export const timeAt = ({ start, stepMs }: Axis, index: number): number => start + index * stepMs;
export const indexAt = ({ start, stepMs }: Axis, time: number): number => Math.floor((time - start) / stepMs);

/**
 * How a component relates to the one that is diagnosed.
 * - `self`: it is that component.
 * - `part`: one of its pods, containers or PVCs, or a container's pod.
 * - `workload`: the workload of a pod or container.
 * - `node`: a node that it runs on.
 * - `member`: one of the many workloads, nodes or PVCs of a namespace or cluster.
 */
export type Role = 'self' | 'part' | 'workload' | 'node' | 'member';

export interface Measured {
  component: ComponentInfo;
  series: SeriesSet;
}

export interface Examined extends Measured {
  role: Role;
  /** The same steps, 24 hours earlier. */
  dayBefore?: SeriesSet;
}

export interface Evidence {
  axis: Axis;
  subject: ComponentInfo;
  examined: readonly Examined[];
  /** For each step, the fraction of the cluster's nodes that were collected. */
  coverage: Values;
  changes: readonly Change[];
}
