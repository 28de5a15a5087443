import { TimeSlice } from '#platform/common';
import type { Labels, Series } from '../../engine/source.js';
import type { ClusterRead, SeriesEntry } from '../entry.js';
import { withoutSamples } from '../grid.js';
import { ObjectHistory, type ObjectPeriod } from './object-history.js';
import { addRun, fromRuns, rangeFinder, spanOf, type RunSeries } from './runs.js';
import type { LabelValues, Samples } from './samples.js';
import type { RecordedKind } from './states/index.js';

export const STATE_METRICS_JOB = 'kube-state-metrics';

/** A metric's help, and its samples for one state of an object. */
export type Definition<Subject> = [help: string, samples: (subject: Subject) => Samples];

interface ObjectKind<Kind extends RecordedKind> {
  kind: Kind;
  /** The label that holds the object's name. */
  label: string;
  /** Other labels that all of its series have. */
  identity?: (period: ObjectPeriod<Kind>) => LabelValues;
}

/** Declares the series of one kind. Each name follows the prefix. */
export function objectEntries<Kind extends RecordedKind>(
  prefix: string,
  kind: ObjectKind<Kind>,
  definitions: Record<string, Definition<ObjectPeriod<Kind>>>,
): SeriesEntry[] {
  return Object.entries(definitions).map(([name, [help, samples]]) => ({
    name: `${prefix}_${name}`,
    type: name.endsWith('_total') ? 'counter' : 'gauge',
    help,
    read: (read) => readObjects(read, kind, samples),
  }));
}

/** Returns the only values that the matchers allow for a label, if they are few. */
export const allowedValues = ({ matchers }: ClusterRead, label: string) =>
  matchers.find(({ name, operator, literals }) => name === label && operator.startsWith('=') && literals)
    ?.literals;

function addKnown(labels: Record<string, string>, more: LabelValues | undefined): void {
  for (const name in more) {
    const value = more[name];
    if (value !== undefined && value !== '') labels[name] = String(value);
  }
}

async function readObjects<Kind extends RecordedKind>(
  read: ClusterRead,
  { kind, label, identity }: ObjectKind<Kind>,
  samplesOf: (period: ObjectPeriod<Kind>) => Samples,
): Promise<Series[]> {
  const grid = read.labelsOnly ? null : await read.grid();
  if (grid?.times.length === 0) return [];
  const span = grid ? spanOf(grid) : read.span;
  const history = read.provider(ObjectHistory);
  const filter = { namespaces: allowedValues(read, 'namespace'), names: allowedValues(read, label) };
  const [periods, readable] = await Promise.all([
    history.periods(read.cluster, kind, span, filter),
    grid ? history.readableSpans(read.cluster.id, kind, span) : [],
  ]);
  const rangesOf = grid && rangeFinder(grid, readable);
  const onName = read.matchers.filter(({ name }) => name === label);
  const found = new Map<string, RunSeries>();
  await new TimeSlice().forEach(periods, (period) => {
    if (!onName.every((matcher) => matcher.matches(period.name))) return;
    const ranges = rangesOf?.(period);
    if (ranges?.length === 0) return;
    const samples = samplesOf(period);
    for (const [value, more] of Array.isArray(samples) ? samples : [[samples] as const]) {
      if (value === undefined || value === null) continue;
      const labels: Labels = { job: STATE_METRICS_JOB, [label]: period.name };
      addKnown(labels, { namespace: period.namespace });
      addKnown(labels, identity?.(period));
      addKnown(labels, more);
      if (!read.accepts(labels)) continue;
      const key = JSON.stringify(labels);
      const series = found.get(key) ?? { labels, runs: [] };
      found.set(key, series);
      for (const range of ranges ?? []) addRun(series.runs, range, Number(value));
    }
  });
  if (grid) return fromRuns(read, grid, [...found.values()]);
  read.reserve(found.size, 0);
  return [...found.values()].map(({ labels }) => withoutSamples(labels));
}
