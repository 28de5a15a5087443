import type { DocumentNode } from 'graphql';
import type { AnyVariables, TypedDocumentNode } from 'urql';
import type { graphql, ResultOf, VariablesOf } from '../api/graphql.js';
import type { Axis } from '../charts/fragments.js';
import type { Line } from '../charts/line.js';
import type { Download } from '../export/download-button.js';
import type { Statistics } from '../history/figures.js';
import { filterFor } from '../history/filters.js';
import type { Subject } from '../navigation/paths.js';
import type { useRange } from '../navigation/use-range.js';
import type { Cpu } from './total-queries.js';

export type Metric = ReturnType<typeof graphql.scalar<'Metric'>>;

export interface ViewContext extends Pick<ReturnType<typeof useRange>, 'input' | 'linkTo'> {
  subject: Subject;
  componentId: string;
}

export interface Drawing {
  window: ResultOf<typeof Axis>;
  lines: Line[];
  /** The series to sum up above the chart, by what follows the figure. */
  headlines?: Record<string, Statistics | undefined>;
  /** When the disk will be full, by its trend. */
  fullAt?: string | null;
}

/** One way to chart a resource: its total, or a breakdown. */
export interface View<Data = unknown> {
  id: string;
  label: string;
  query: DocumentNode;
  variables: (context: ViewContext) => AnyVariables;
  /** Picks the same series from metrics.csv. */
  csv: (subject: Subject) => Download['params'];
  draw(data: Data, context: ViewContext): Drawing | null | undefined;
}

function ownVariables({ subject, componentId, input }: ViewContext): VariablesOf<typeof Cpu> {
  return { clusterId: subject.clusterId, componentId, range: input };
}

interface OwnAnswer<Metrics> {
  cluster: { component: { metrics: Metrics } | null } | null;
}

/** A view of what was measured on the component itself. */
export function ownView<Metrics extends Pick<Drawing, 'window'>>(
  { id, label, metrics, devices }: Pick<View, 'id' | 'label'> & { metrics: Metric[]; devices?: boolean },
  query: TypedDocumentNode<OwnAnswer<Metrics>, VariablesOf<typeof Cpu>>,
  draw: (metrics: Metrics, context: ViewContext) => Omit<Drawing, 'window'>,
): View {
  const view: View<OwnAnswer<Metrics>> = {
    id,
    label,
    query,
    variables: ownVariables,
    csv: (subject) => ({ level: subject.level, ...filterFor(subject), metric: metrics.join(','), devices }),
    draw({ cluster }, context) {
      const measured = cluster?.component?.metrics;
      return measured && { window: measured.window, ...draw(measured, context) };
    },
  };
  return view;
}
