import { TimeSlice } from '#platform/common';
import type { Labels, Series } from '../../engine/source.js';
import { listedValues } from '../aliases.js';
import type { ClusterRead, SeriesEntry } from '../entry.js';
import { withoutSamples } from '../grid.js';
import { ObjectHistory, type ObjectPeriod } from './object-history.js';
import { addRun, fromRuns, rangeFinder, spanOf, type RunSeries } from './runs.js';
import type { LabelValues, Samples } from './samples.js';
import type { RecordedKind } from './states/index.js';

export const STATE_METRICS_JOB = 'kube-state-metrics';

/** A metric's help, and its samples for one state of an object. */
export type Definition<Subject> = [help: string, samples: (subject: Subject, read: ClusterRead) => Samples];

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

function addKnown(labels: Record<string, string>, more: LabelValues | undefined): void {
  for (const name in more) {
    const value = more[name];
    if (value !== undefined && value !== '') labels[name] = String(value);
  }
}

/** Most selectors of a phase or resource reject most samples, and this is faster than building their labels. */
const isRejected = ({ matchers }: ClusterRead, labels: LabelValues): boolean =>
  matchers.some((matcher) => {
    const value = labels[matcher.name];
    return typeof value === 'string' && !matcher.matches(value);
  });

async function readObjects<Kind extends RecordedKind>(
  read: ClusterRead,
  { kind, label, identity }: ObjectKind<Kind>,
  samplesOf: Definition<ObjectPeriod<Kind>>[1],
): Promise<Series[]> {
  const grid = read.labelsOnly ? null : await read.grid();
  if (grid?.times.length === 0) return [];
  const span = grid ? spanOf(grid) : read.span;
  const history = read.provider(ObjectHistory);
  const filter = {
    namespaces: listedValues(read.matchers, 'namespace'),
    names: listedValues(read.matchers, label),
  };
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
    const samples = samplesOf(period, read);
    for (const [value, more] of Array.isArray(samples) ? samples : [[samples] as const]) {
      if (value === undefined || value === null || (more && isRejected(read, more))) continue;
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
