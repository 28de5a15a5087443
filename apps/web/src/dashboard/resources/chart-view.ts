import type { DocumentNode } from 'graphql';
import type { AnyVariables, TypedDocumentNode } from 'urql';
import type { Metric, ResultOf, VariablesOf } from '../api/graphql.js';
import { METRICS } from '../api/schema-metrics.js';
import type { Axis } from '../charts/fragments.js';
import type { ChartLine } from '../charts/line.js';
import type { Download } from '../export/download-button.js';
import type { Unit } from '../format/units.js';
import { filterFor } from '../history/filters.js';
import type { Statistics } from '../history/statistics.js';
import type { ComponentAddress } from '../navigation/paths.js';
import type { useRange } from '../navigation/use-range.js';
import type { Cpu } from './total-queries.js';

export interface ViewContext extends Pick<ReturnType<typeof useRange>, 'input' | 'linkTo'> {
  address: ComponentAddress;
  componentId: string;
}

export interface ChartData {
  window: ResultOf<typeof Axis>;
  lines: ChartLine[];
  /** The series to summarize above the chart. Each key is the word shown after its value. */
  summarySeries?: Record<string, Statistics | undefined>;
  /** When the disk will be full if its current trend continues. */
  fullAt?: string | null;
  /** The number of container restarts in the range. */
  restarts?: number | null;
}

/** One way to chart a resource: its total, or a breakdown. */
export interface ChartView<Data = unknown> {
  id: string;
  label: string;
  /** The metrics that it draws, which all have one unit. */
  metrics: [Metric, ...Metric[]];
  /** Why it may have no samples, if that differs from the chart's other views. */
  emptyText?: string;
  query: DocumentNode;
  variables: (context: ViewContext) => AnyVariables;
  /** The parameters that export the same series from metrics.csv. */
  csv: (address: ComponentAddress) => Download['params'];
  draw(data: Data, context: ViewContext): ChartData | null | undefined;
}

export const unitOf = ({ metrics }: ChartView): Unit => METRICS[metrics[0]].unit;

function componentVariables({ address, componentId, input }: ViewContext): VariablesOf<typeof Cpu> {
  return { clusterId: address.clusterId, componentId, range: input };
}

interface ComponentResult<Metrics> {
  cluster: { component: { metrics: Metrics } | null } | null;
}

/** Builds a view of the component's own metrics, as opposed to those of its children. */
export function componentView<Metrics extends Pick<ChartData, 'window'>>(
  { devices, ...about }: Pick<ChartView, 'id' | 'label' | 'metrics' | 'emptyText'> & { devices?: boolean },
  query: TypedDocumentNode<ComponentResult<Metrics>, VariablesOf<typeof Cpu>>,
  draw: (metrics: Metrics, context: ViewContext) => Omit<ChartData, 'window'>,
): ChartView {
  const view: ChartView<ComponentResult<Metrics>> = {
    ...about,
    query,
    variables: componentVariables,
    csv: (address) => ({
      level: address.level,
      ...filterFor(address),
      metric: about.metrics.join(','),
      devices,
    }),
    draw({ cluster }, context) {
      const measured = cluster?.component?.metrics;
      return measured && { window: measured.window, ...draw(measured, context) };
    },
  };
  return view;
}
