import { useMemo, type ReactNode } from 'react';
import { Link } from 'wouter';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { TimeChart } from '../charts/time-chart.js';
import { formatIn } from '../format/units.js';
import { collectionTimesOf, type CollectionTimes } from '../history/collection-times.js';
import { addressOf, levelNames, linkToComponent } from '../history/component-identity.js';
import { rangeInput, rangeParams } from '../navigation/range.js';
import { useRange } from '../navigation/use-range.js';
import { unitOf, type ChartView, type ViewContext } from '../resources/chart-view.js';
import '../resources/resource-charts.css';
import { cpuTotal, memoryTotal, storageTotal } from '../resources/total-views.js';
import { ChangeMarkers } from '../timeline/change-markers.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Panel } from '../ui/panel.js';
import { Empty } from '../ui/states.js';
import { chartSpanOf } from './chart-span.js';
import type { Incident } from './operations.js';

interface Chart {
  title: string;
  view: ChartView;
}

const MEMORY: Chart = { title: 'Memory', view: memoryTotal };
const CPU: Chart = { title: 'CPU', view: cpuTotal };
const STORAGE: Chart = { title: 'Storage', view: storageTotal };

/**
 * Charts usage against limits around the incident. Dragging on a chart puts a span in the URL, which replaces the
 * default span.
 */
export function IncidentCharts({ incident }: { incident: Incident }): ReactNode {
  const { kind, cluster, component, metrics } = incident;
  const { range, linkTo } = useRange();
  if (!metrics) {
    return (
      <Panel title="Usage">
        <p className="muted">This {levelNames[component.level].one} had not been measured yet.</p>
      </Panel>
    );
  }
  const span = 'from' in range ? range : chartSpanOf(incident);
  const address = addressOf(cluster.id, component);
  const context = { address, componentId: component.id, input: rangeInput(span), linkTo };
  const more = linkToComponent(cluster.id, component, rangeParams(span));
  const collectionTimes = collectionTimesOf(cluster);
  const frozen = span.to < collectionTimes.inProgressSince;
  return (
    <ChangeMarkers clusterId={cluster.id} componentId={component.id} range={context.input} frozen={frozen}>
      <div className="resource-charts pairs">
        {(kind === 'EVICTION' ? [STORAGE, MEMORY] : [MEMORY, CPU]).map((chart) => (
          <Panel key={chart.title} title={chart.title} actions={<Link href={more}>All charts</Link>}>
            <IncidentChart {...chart} context={context} collectionTimes={collectionTimes} frozen={frozen} />
          </Panel>
        ))}
      </div>
    </ChangeMarkers>
  );
}

interface IncidentChartProps extends Chart {
  context: ViewContext;
  collectionTimes: CollectionTimes;
  frozen: boolean;
}

function IncidentChart({ title, view, context, collectionTimes, frozen }: IncidentChartProps): ReactNode {
  const query = useRefreshingQuery({ query: view.query, variables: view.variables(context), frozen });
  const unit = unitOf(view);
  const data: unknown = query.data;
  const chartData = useMemo(() => (data ? view.draw(data, context) : null), [data, view, context]);
  return (
    <div className="chart-body" aria-busy={query.outdated}>
      {!data || query.error ? (
        <LoadingOrError query={query} />
      ) : !chartData?.lines.length ? (
        <Empty title="No samples">Nothing was measured at this time.</Empty>
      ) : (
        <>
          <p className="summary muted">
            <strong>{formatIn[unit](chartData.summarySeries?.used?.max)}</strong> at the highest sample
          </p>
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
