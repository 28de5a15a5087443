import type { ComponentInfo } from '#core/processing';
import type { Change } from '#features/timeline';
import type { Run } from './episodes.js';
import type { MetricName, Topic } from './metrics.js';

export enum FindingKind {
  SATURATION = 'SATURATION',
  NOISY_NEIGHBOR = 'NOISY_NEIGHBOR',
  CHANGE = 'CHANGE',
  METRIC_SHIFT = 'METRIC_SHIFT',
}

/** A finding, with the score that ranks it. */
export interface Scored {
  kind: FindingKind;
  score: number;
  /** One sentence, without its period. */
  statement: string;
  component: ComponentInfo;
  metric: MetricName | null;
  baseline: number | null;
  during: number | null;
  /** In ms since the epoch. */
  since: number;
  change?: Change;
}

/** Something that was wrong with one component. A change or a neighbor may explain it. */
export interface Symptom extends Scored {
  topic: Topic;
  shape: 'rise' | 'fall' | 'climb' | 'chronic' | 'event';
  /** The steps in which a limit was reached. */
  run?: Run;
  /** When a rise ended, in ms since the epoch. */
  until?: number;
  /** Set if it was measured against the time just before this change, and not against the baseline. */
  after?: Change;
  /** Set if it is worth reporting only together with a change. */
  isMinor?: boolean;
  /** When its metric was first measured for its component, in ms since the epoch. */
  measuredFrom?: number;
}

/** Identifies a component's workload, or the component itself if it has none. */
export const ownerOf = ({ key, namespace, workloadKind, workload }: ComponentInfo): string =>
  workload === null ? key : JSON.stringify([namespace, workloadKind, workload]);

/** Whether two symptoms were there at the same time, or one began as the other ended. */
export const overlap = (a: Symptom, b: Symptom): boolean =>
  a.since <= (b.until ?? Infinity) && b.since <= (a.until ?? Infinity);

export const isPressure = ({ metric }: Symptom): boolean => metric?.endsWith('_PRESSURE_FRACTION') ?? false;
