import type { ReactNode } from 'react';
import { Table, type Column } from '../ui/table.js';
import type { Recommendation } from './operations.js';

const BYTE_UNITS = Object.entries({ Gi: 2 ** 30, Mi: 2 ** 20, G: 1e9, M: 1e6, Ki: 2 ** 10, k: 1e3 });

function coresQuantity(cores: number): string {
  return Number.isInteger(cores) ? String(cores) : `${Math.round(cores * 1000)}m`;
}

function bytesQuantity(bytes: number): string {
  const [unit, size] = BYTE_UNITS.find(([, each]) => bytes % each === 0) ?? ['', 1];
  return `${bytes / size}${unit}`;
}

/** The values are exact quantities, as in a manifest, because rounding could make two of them look the same. */
const RESOURCES = [
  { name: 'CPU', key: 'cpuCores', quantity: coresQuantity },
  { name: 'Memory', key: 'memoryBytes', quantity: bytesQuantity },
] as const;

interface Setting {
  name: string;
  current: string;
  recommended: string;
}

function settingsOf({ currentRequests, currentLimits, requests, limits }: Recommendation): Setting[] {
  return RESOURCES.flatMap(({ name, key, quantity }) => {
    const text = (amount: number | null | undefined): string => (amount == null ? 'none' : quantity(amount));
    // A resource without a recommended request keeps both of its values.
    const [newRequests, newLimits] =
      requests?.[key] == null ? [currentRequests, currentLimits] : [requests, limits];
    return [
      { name: `${name} request`, current: text(currentRequests[key]), recommended: text(newRequests[key]) },
      { name: `${name} limit`, current: text(currentLimits[key]), recommended: text(newLimits?.[key]) },
    ];
  });
}

const COLUMNS: Column<Setting>[] = [
  { header: 'Setting', cell: ({ name }) => name },
  { header: 'Current', cell: ({ current }) => current },
  {
    header: 'New',
    cell: ({ current, recommended }) =>
      recommended === current ? (
        <span className="muted">{current} (unchanged)</span>
      ) : (
        <strong>{recommended}</strong>
      ),
  },
];

export function ChangeTable({ row }: { row: Recommendation }): ReactNode {
  return (
    <Table label="Requests and limits" columns={COLUMNS} rows={settingsOf(row)} rowKey={({ name }) => name} />
  );
}
