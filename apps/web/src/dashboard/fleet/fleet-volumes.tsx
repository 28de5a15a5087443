import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../api/graphql.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { formatAgo, formatTimeLeft } from '../format/time.js';
import { formatBytes, formatCount, formatPercent } from '../format/units.js';
import { collectionTimesOf, timesForComponent, type WithCurrentRound } from '../history/collection-times.js';
import { ComponentIdentity } from '../history/component-identity.js';
import { ComponentLink } from '../history/component-link.js';
import { isStale, Statistics } from '../history/statistics.js';
import { findChoice } from '../navigation/query-string.js';
import { setParams, useParams } from '../navigation/use-params.js';
import { useRange } from '../navigation/use-range.js';
import { fullness } from '../tables/metric-columns.js';
import { MetricValue } from '../tables/metric-value.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Panel } from '../ui/panel.js';
import { Select } from '../ui/select.js';
import { Empty } from '../ui/states.js';
import { Table, type Column } from '../ui/table.js';
import { useClusterSelector } from './cluster-filter.js';

const FullestVolumes = graphql(
  `
    query FullestVolumes($clusterSelector: String, $range: TimeRange, $first: Int) {
      metrics(
        level: CLAIM
        clusterSelector: $clusterSelector
        rankBy: { metric: STORAGE_USED_FRACTION, by: LATEST }
        range: $range
        first: $first
      ) {
        totalCount
        items {
          component {
            ...ComponentIdentity
            cluster {
              id
              name
            }
          }
          storage {
            fullAt
            usedFraction {
              ...Statistics
            }
            usedBytes {
              ...Statistics
            }
            capacityBytes {
              ...Statistics
            }
            availableBytes {
              min
              ...Statistics
            }
          }
        }
      }
    }
  `,
  [ComponentIdentity, Statistics],
);

/** The user picks the list's length instead of paging, because a cursor would fix the time range. */
const LENGTHS = [
  { id: '10', label: 'Fullest 10' },
  { id: '100', label: 'Fullest 100' },
  { id: '1000', label: 'Fullest 1,000' },
] as const;

type Cluster = { id: string } & WithCurrentRound;
type Volume = ResultOf<typeof FullestVolumes>['metrics']['items'][number];

function columnsFor(clusters: Cluster[], past: boolean): Column<Volume>[] {
  function fullnessCell(volume: Volume): ReactNode {
    const series = fullness(volume);
    const cluster = clusters.find(({ id }) => id === volume.component.cluster.id);
    const stale =
      !past &&
      series &&
      cluster &&
      isStale(series, timesForComponent(volume.component, collectionTimesOf(cluster)));
    const age = stale ? formatAgo(series.latestAt) : undefined;
    return <MetricValue text={formatPercent(series?.latest)} share={series?.latest ?? null} age={age} />;
  }
  const columns: Column<Volume>[] = [
    {
      header: 'Name',
      cell: ({ component }) => <ComponentLink clusterId={component.cluster.id} component={component} />,
    },
    { header: 'Full', numeric: true, cell: fullnessCell },
    { header: 'Cluster', cell: ({ component }) => component.cluster.name },
    { header: 'Namespace', cell: ({ component }) => component.namespace },
    { header: 'Used', numeric: true, cell: ({ storage }) => formatBytes(storage.usedBytes.latest) },
    { header: 'Free', numeric: true, cell: ({ storage }) => formatBytes(storage.availableBytes.latest) },
    { header: 'Capacity', numeric: true, cell: ({ storage }) => formatBytes(storage.capacityBytes.latest) },
  ];
  if (past) return columns;
  return [
    ...columns,
    { header: 'Full in', numeric: true, cell: ({ storage }) => formatTimeLeft(storage.fullAt) },
  ];
}

/** The PVCs of every cluster, fullest first by their latest samples in the range. */
export function FleetVolumes({ clusters }: { clusters: Cluster[] }): ReactNode {
  const { input, past } = useRange();
  const length = findChoice(LENGTHS, useParams().get('volumes')).id;
  const query = useRefreshingQuery({
    query: FullestVolumes,
    variables: { clusterSelector: useClusterSelector(), range: input, first: Number(length) },
    frozen: past,
  });
  const { data, outdated } = query;
  return (
    <Panel
      title="Volumes"
      actions={
        <Select
          label="How many volumes"
          choices={LENGTHS}
          value={length}
          onChange={(volumes) => setParams({ volumes })}
        />
      }
    >
      {!data ? (
        <LoadingOrError query={query} />
      ) : data.metrics.totalCount === 0 ? (
        <Empty title="No volume was measured in this range">A PVC is listed once a pod has mounted it.</Empty>
      ) : (
        <div className="stack" aria-busy={outdated}>
          <Table
            label="Volumes"
            columns={columnsFor(clusters, past)}
            rows={data.metrics.items}
            rowKey={({ component }) => component.id}
          />
          <p className="muted">{formatCount(data.metrics.totalCount)} measured in this range</p>
        </div>
      )}
    </Panel>
  );
}
