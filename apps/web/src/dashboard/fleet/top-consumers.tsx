import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../api/graphql.js';
import { usePermissions } from '../api/permissions.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { sumOfKnown } from '../charts/line.js';
import { SPARKLINE_POINTS } from '../charts/sparkline.js';
import { formatBytes, formatCores, formatPercent } from '../format/units.js';
import { levelNames } from '../history/component-identity.js';
import type { Level } from '../navigation/paths.js';
import { findChoice } from '../navigation/query-string.js';
import { stepFor } from '../navigation/range.js';
import { setParams, useParams } from '../navigation/use-params.js';
import { useRange } from '../navigation/use-range.js';
import { MetricValue } from '../tables/metric-value.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Panel } from '../ui/panel.js';
import { Select } from '../ui/select.js';
import { Empty } from '../ui/states.js';
import { Table, type Column } from '../ui/table.js';
import { useClusterSelector } from './cluster-filter.js';
import { FleetComponent, FleetComponentName } from './fleet-component.js';

const Top = graphql(
  `
    query Top(
      $level: Level!
      $totalLevel: Level!
      $metric: Metric!
      $range: TimeRange
      $step: Duration
      $first: Int
      $isCpu: Boolean!
      $clusterSelector: String
    ) {
      clusters(labelSelector: $clusterSelector) {
        id
        metrics(level: $totalLevel, rankBy: { metric: $metric, by: TOTAL }, range: $range, first: 0) {
          all: others {
            total
          }
        }
      }
      top(
        level: $level
        rankBy: { metric: $metric, by: TOTAL }
        range: $range
        step: $step
        first: $first
        clusterSelector: $clusterSelector
      ) {
        component {
          ...FleetComponent
        }
        cpu @include(if: $isCpu) {
          used: usageCores {
            total
            values
            average
            max
          }
        }
        memory @skip(if: $isCpu) {
          used: workingSetBytes {
            total
            values
            average
            max
          }
        }
      }
    }
  `,
  [FleetComponent],
);

type Consumer = ResultOf<typeof Top>['top'][number];

const LISTED = 10;

const resources = {
  cpu: { title: 'Top CPU', metric: 'CPU_USAGE_CORES', format: formatCores },
  memory: { title: 'Top memory', metric: 'MEMORY_WORKING_SET_BYTES', format: formatBytes },
} as const;

function choiceOf(level: Level): { id: string; label: string; level: Level } {
  return { id: levelNames[level].one, label: levelNames[level].many, level };
}

const NAMESPACED = [choiceOf('WORKLOAD'), choiceOf('POD'), choiceOf('NAMESPACE')] as const;
const ALL = [...NAMESPACED, choiceOf('NODE')] as const;

export function TopConsumers({ resource }: { resource: keyof typeof resources }): ReactNode {
  const { title, metric, format } = resources[resource];
  const { range, input, past } = useRange();
  const choices = usePermissions().seesNodes ? ALL : NAMESPACED;
  const { id, level } = findChoice(choices, useParams().get(resource));
  const query = useRefreshingQuery({
    query: Top,
    variables: {
      level,
      // Namespaces add up to the same total as pods or workloads do, and there are fewer to read.
      totalLevel: level === 'NODE' ? level : 'NAMESPACE',
      metric,
      range: input,
      step: stepFor(range, SPARKLINE_POINTS),
      first: LISTED,
      isCpu: resource === 'cpu',
      clusterSelector: useClusterSelector(),
    },
    frozen: past,
  });

  const whole = sumOfKnown(query.data?.clusters.map(({ metrics }) => metrics?.all?.total) ?? []);
  const shareOf = (total: number | null | undefined): number | null =>
    whole && total != null ? Math.min(1, total / whole) : null;
  const columns: Column<Consumer>[] = [
    { header: 'Name', cell: ({ component }) => <FleetComponentName component={component} /> },
    { header: 'Share', numeric: true, cell: (row) => formatPercent(shareOf(row[resource]?.used.total)) },
    {
      header: 'Average',
      numeric: true,
      cell: (row) => (
        <MetricValue text={format(row[resource]?.used.average)} trend={row[resource]?.used.values} />
      ),
    },
    { header: 'Peak', numeric: true, cell: (row) => format(row[resource]?.used.max) },
  ];
  const rows = query.data?.top;
  const listedShare = shareOf(sumOfKnown(rows?.map((row) => row[resource]?.used.total) ?? []));
  const others =
    rows?.length === LISTED && listedShare !== null
      ? ['All others', formatPercent(1 - listedShare)]
      : undefined;
  return (
    <Panel
      title={title}
      actions={
        <Select
          label={`${title} among`}
          choices={choices}
          value={id}
          onChange={(next) => setParams({ [resource]: next })}
        />
      }
    >
      <div aria-busy={query.outdated}>
        {!rows ? (
          <LoadingOrError query={query} />
        ) : rows.length === 0 ? (
          <Empty title="Nothing was measured in this range">
            Wait for the first round, or try a longer range.
          </Empty>
        ) : (
          <Table
            label={title}
            columns={columns}
            rows={rows}
            rowKey={({ component }) => component.id}
            footer={others}
          />
        )}
      </div>
    </Panel>
  );
}
