// The Prometheus metric families, derived from the fields that processing declares. Each family covers one level, so
// that sum() counts nothing twice. The prefix avoids clashes with the kubelet's and cAdvisor's own metrics.
import {
  valueAt,
  Level,
  perResource,
  WHOLE,
  type Resource,
  type SeriesField,
  type StoredField,
} from '#core/processing';
import type { SeriesLabels, Measurement } from './measurement.js';

export interface MetricFamily {
  name: string;
  type: 'gauge' | 'counter';
  help: string;
}

export interface MeasuredFamily extends MetricFamily {
  /** The stored values behind the family. A family without them is 1 for each row, and is there for its labels. */
  source?: {
    field: SeriesField | StoredField;
    /** Turns a device's value of the field into the family's, or into NaN. By default they are the same. */
    convert?: (value: number, device: string) => number;
  };
  /** Returns NaN if the measurement has no such series. */
  valueOf: (measurement: Measurement) => number;
  labelsOf: (measurement: Measurement) => SeriesLabels;
}

const ownLabels = ({ labels }: Measurement): SeriesLabels => labels;

const nameOf = (level: Level, { name }: Resource, words: string): string =>
  `kubetide_${level.toLowerCase()}_${name}_${words.replace(/[A-Z]/g, '_$&').toLowerCase()}`;

function gauge(level: Level, resource: Resource, field: SeriesField): MeasuredFamily {
  const read = resource.reader(field);
  // By Prometheus' convention, the name of a fraction ends in _ratio.
  const words = field.unit === 'fraction' ? field.name.replace(/(Fraction)?$/, 'Ratio') : field.name;
  return {
    name: nameOf(level, resource, words),
    type: 'gauge',
    help: field.description.replaceAll('Null', 'Absent'),
    source: { field },
    valueOf: ({ row }) => (row.device === WHOLE ? read(row.values) : NaN),
    labelsOf: ownLabels,
  };
}

/** The kubelet's counter that a rate is computed from, in the rate's unit times seconds. Totals have no counter. */
function counter(level: Level, resource: Resource, rate: Resource['rates'][number]): MeasuredFamily {
  const { sourceIndex, divisor = 1, zeroIsMissing = false } = rate;
  // Here 0 means that the kubelet had no value. Prometheus would read it as a reset, and the next value as a spike.
  const dropsZero = zeroIsMissing || level === Level.POD;
  const convert = (count: number, device: string): number =>
    count === 0 && dropsZero && device === WHOLE ? NaN : count / divisor;
  const words =
    rate.unit === 'cores' ? rate.name.replace(/Cores$/, 'Seconds') : rate.name.replace(/PerSecond$/, '');
  return {
    name: nameOf(level, resource, `${words}Total`),
    type: 'counter',
    help: `The kubelet's counter behind ${nameOf(level, resource, rate.name)}.`,
    source: { field: resource.storedField(rate.of), convert },
    valueOf: ({ row }) => convert(valueAt(row.values, sourceIndex), row.device),
    labelsOf: ownLabels,
  };
}

/** The counter behind a count of events, which Prometheus needs for an exact `increase()`. Totals have no counter. */
function eventCounters(level: Level, resource: Resource, { name, countOf }: SeriesField): MeasuredFamily[] {
  if (countOf === undefined) return [];
  const field = resource.storedField(countOf);
  return [
    {
      name: nameOf(level, resource, `${name}Total`),
      type: 'counter',
      help: `The counter behind ${nameOf(level, resource, name)}.`,
      source: { field },
      valueOf: ({ row }) => valueAt(row.values, field.index),
      labelsOf: ownLabels,
    },
  ];
}

/**
 * A pod's owner is a separate metric because it may become known later. As a label, it would restart all the pod's
 * series.
 */
const POD_INFO: MeasuredFamily = {
  name: 'kubetide_pod_info',
  type: 'gauge',
  help: "Always 1. Its labels name the pod's top controller.",
  valueOf: ({ identity }) => (identity.withOwner ? 1 : NaN),
  labelsOf: ({ identity }) => identity.withOwner ?? identity.labels,
};

/** Kubernetes labels are a separate metric too, so that a change of labels restarts no other series. */
export const LABEL_FAMILIES = Object.fromEntries(
  Object.values(Level).map((level): [Level, MeasuredFamily] => [
    level,
    {
      name: `kubetide_${level.toLowerCase()}_labels`,
      type: 'gauge',
      help: 'Always 1. It has the exported Kubernetes labels, including inherited ones.',
      valueOf: ({ identity, row }) => (identity.withExported && row.device === WHOLE ? 1 : NaN),
      labelsOf: ({ identity }) => identity.withExported ?? identity.labels,
    },
  ]),
) as Record<Level, MeasuredFamily>;

/** Whether the level's labels are exported with this resource, which must be one that each of its components has. */
export const carriesLabels = (level: Level, { name }: Resource): boolean =>
  level !== Level.CONTAINER && name === (level === Level.CLAIM ? 'storage' : 'cpu');

function familiesAt(level: Level, resource: Resource): MeasuredFamily[] {
  const isMeasured = (field: SeriesField): boolean => resource.levelsOf(field).includes(level);
  return [
    // Every pod has one row of CPU.
    ...(level === Level.POD && resource.name === 'cpu' ? [POD_INFO] : []),
    ...(carriesLabels(level, resource) ? [LABEL_FAMILIES[level]] : []),
    ...resource.series.filter(isMeasured).map((field) => gauge(level, resource, field)),
    ...resource.rates.filter(isMeasured).map((rate) => counter(level, resource, rate)),
    ...resource.series.filter(isMeasured).flatMap((field) => eventCounters(level, resource, field)),
  ];
}

/** The metric families, by resource and then by level. */
export const FAMILIES = perResource(
  (resource) =>
    Object.fromEntries(Object.values(Level).map((level) => [level, familiesAt(level, resource)])) as Record<
      Level,
      MeasuredFamily[]
    >,
);
