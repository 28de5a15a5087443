import { useMemo, type ReactNode } from 'react';
import { stringifyDocument } from 'urql';
import { BASE_PATH } from '../../base-path.js';
import { playgroundLink } from '../../playground-link.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { TimeChart } from '../charts/time-chart.js';
import { DownloadButton } from '../export/download-button.js';
import type { CollectionTimes } from '../history/collection-times.js';
import type { PageScope } from '../history/page-scope.js';
import { findChoice } from '../navigation/query-string.js';
import { setParams, useParams } from '../navigation/use-params.js';
import { useRange } from '../navigation/use-range.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Panel } from '../ui/panel.js';
import { Select } from '../ui/select.js';
import { Empty } from '../ui/states.js';
import { viewOfMetric, type Resource } from './catalog.js';
import { ChartSummary } from './chart-summary.js';
import { unitOf, type ChartView, type ViewContext } from './chart-view.js';

interface ResourceChartProps {
  resource: Resource;
  scope: PageScope;
  componentId: string;
}

export function ResourceChart({ resource, scope, componentId }: ResourceChartProps): ReactNode {
  const { title, views, param } = resource;
  const { input, linkTo } = useRange();
  const params = useParams();
  // A finding links to the chart of its metric.
  const linkedView = viewOfMetric(resource, params.get('metric'));
  const view = linkedView ?? findChoice(views, params.get(param));
  const { address, clusterName } = scope;
  const context = useMemo(
    () => ({ address, componentId, input, linkTo }),
    [address, componentId, input, linkTo],
  );

  const actions = (
    <>
      {views.length > 1 && (
        <Select
          label={`${title} breakdown`}
          choices={views}
          value={view.id}
          onChange={(id) => setParams({ [param]: id === views[0].id ? null : id, metric: null })}
        />
      )}
      <DownloadButton
        quiet
        name={`${address.level === 'CLUSTER' ? clusterName : address.name}-${param}`}
        download={{ file: 'metrics', params: { cluster: clusterName, ...view.csv(address), ...input } }}
      />
      <a
        href={BASE_PATH + playgroundLink(stringifyDocument(view.query), view.variables(context))}
        target="_blank"
        aria-label={`Open the ${title} query in the playground`}
        title="Open in the playground"
      >
        Query ↗
      </a>
    </>
  );
  return (
    <Panel title={title} actions={actions} highlighted={linkedView !== undefined}>
      {/* The key prevents one view's result from being read as another's. */}
      <ViewChart
        key={view.id}
        resource={resource}
        view={view}
        context={context}
        collectionTimes={scope.collectionTimes}
      />
    </Panel>
  );
}

interface ViewChartProps {
  resource: Resource;
  view: ChartView;
  context: ViewContext;
  collectionTimes: CollectionTimes;
}

function ViewChart({ resource, view, context, collectionTimes }: ViewChartProps): ReactNode {
  const { title } = resource;
  const unit = unitOf(view);
  const emptyText = view.emptyText ?? resource.emptyText;
  const { past } = useRange();
  const query = useRefreshingQuery({ query: view.query, variables: view.variables(context), frozen: past });
  const data: unknown = query.data;
  const chartData = useMemo(() => (data ? view.draw(data, context) : null), [data, view, context]);

  return (
    <div className="chart-body" aria-busy={query.outdated}>
      {!chartData || query.error ? (
        <LoadingOrError query={query} />
      ) : chartData.lines.length === 0 ? (
        <Empty title="No samples">
          {emptyText ?? 'Nothing was measured in this range. Try a longer one.'}
        </Empty>
      ) : (
        <>
          <ChartSummary chartData={chartData} unit={unit} collectionTimes={collectionTimes} />
          <TimeChart
            label={title}
            unit={unit}
            window={chartData.window}
            lines={chartData.lines}
            collectionTimes={collectionTimes}
          />
        </>
      )}
    </div>
  );
}
