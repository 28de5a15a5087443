import type { ReportRow } from './operations.js';

export const rowKindNames = { UNLABELLED: 'Unlabeled', SYSTEM: 'System', IDLE: 'Idle', TOTAL: 'Total' };

/** The names that identify a row, outermost first. */
export const namesOf = ({ cluster, pool, labelValue, namespace, workload }: ReportRow): string[] =>
  [cluster, pool, labelValue, namespace, workload].filter((name) => name !== null);

export const keyOf = (row: ReportRow): string =>
  JSON.stringify([
    row.kind,
    row.cluster,
    row.pool,
    row.labelValue,
    row.namespace,
    row.workloadKind,
    row.workload,
  ]);

/** Formats coverage rounded down, so that a gap never shows as 100%. */
export const formatCoverage = (fraction: number): string => `${Math.floor(fraction * 1000 + 1e-6) / 10}%`;
