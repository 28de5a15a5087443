import type { Column } from '../output/render.js';
import { bytes, cores, decimal } from '../output/units.js';
import type { Placement, Pool } from './operations.js';

export interface Row extends Omit<Pool, 'metrics'> {
  cluster: string;
  /** Null if the cluster has no current metrics. */
  metrics: Pool['metrics'] | null;
  today?: Placement;
  recommended?: Placement;
}

const numeric = (
  key: string,
  header: string | false,
  value: (row: Row) => number | null | undefined,
  format?: (value: number) => string,
): Column<Row> => ({ key, header: header || undefined, format, value: (row) => value(row) ?? null });

const gpus = (count: number): string => String(Number(count.toFixed(2)));

/** A table omits the columns that no row has a value for. */
export function columnsFor(
  rows: Row[],
  { output, removable }: { output: string; removable?: boolean },
): Column<Row>[] {
  const severalClusters = new Set(rows.map(({ cluster }) => cluster)).size > 1;
  const hasGpus = rows.some(({ metrics }) => metrics?.gpu.allocatable);
  const hasPrices = rows.some(({ monthlyCost }) => monthlyCost !== null);
  const placements: Column<Row>[] = [
    numeric('removableNodes', 'REMOVABLE', ({ today }) => today?.removableNodes),
    numeric('monthlySavings', hasPrices && 'SAVED/MONTH', ({ today }) => today?.monthlySavings, decimal),
    numeric('advisedRemovableNodes', 'REMOVABLE-ADVISED', ({ recommended }) => recommended?.removableNodes),
    numeric(
      'advisedMonthlySavings',
      hasPrices && 'SAVED-ADVISED',
      ({ recommended }) => recommended?.monthlySavings,
      decimal,
    ),
    { key: 'removableNodeNames', value: ({ today }) => today?.removableNodeNames?.join(',') ?? null },
    { key: 'reason', value: ({ today }) => today?.reason ?? null },
    { key: 'advisedReason', value: ({ recommended }) => recommended?.reason ?? null },
  ];
  return [
    { key: 'cluster', header: severalClusters ? 'CLUSTER' : undefined, value: ({ cluster }) => cluster },
    { key: 'name', header: 'POOL', value: ({ name }) => name },
    numeric('nodeCount', 'NODES', ({ nodeCount }) => nodeCount),
    numeric('cpuUsageCores', 'CPU', ({ metrics }) => metrics?.cpu.used, cores),
    numeric('cpuRequestCores', 'CPU-REQ', ({ metrics }) => metrics?.cpu.requested, cores),
    numeric('cpuAllocatableCores', 'CPU-ALLOC', ({ metrics }) => metrics?.cpu.allocatable, cores),
    numeric('memoryWorkingSetBytes', 'MEMORY', ({ metrics }) => metrics?.memory.used, bytes),
    numeric('memoryRequestBytes', 'MEMORY-REQ', ({ metrics }) => metrics?.memory.requested, bytes),
    numeric('memoryAllocatableBytes', 'MEMORY-ALLOC', ({ metrics }) => metrics?.memory.allocatable, bytes),
    numeric('requestGpus', hasGpus && 'GPU-REQ', ({ metrics }) => metrics?.gpu.requested, gpus),
    numeric('allocatableGpus', hasGpus && 'GPU-ALLOC', ({ metrics }) => metrics?.gpu.allocatable, gpus),
    {
      key: 'fullAt',
      header: 'FULL-BY',
      value: ({ fullAt }) => (output === 'table' ? (fullAt?.slice(0, 10) ?? null) : fullAt),
    },
    { key: 'fullAtReason', value: ({ fullAtReason }) => fullAtReason },
    numeric('monthlyCost', hasPrices && 'COST/MONTH', ({ monthlyCost }) => monthlyCost, decimal),
    numeric('unpricedNodes', false, ({ unpricedNodes }) => unpricedNodes),
    ...(removable ? placements : []),
  ];
}
