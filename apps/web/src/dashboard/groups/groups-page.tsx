import type { ReactNode } from 'react';
import type { VariablesOf } from '../api/graphql.js';
import { METRICS } from '../api/schema-metrics.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { changeQueryString, findChoice } from '../navigation/query-string.js';
import { RangePicker } from '../navigation/range-picker.js';
import { setParams, useParams } from '../navigation/use-params.js';
import { useRange } from '../navigation/use-range.js';
import { PAGE_SIZE, Pager } from '../tables/pager.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { Select } from '../ui/select.js';
import { Empty } from '../ui/states.js';
import { argumentsIn, chartStep } from './grouping.js';
import { GroupsChart, type GroupsResult } from './groups-chart.js';
import { GroupsForm } from './groups-form.js';
import './groups-page.css';
import { GroupsTable } from './groups-table.js';
import { CpuRequested, CpuUsed, GpusRequested, MemoryRequested, MemoryUsed, Sent } from './operations.js';

const CHARTS = [
  { id: 'cpu', label: 'CPU used', metric: 'CPU_USAGE_CORES', query: CpuUsed },
  { id: 'cpu-request', label: 'CPU requested', metric: 'CPU_REQUEST_CORES', query: CpuRequested },
  { id: 'memory', label: 'Memory used', metric: 'MEMORY_WORKING_SET_BYTES', query: MemoryUsed },
  { id: 'memory-request', label: 'Memory requested', metric: 'MEMORY_REQUEST_BYTES', query: MemoryRequested },
  { id: 'gpu-request', label: 'GPUs requested', metric: 'GPU_REQUEST_GPUS', query: GpusRequested },
  { id: 'sent', label: 'Network sent', metric: 'NETWORK_TRANSMIT_BYTES_PER_SECOND', query: Sent },
] as const;

interface ResultsProps {
  chart: (typeof CHARTS)[number];
  grouping: ReturnType<typeof argumentsIn>;
}

function Results({ chart: { label, metric, query: document }, grouping }: ResultsProps): ReactNode {
  const { range, input, past } = useRange();
  const after = useParams().get('after');
  const query = useRefreshingQuery<GroupsResult, VariablesOf<typeof CpuUsed>>({
    query: document,
    variables: { ...grouping, metric, range: input, step: chartStep(range), first: PAGE_SIZE, after },
    // A cursor fixes the window.
    frozen: past || after !== null,
  });
  const page = query.data?.groups;
  if (!page) return <LoadingOrError query={query} />;
  if (page.items.length === 0) {
    return <Empty title="Nothing matches in this range">Clear a filter, or try a longer range.</Empty>;
  }
  return (
    <div className="stack" aria-busy={query.outdated}>
      <GroupsChart label={label} unit={METRICS[metric].unit} page={page} />
      <GroupsTable by={grouping.by} groups={page.items} />
      <Pager after={after} page={page} counted="in this range, with their averages" busy={query.outdated} />
    </div>
  );
}

/** Totals across the fleet for each team, node pool or other group, and one workload in each of its clusters. */
export function GroupsPage(): ReactNode {
  const params = useParams();
  const chart = findChoice(CHARTS, params.get('chart'));
  const grouping = argumentsIn(params);
  const { workload } = grouping.filter;
  const formKey = changeQueryString(params.toString(), {
    last: null,
    from: null,
    to: null,
    chart: null,
    after: null,
  });
  return (
    <Page
      title={grouping.level === 'WORKLOAD' ? `${workload ?? ''} across clusters` : 'Groups'}
      actions={<RangePicker />}
    >
      <GroupsForm key={formKey} params={params} />
      <Panel
        title={chart.label}
        actions={
          <Select
            label="What to chart and rank by"
            choices={CHARTS}
            value={chart.id}
            onChange={(id) => setParams({ chart: id, after: null })}
          />
        }
      >
        {/* The key drops an earlier result, which would be shown under the wrong headings or in the wrong unit. */}
        <Results key={`${chart.id} ${formKey}`} chart={chart} grouping={grouping} />
      </Panel>
    </Page>
  );
}
