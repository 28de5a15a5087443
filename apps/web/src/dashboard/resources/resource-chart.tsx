import { useMemo, type ReactNode } from 'react';
import { stringifyDocument } from 'urql';
import { playgroundLink } from '../../playground-link.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { TimeChart } from '../charts/time-chart.js';
import { DownloadButton } from '../export/download-button.js';
import type { Clock } from '../history/clock.js';
import type { Scope } from '../history/scope.js';
import { chosen } from '../navigation/search.js';
import { setParams, useParams } from '../navigation/use-params.js';
import { useRange } from '../navigation/use-range.js';
import { NoAnswer } from '../ui/no-answer.js';
import { Panel } from '../ui/panel.js';
import { Select } from '../ui/select.js';
import { Empty } from '../ui/states.js';
import type { Resource } from './catalogue.js';
import { Summary } from './summary.js';
import type { View, ViewContext } from './view.js';

interface ResourceChartProps {
  resource: Resource;
  scope: Scope;
  componentId: string;
}

export function ResourceChart({ resource, scope, componentId }: ResourceChartProps): ReactNode {
  const { title, views, param } = resource;
  const { input, linkTo } = useRange();
  const view = chosen(views, useParams().get(param));
  const { subject, clusterName } = scope;
  const context = { subject, componentId, input, linkTo };

  const actions = (
    <>
      {views.length > 1 && (
        <Select
          label={`${title} breakdown`}
          choices={views}
          value={view.id}
          onChange={(id) => setParams({ [param]: id === views[0].id ? null : id })}
        />
      )}
      <DownloadButton
        quiet
        name={`${subject.level === 'CLUSTER' ? clusterName : subject.name}-${param}`}
        download={{ file: 'metrics', params: { cluster: clusterName, ...view.csv(subject), ...input } }}
      />
      <a
        href={playgroundLink(stringifyDocument(view.query), view.variables(context))}
        target="_blank"
        aria-label={`Open the ${title} query in the playground`}
        title="Open in the playground"
      >
        Query ↗
      </a>
    </>
  );
  return (
    <Panel title={title} actions={actions}>
      {/* The key keeps one view's answer from being read as another's. */}
      <ViewChart key={view.id} resource={resource} view={view} context={context} clock={scope.clock} />
    </Panel>
  );
}

interface ViewChartProps {
  resource: Resource;
  view: View;
  context: ViewContext;
  clock: Clock;
}

function ViewChart({ resource, view, context, clock }: ViewChartProps): ReactNode {
  const { title, unit, absence } = resource;
  const { past } = useRange();
  const query = useRefreshingQuery({ query: view.query, variables: view.variables(context), frozen: past });
  const data: unknown = query.data;
  const drawing = useMemo(() => (data ? view.draw(data, context) : null), [data, view, context]);

  return (
    <div className="chart-body" aria-busy={query.outdated}>
      {!drawing || query.error ? (
        <NoAnswer query={query} />
      ) : drawing.lines.length === 0 ? (
        <Empty title="No samples">{absence ?? 'Nothing was measured in this range. Try a longer one.'}</Empty>
      ) : (
        <>
          <Summary drawing={drawing} unit={unit} clock={clock} />
          <TimeChart label={title} unit={unit} window={drawing.window} lines={drawing.lines} clock={clock} />
        </>
      )}
    </div>
  );
}
