import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../api/graphql.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { SPARKLINE_POINTS } from '../charts/sparkline.js';
import { formatCount, formatPercent } from '../format/units.js';
import { stepFor } from '../navigation/range.js';
import { useRange } from '../navigation/use-range.js';
import { MetricValue } from '../tables/metric-value.js';
import { Panel } from '../ui/panel.js';
import { Table, type Column } from '../ui/table.js';
import { useClusterSelector } from './cluster-filter.js';
import { FleetComponent, FleetComponentName } from './fleet-component.js';

const TopTroubled = graphql(
  `
    query TopTroubled(
      $rankBy: Ranking!
      $isThrottling: Boolean!
      $range: TimeRange
      $step: Duration
      $clusterSelector: String
    ) {
      top(
        level: WORKLOAD
        rankBy: $rankBy
        range: $range
        step: $step
        first: 5
        clusterSelector: $clusterSelector
      ) {
        component {
          ...FleetComponent
        }
        throttling: cpu @include(if: $isThrottling) {
          series: throttledFraction {
            values
            average
          }
        }
        restarts: status @skip(if: $isThrottling) {
          series: restarts {
            values
            average
          }
        }
      }
    }
  `,
  [FleetComponent],
);

type Workload = ResultOf<typeof TopTroubled>['top'][number];

/** A workload is listed from the value `least`. */
const TROUBLES = {
  throttling: {
    title: 'Most throttled',
    header: 'CPU periods throttled',
    rankBy: { metric: 'CPU_THROTTLED_FRACTION', by: 'AVERAGE' },
    format: formatPercent,
    least: 0.01,
  },
  restarts: {
    title: 'Most restarts',
    header: 'Restarts',
    rankBy: { metric: 'STATUS_RESTARTS', by: 'TOTAL' },
    format: formatCount,
    least: 1,
  },
} as const;

/** Lists the fleet's most throttled or most restarted workloads, if there are any. */
export function TopTroubles({ trouble }: { trouble: keyof typeof TROUBLES }): ReactNode {
  const { title, header, rankBy, format, least } = TROUBLES[trouble];
  const { range, input, past } = useRange();
  const { data, outdated } = useRefreshingQuery({
    query: TopTroubled,
    variables: {
      rankBy,
      isThrottling: trouble === 'throttling',
      range: input,
      step: stepFor(range, SPARKLINE_POINTS),
      clusterSelector: useClusterSelector(),
    },
    frozen: past,
  });
  const rows = data?.top.filter((row) => (row[trouble]?.series.average ?? 0) >= least) ?? [];
  if (rows.length === 0) return null;
  const columns: Column<Workload>[] = [
    { header: 'Workload', cell: ({ component }) => <FleetComponentName component={component} /> },
    {
      header,
      numeric: true,
      cell: (row) => (
        <MetricValue text={format(row[trouble]?.series.average)} trend={row[trouble]?.series.values} />
      ),
    },
  ];
  return (
    <Panel title={title}>
      <div aria-busy={outdated}>
        <Table label={title} columns={columns} rows={rows} rowKey={({ component }) => component.id} />
      </div>
    </Panel>
  );
}
