import type { Column } from '../output/render.js';
import { bytes, decimal } from '../output/units.js';
import type { UsageRow } from './operations.js';
import { groupingsOf, type UsageOptions } from './options.js';

export type Row = UsageRow & { period: string; coverage: number };

const column = (key: keyof Row, header?: string | false, format = decimal): Column<Row> => ({
  key,
  header: header || undefined,
  format,
  value: (row) => row[key],
});

/** Scripts may read the CSV by position, so the columns that it did not always have come last. */
const LAST_IN_CSV = new Set(['pool', 'gpuHours', 'sharedCost', 'unpricedCoreHours', 'unpricedGpuHours']);

/** In a table, a row that is not a group shows its kind, such as (idle), in the last name column. */
export function columnsFor(options: UsageOptions, rows: readonly Row[]): Column<Row>[] {
  const has = (key: keyof Row): boolean => rows.some((row) => row[key] !== null);
  const by = groupingsOf(options);
  const names = [
    column('cluster', by.has('cluster') && 'CLUSTER'),
    column('pool', by.has('pool') && 'POOL'),
    column('namespace', (by.has('namespace') || by.has('workload')) && 'NAMESPACE'),
    column('workloadKind', by.has('workload') && 'KIND'),
    column('workload', by.has('workload') && 'WORKLOAD'),
    column('labelValue', options.label?.trim().toUpperCase()),
  ];
  const last = options.output === 'table' ? names.findLast(({ header }) => header) : undefined;
  const withKind = ({ value, ...rest }: Column<Row>): Column<Row> => ({
    ...rest,
    value: (row) =>
      row.kind === 'GROUP' ? value(row) : `${value(row) ?? ''} (${row.kind.toLowerCase()})`.trim(),
  });
  const columns = [
    column('period', options.period && 'PERIOD'),
    column('kind'),
    ...names.map((each) => (each === last ? withKind(each) : each)),
    column('usedCoreHours', 'CORE-H-USED'),
    column('requestedCoreHours', 'CORE-H-REQUESTED'),
    column('allocatedCoreHours', 'CORE-H-ALLOCATED'),
    column('usedGibHours', 'GIB-H-USED'),
    column('requestedGibHours', 'GIB-H-REQUESTED'),
    column('allocatedGibHours', 'GIB-H-ALLOCATED'),
    column('gpuHours', has('gpuHours') && 'GPU-H'),
    column('claimGibHours', 'CLAIM-GIB-H'),
    column('sentBytes', 'SENT', bytes),
    column('sharedCost', has('sharedCost') && 'SHARED-COST'),
    column('cost', has('cost') && 'COST'),
    column('unpricedCoreHours'),
    column('unpricedGpuHours'),
    column('coverage'),
  ];
  if (options.output !== 'csv') return columns;
  return columns.sort((a, b) => Number(LAST_IN_CSV.has(a.key)) - Number(LAST_IN_CSV.has(b.key)));
}
