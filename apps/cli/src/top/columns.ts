import type { Column } from '../output/render.js';
import type { TopQuery, Row } from './fetch-rows.js';

/** A table omits columns that are the same in every row. JSON and CSV always have the same fields. */
export function columnsFor(
  { level, metricColumns, filter, range }: TopQuery,
  severalClusters: boolean,
): Column<Row>[] {
  const runsOnNode = level === 'POD' || level === 'CONTAINER';
  const columns: (Column<Row> | false)[] = [
    { key: 'cluster', header: severalClusters ? 'CLUSTER' : undefined, value: ({ cluster }) => cluster },
    level !== 'NODE' && {
      key: 'namespace',
      header: filter.namespaces.length === 1 ? undefined : 'NAMESPACE',
      value: ({ component }) => component.namespace,
    },
    level === 'WORKLOAD' && { key: 'kind', header: 'KIND', value: ({ component }) => component.workloadKind },
    level === 'CONTAINER' && { key: 'pod', header: 'POD', value: ({ component }) => component.pod },
    { key: 'name', header: 'NAME', value: ({ component }) => component.name },
    runsOnNode && { key: 'node', value: ({ component }) => component.node },
    runsOnNode && { key: 'workload', value: ({ component }) => component.workload },
    ...metricColumns.map(({ key, name, format }) => ({
      key,
      format,
      header: name.toUpperCase(),
      value: ({ values }: Row) => values[key] ?? null,
    })),
    Boolean(range) && {
      key: 'state',
      header: 'STATE',
      value: ({ component }) => (component.alive ? 'alive' : 'stopped'),
    },
    { key: 'measuredAt', value: ({ measuredAt }) => measuredAt },
    runsOnNode && {
      key: 'status',
      header: 'STATUS',
      value: ({ component, isMeasured }) =>
        component.status ?? (component.alive && isMeasured ? 'Running' : null),
    },
  ];
  return columns.filter((column) => column !== false);
}
