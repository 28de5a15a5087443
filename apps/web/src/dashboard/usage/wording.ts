import type { Row } from './operations.js';

export const kindNames = { UNLABELLED: 'Unlabelled', SYSTEM: 'System', IDLE: 'Idle', TOTAL: 'Total' };

/** What tells a row from the others, outermost first. */
export const namesOf = ({ cluster, labelValue, namespace, workload }: Row): string[] =>
  [cluster, labelValue, namespace, workload].filter((name) => name !== null);

export const keyOf = (row: Row): string =>
  JSON.stringify([row.kind, row.cluster, row.labelValue, row.namespace, row.workloadKind, row.workload]);

/** Rounded down, so that a gap never reads as 100%. */
export const formatCoverage = (fraction: number): string => `${Math.floor(fraction * 1000 + 1e-6) / 10}%`;
