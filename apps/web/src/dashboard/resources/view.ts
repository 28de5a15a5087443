import type { DocumentNode } from 'graphql';
import type { AnyVariables, TypedDocumentNode } from 'urql';
import type { ResultOf, VariablesOf } from '../api/graphql.js';
import type { Axis } from '../charts/fragments.js';
import type { Line } from '../charts/line.js';
import type { Statistics } from '../history/figures.js';
import type { Subject } from '../navigation/paths.js';
import type { useRange } from '../navigation/use-range.js';
import type { Cpu } from './total-queries.js';

export interface ViewContext extends Pick<ReturnType<typeof useRange>, 'input' | 'linkTo'> {
  subject: Subject;
  componentId: string;
}

export interface Drawing {
  window: ResultOf<typeof Axis>;
  lines: Line[];
  /** The series to sum up above the chart, by what follows the figure. */
  headlines?: Record<string, Statistics | undefined>;
  /** How many parts there are, of which the lines are the largest. */
  partCount?: number | null;
}

/** One way to chart a resource: its total, or a breakdown. */
export interface View<Data = unknown> {
  id: string;
  label: string;
  query: DocumentNode;
  variables: (context: ViewContext) => AnyVariables;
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
  { id, label }: Pick<View, 'id' | 'label'>,
  query: TypedDocumentNode<OwnAnswer<Metrics>, VariablesOf<typeof Cpu>>,
  draw: (metrics: Metrics, context: ViewContext) => Omit<Drawing, 'window'>,
): View {
  const view: View<OwnAnswer<Metrics>> = {
    id,
    label,
    query,
    variables: ownVariables,
    draw({ cluster }, context) {
      const metrics = cluster?.component?.metrics;
      return metrics && { window: metrics.window, ...draw(metrics, context) };
    },
  };
  return view;
}
