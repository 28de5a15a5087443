// Finds the workload whose rise coincides with a node's shortage.
import { maxBy, median, sum, uniqBy } from 'es-toolkit';
import { Level, valueAt, type ComponentInfo } from '#core/processing';
import { describeComponent } from '#core/query';
import { groupBy } from '#platform/common';
import { known, quantile, stepsBefore, valuesIn, type Run } from './episodes.js';
import type { Evidence, Measured, Values } from './evidence.js';
import { NEIGHBOR_USAGE, type MetricName } from './metrics.js';
import { SCORES } from './scores.js';
import { FindingKind, isPressure, overlap, ownerOf, type Scored, type Symptom } from './symptom.js';
import { atLimit, labelOf, valueOf } from './wording.js';

const MAX_SHORTAGES = 4;
/** A neighbor must account for this much of its node's rise. */
const MIN_SHARE = 0.4;

/** A time in which a node was short of a resource. */
export interface Shortage {
  node: string;
  symptom: Symptom;
  run: Run;
  /** The metrics to read for the node's pods. */
  metrics: MetricName[];
  floor: number;
}

/** A key that may not see nodes has only its pods' own pressure as a sign of a shortage. */
export function shortagesIn(symptoms: readonly Symptom[], seesNodes: boolean): Shortage[] {
  const shortages = symptoms.flatMap((symptom) => {
    const { component, run, topic } = symptom;
    const usage = NEIGHBOR_USAGE[topic];
    const isSign = seesNodes
      ? component.level === Level.NODE
      : isPressure(symptom) && !isAtOwnLimit(symptoms, symptom);
    return isSign && run && usage && component.node !== null
      ? { node: component.node, symptom, run, ...usage }
      : [];
  });
  return uniqBy(shortages, ({ node, symptom }) => `${node} ${symptom.topic}`).slice(0, MAX_SHORTAGES);
}

/** A container also waits at its own limit, which no neighbor explains. */
const isAtOwnLimit = (symptoms: readonly Symptom[], symptom: Symptom): boolean =>
  symptoms.some(
    (other) =>
      other.kind === FindingKind.SATURATION &&
      other.topic === symptom.topic &&
      overlap(other, symptom) &&
      other.shape !== 'chronic' &&
      !isPressure(other) &&
      other.component.pod === symptom.component.pod,
  );

interface Rise {
  pods: Measured[];
  metric: MetricName;
  baseline: number;
  during: number;
}

const sizeOf = ({ baseline, during }: Pick<Rise, 'baseline' | 'during'>): number => during - baseline;

/** A pod that did not exist used nothing. In a step with no value for any pod, the node was not read. */
function totalOf(pods: readonly Measured[], all: readonly Measured[], metric: MetricName): Values {
  const at = (some: readonly Measured[], index: number) =>
    known(some.map(({ series }) => valueAt(series[metric] ?? [], index)));
  return (all[0]?.series[metric] ?? []).map((_, index) =>
    all.some(({ series }) => valueAt(series[metric] ?? [], index) >= 0) ? sum(at(pods, index)) : NaN,
  );
}

function largestRise(
  { run, metrics, floor }: Shortage,
  all: readonly Measured[],
  { axis }: Evidence,
): Rise | undefined {
  const riseOf = (pods: Measured[], metric: MetricName): Rise => {
    const values = totalOf(pods, all, metric);
    const before = stepsBefore(values, axis, run);
    const baseline = quantile(known(before).length > 0 ? before : values.slice(0, run[0]), 0.5);
    return { pods, metric, baseline, during: median(valuesIn(values, run)) };
  };
  const workloads = [...groupBy(all, ({ component }) => ownerOf(component)).values()];
  const rises = metrics.flatMap((metric) => {
    const least = Math.max(floor, MIN_SHARE * sizeOf(riseOf([...all], metric)));
    return workloads.map((pods) => riseOf(pods, metric)).filter((rise) => sizeOf(rise) >= least);
  });
  return maxBy(rises, sizeOf);
}

const workloadOf = (pod: ComponentInfo): ComponentInfo =>
  pod.workload === null ? pod : { ...pod, level: Level.WORKLOAD, name: pod.workload };

/** `pods` are those of the shortage's node. Returns null if none rose, or if the subject's own rose the most. */
export function neighborIn(
  shortage: Shortage,
  pods: readonly Measured[],
  symptoms: readonly Symptom[],
  evidence: Evidence,
): { finding: Scored; explained: Symptom[] } | null {
  const { node, symptom, run } = shortage;
  const { subject } = evidence;
  const rise = largestRise(shortage, pods, evidence);
  const busiest = rise && maxBy(rise.pods, ({ series }) => sum(valuesIn(series[rise.metric] ?? [], run)));
  if (!rise || !busiest || ownerOf(busiest.component) === ownerOf(subject)) return null;

  const { metric, baseline, during } = rise;
  const isThere = ({ component }: Symptom) => component.node === node || component.node === null;
  const explained = symptoms.filter(
    (other) =>
      other.topic === symptom.topic &&
      isThere(other) &&
      (other.component.level === Level.NODE || isPressure(other) || other.shape === 'fall'),
  );
  const isFelt =
    subject.workload === null ||
    explained.some(
      (other) => other.component.pod !== null && isPressure(other) && !isAtOwnLimit(symptoms, other),
    );
  const neighbor = `The ${labelOf(metric)} of ${describeComponent(workloadOf(busiest.component))} on node ${node}`;
  const shortOf = atLimit(symptom.component, symptom.metric ?? metric, symptom.during ?? NaN);
  return {
    finding: {
      kind: FindingKind.NOISY_NEIGHBOR,
      score: isFelt ? SCORES.neighborFelt : SCORES.neighbor,
      statement: `${neighbor} rose from ${valueOf(metric, baseline)} to ${valueOf(metric, during)}, which coincides with the time when ${shortOf}`,
      component: busiest.component,
      metric,
      baseline,
      during,
      since: symptom.since,
    },
    explained,
  };
}
