import { Level, type Resource, type SeriesField } from '#core/processing';
import { metricEnum, type Component } from '#core/query';
import { Statistic } from '#core/storage';
import { badInput } from '#platform/api';
import type { MetricsParameters } from '../parameters.js';
import type { LabelColumns } from './label-columns.js';
import type { Columns } from './table.js';

export interface MetricColumn {
  resource: Resource;
  field: SeriesField;
}

/** The columns of the metrics CSV. */
export interface MetricsLayout {
  header: string[];
  level: Level;
  identity: Columns<Component>;
  labels: LabelColumns;
  metrics: MetricColumn[];
  statistics: Statistic[];
  /** Whether there is one row for the whole window, instead of one for each step. */
  summary: boolean;
  /** If set, there is a row for each of this resource's interfaces or filesystems, instead of each component. */
  devicesOf: Resource | undefined;
}

const namespace: Columns<Component> = { namespace: (component) => component.namespace };
const workload: Columns<Component> = {
  ...namespace,
  workloadKind: (component) => component.workloadKind,
  workload: (component) => component.workload,
};
const node: Columns<Component> = { node: (component) => component.node };
const pod: Columns<Component> = { ...workload, ...node, pod: (component) => component.pod };
/** The id is needed because a recreated pod may have the same name as the previous one. */
const id: Columns<Component> = { id: (component) => component.id };

const IDENTITY: Record<Level, Columns<Component>> = {
  CLUSTER: {},
  NODE: node,
  NAMESPACE: namespace,
  WORKLOAD: workload,
  POD: { ...pod, ...id },
  CONTAINER: { ...pod, container: (component) => component.name, ...id },
  CLAIM: { ...namespace, claim: (component) => component.name },
};

const ALL_METRICS = Object.values(metricEnum.type).map(metricEnum.of);

const capitalized = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

function resourceOfDevices(metrics: readonly MetricColumn[]): Resource {
  const resource = metrics[0]?.resource;
  if (
    (resource?.name !== 'network' && resource?.name !== 'storage') ||
    !metrics.every(({ field }) => resource.measured.some((measured) => measured === field))
  ) {
    throw badInput('devices needs metrics that each interface has, or else ones that each filesystem has.');
  }
  return resource;
}

export function layoutOf(
  { level, metric, by, summary = false, devices }: MetricsParameters,
  labels: LabelColumns,
): MetricsLayout {
  if (!level) throw badInput(`level is required: one of ${Object.values(Level).join(', ')}.`);
  const metrics =
    metric?.map(metricEnum.of) ??
    ALL_METRICS.filter(({ resource, field }) => resource.levelsOf(field).includes(level));
  const identity: Columns<Component> = { cluster: ({ cluster }) => cluster.name, ...IDENTITY[level] };
  const suffixes = by?.map((statistic) => capitalized(statistic.toLowerCase())) ?? [''];
  return {
    header: [
      ...(summary ? ['start', 'end'] : ['time']),
      ...Object.keys(identity),
      ...(devices ? ['device'] : []),
      ...metrics.flatMap(({ resource, field }) =>
        suffixes.map((suffix) => resource.name + capitalized(field.name) + suffix),
      ),
      ...(summary ? [] : ['coverage']),
      ...labels.header,
    ],
    level,
    identity,
    labels,
    metrics,
    statistics: by ?? [Statistic.AVERAGE],
    summary,
    devicesOf: devices ? resourceOfDevices(metrics) : undefined,
  };
}
