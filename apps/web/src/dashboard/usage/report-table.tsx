import { useState, type ReactNode } from 'react';
import { formatBytes, formatCount, formatDecimal } from '../format/units.js';
import { choicesOf } from '../forms/choices.js';
import { Button } from '../ui/button.js';
import { Table, type Column } from '../ui/table.js';
import type { Period, ReportRow } from './operations.js';
import { keyOf, namesOf, rowKindNames } from './wording.js';

const FIRST_GROUPS = 50;

const NAME: Column<ReportRow> = {
  header: 'Who',
  cell(row) {
    const names = namesOf(row).join(' / ');
    return (
      <span className="name" title={[row.workloadKind, names].join(' ').trim()}>
        {row.kind !== 'GROUP' && (
          <em>
            {rowKindNames[row.kind]}
            {names && ' in '}
          </em>
        )}
        {names}
      </span>
    );
  },
};

const numberColumn = (
  header: string,
  key: keyof ReportRow & (`${string}Hours` | 'sentBytes' | 'cost' | 'sharedCost'),
  format = formatDecimal,
): Column<ReportRow> => ({
  header,
  numeric: true,
  cell: (row) => format(row[key]),
});

/** A table has these only if the total has a value. */
const OPTIONAL_COLUMNS = { cost: 'Cost', sharedCost: 'Of which shared', gpuHours: 'GPU-hours' } as const;

const NUMBER_COLUMNS = [
  numberColumn('Core-hours used', 'usedCoreHours'),
  numberColumn('Core-hours requested', 'requestedCoreHours'),
  numberColumn('Core-hours allocated', 'allocatedCoreHours'),
  numberColumn('GiB-hours used', 'usedGibHours'),
  numberColumn('GiB-hours requested', 'requestedGibHours'),
  numberColumn('GiB-hours allocated', 'allocatedGibHours'),
  numberColumn('PVC GiB-hours', 'claimGibHours'),
  numberColumn('Sent', 'sentBytes', formatBytes),
];

export function ReportTable({ period }: { period: Period }): ReactNode {
  const [whole, setWhole] = useState(false);
  const rows = period.rows.filter(({ kind }, index) => whole || kind !== 'GROUP' || index < FIRST_GROUPS);
  const hidden = period.rows.length - rows.length;
  const optional = choicesOf(OPTIONAL_COLUMNS)
    .filter(({ id }) => period.total[id] !== null)
    .map(({ id, label }) => numberColumn(label, id));
  return (
    <div className="usage-report stack">
      <Table
        label="Usage"
        columns={[NAME, ...optional, ...NUMBER_COLUMNS]}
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
          ' System is what nodes used beyond their pods, and Idle is allocatable capacity that was not allocated.'}
        {period.total.gpuHours !== null &&
          ' GPU-hours count the GPUs that were requested, whether they were busy or not.'}
      </p>
    </div>
  );
}
