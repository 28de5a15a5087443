import type { Column } from '../output/render.js';
import { bytes, cores, decimal, duration, percent, signed } from '../output/units.js';
import type { Recommendation } from './fetch-recommendations.js';

const isThrottled = ({ risks }: Recommendation): boolean => risks.includes('CPU_THROTTLED');

/** A table has no column for limits, so only the reason shows what happens to one that throttles. */
const needsReason = (row: Recommendation): boolean =>
  row.requests?.cpuCores == null || row.requests.memoryBytes === null || isThrottled(row);

const numeric = (
  key: string,
  header: string | undefined,
  format: (value: number) => string,
  value: (row: Recommendation) => number | null | undefined,
): Column<Recommendation> => ({ key, header, format, value: (row) => value(row) ?? null });

/** A table omits columns that are the same in every row, and most reasons. */
export function columnsFor(
  rows: Recommendation[],
  { output, namespaces }: { output: string; namespaces: string[] },
): Column<Recommendation>[] {
  const severalClusters = new Set(rows.map(({ workload }) => workload.cluster.name)).size > 1;
  const role: Column<Recommendation> = {
    key: 'role',
    header: rows.some((row) => row.role !== null) ? 'ROLE' : undefined,
    value: (row) => row.role,
  };
  const throttled = numeric('throttledFraction', 'THROTTLED', percent, (row) =>
    output !== 'table' || isThrottled(row) ? row.throttledFraction : null,
  );
  const savings = numeric('monthlySavings', 'SAVED/MONTH', decimal, (row) => row.monthlySavings);
  return [
    {
      key: 'cluster',
      header: severalClusters ? 'CLUSTER' : undefined,
      value: ({ workload }) => workload.cluster.name,
    },
    {
      key: 'namespace',
      header: namespaces.length === 1 ? undefined : 'NAMESPACE',
      value: ({ workload }) => workload.namespace,
    },
    { key: 'kind', header: 'KIND', value: ({ workload }) => workload.workloadKind },
    { key: 'name', header: 'NAME', value: ({ workload }) => workload.name },
    ...(output === 'table' ? [role] : []),
    { key: 'container', header: 'CONTAINER', value: ({ container }) => container },
    { key: 'replicas', value: ({ replicas }) => replicas },
    numeric('cpuRequestCores', 'CPU', cores, (row) => row.currentRequests.cpuCores),
    numeric('cpuLimitCores', undefined, cores, (row) => row.currentLimits.cpuCores),
    numeric('advisedCpuCores', 'CPU-ADVISED', cores, (row) => row.requests?.cpuCores),
    numeric('freedCpuCores', 'CPU-FREED', signed(cores), (row) => row.freedCpuCores),
    ...(output === 'table' && rows.some(isThrottled) ? [throttled] : []),
    numeric('memoryRequestBytes', 'MEMORY', bytes, (row) => row.currentRequests.memoryBytes),
    numeric('memoryLimitBytes', undefined, bytes, (row) => row.currentLimits.memoryBytes),
    numeric('advisedMemoryBytes', 'MEMORY-ADVISED', bytes, (row) => row.requests?.memoryBytes),
    numeric('freedMemoryBytes', 'MEMORY-FREED', signed(bytes), (row) => row.freedMemoryBytes),
    ...(output === 'table' && rows.some((row) => row.monthlySavings !== null) ? [savings] : []),
    numeric('historySeconds', 'HISTORY', duration, (row) => row.historySeconds),
    { key: 'risks', header: 'RISKS', value: ({ risks }) => risks.join(',') },
    {
      key: 'reason',
      header: rows.some(needsReason) ? 'REASON' : undefined,
      value: (row) => (output !== 'table' || needsReason(row) ? row.reason : null),
    },
    ...(output === 'table' ? [] : [role]),
    numeric('advisedCpuLimitCores', undefined, cores, (row) => row.limits?.cpuCores),
    numeric('advisedMemoryLimitBytes', undefined, bytes, (row) => row.limits?.memoryBytes),
    ...(output === 'table' ? [] : [throttled]),
    numeric('throttledLimitCores', undefined, cores, (row) => row.throttledLimitCores),
    ...(output === 'table' ? [] : [savings]),
  ];
}
