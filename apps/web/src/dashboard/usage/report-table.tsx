import { useState, type ReactNode } from 'react';
import { formatBytes, formatCount, formatDecimal } from '../format/units.js';
import { Button } from '../ui/button.js';
import { Table, type Column } from '../ui/table.js';
import type { Period, Row } from './operations.js';
import { keyOf, kindNames, namesOf } from './wording.js';

const FIRST_GROUPS = 50;

const NAME: Column<Row> = {
  header: 'Who',
  cell(row) {
    const names = namesOf(row).join(' / ');
    return (
      <span className="name" title={[row.workloadKind, names].join(' ').trim()}>
        {row.kind !== 'GROUP' && (
          <em>
            {kindNames[row.kind]}
            {names && ' in '}
          </em>
        )}
        {names}
      </span>
    );
  },
};

const figure = (
  header: string,
  key: keyof Row & (`${string}Hours` | 'sentBytes' | 'cost'),
  format = formatDecimal,
): Column<Row> => ({
  header,
  numeric: true,
  cell: (row) => format(row[key]),
});

const FIGURES = [
  figure('Core-hours used', 'usedCoreHours'),
  figure('Core-hours requested', 'requestedCoreHours'),
  figure('Core-hours allocated', 'allocatedCoreHours'),
  figure('GiB-hours used', 'usedGibHours'),
  figure('GiB-hours requested', 'requestedGibHours'),
  figure('GiB-hours allocated', 'allocatedGibHours'),
  figure('Claim GiB-hours', 'claimGibHours'),
  figure('Sent', 'sentBytes', formatBytes),
];

export function ReportTable({ period, priced }: { period: Period; priced: boolean }): ReactNode {
  const [whole, setWhole] = useState(false);
  const rows = period.rows.filter(({ kind }, index) => whole || kind !== 'GROUP' || index < FIRST_GROUPS);
  const hidden = period.rows.length - rows.length;
  return (
    <div className="usage-report stack">
      <Table
        label="Usage"
        columns={[NAME, ...(priced ? [figure('Cost', 'cost')] : []), ...FIGURES]}
        rows={[...rows, period.total]}
        rowKey={keyOf}
      />
      {hidden > 0 && (
        <p>
          <Button onClick={() => setWhole(true)}>Show the other {formatCount(hidden)} in the total</Button>
        </p>
      )}
      <p className="muted">
        In each hour, a workload is allocated the larger of what it used and what it requested.
        {period.rows.some(({ kind }) => kind === 'SYSTEM' || kind === 'IDLE') &&
          ' System is what nodes used beyond their pods, and Idle what was allocatable and not allocated.'}
      </p>
    </div>
  );
}
