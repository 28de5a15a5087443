import { useMemo, type ReactNode } from 'react';
import { Link } from 'wouter';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { TimeChart } from '../charts/time-chart.js';
import { formatIn, type Unit } from '../format/units.js';
import { clockOf, type Clock } from '../history/clock.js';
import { distinguishingId, levelNames, subjectOf } from '../history/identity.js';
import { pathOf } from '../navigation/paths.js';
import { rangeInput, rangeParams } from '../navigation/range.js';
import { changedSearch } from '../navigation/search.js';
import { useRange } from '../navigation/use-range.js';
import '../resources/resource-charts.css';
import { cpuTotal, memoryTotal, storageTotal } from '../resources/total-views.js';
import type { View, ViewContext } from '../resources/view.js';
import { NoAnswer } from '../ui/no-answer.js';
import { Panel } from '../ui/panel.js';
import { Empty } from '../ui/states.js';
import { IncidentMarkers } from './incident-markers.js';
import { leadUpTo } from './lead-up.js';
import type { Incident } from './operations.js';

interface Chart {
  title: string;
  unit: Unit;
  view: View;
}

const MEMORY: Chart = { title: 'Memory', unit: 'bytes', view: memoryTotal };
const CPU: Chart = { title: 'CPU', unit: 'cores', view: cpuTotal };
const STORAGE: Chart = { title: 'Storage', unit: 'bytes', view: storageTotal };

/** Usage against the limits. A drag puts a span in the address, which then takes the place of the lead-up. */
export function IncidentCharts({ incident }: { incident: Incident }): ReactNode {
  const { kind, cluster, component, metrics } = incident;
  const { range, linkTo } = useRange();
  if (!metrics) {
    return (
      <Panel title="Usage">
        <p className="muted">No round had measured this {levelNames[component.level].one} by then.</p>
      </Panel>
    );
  }
  const span = 'from' in range ? range : leadUpTo(incident);
  const subject = subjectOf(cluster.id, component);
  const context = { subject, componentId: component.id, input: rangeInput(span), linkTo };
  const more =
    pathOf(subject) + changedSearch('', { ...rangeParams(span), id: distinguishingId(component) ?? null });
  const clock = clockOf(cluster);
  const frozen = span.to < clock.unsettledSince;
  return (
    <IncidentMarkers subject={subject} range={context.input} frozen={frozen}>
      <div className="resource-charts pairs">
        {(kind === 'EVICTION' ? [STORAGE, MEMORY] : [MEMORY, CPU]).map((chart) => (
          <Panel key={chart.title} title={chart.title} actions={<Link href={more}>All charts</Link>}>
            <LeadUpChart {...chart} context={context} clock={clock} frozen={frozen} />
          </Panel>
        ))}
      </div>
    </IncidentMarkers>
  );
}

interface LeadUpChartProps extends Chart {
  context: ViewContext;
  clock: Clock;
  frozen: boolean;
}

function LeadUpChart({ title, unit, view, context, clock, frozen }: LeadUpChartProps): ReactNode {
  const query = useRefreshingQuery({ query: view.query, variables: view.variables(context), frozen });
  const data: unknown = query.data;
  const drawing = useMemo(() => (data ? view.draw(data, context) : null), [data, view, context]);
  return (
    <div className="chart-body" aria-busy={query.outdated}>
      {!data || query.error ? (
        <NoAnswer query={query} />
      ) : !drawing?.lines.length ? (
        <Empty title="No samples">Nothing was measured at this time.</Empty>
      ) : (
        <>
          <p className="summary muted">
            <strong>{formatIn[unit](drawing.headlines?.used?.max)}</strong> at the highest sample
          </p>
          <TimeChart label={title} unit={unit} window={drawing.window} lines={drawing.lines} clock={clock} />
        </>
      )}
    </div>
  );
}
