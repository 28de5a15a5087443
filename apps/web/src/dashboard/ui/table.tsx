import type { ReactNode } from 'react';
import './table.css';

export interface Column<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  /** Aligned to the right. */
  numeric?: boolean;
  /** Lets the text wrap over several lines. */
  wraps?: boolean;
  sort?: { direction?: 'ascending' | 'descending'; toggle: () => void };
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  rowKey: (row: Row) => string;
  /** A totals row, with one entry for each column. */
  footer?: ReactNode[];
  /** On a phone, each row takes several lines and does not scroll. It suits a table with few rows. */
  stacks?: boolean;
}

const classOf = ({ numeric, wraps }: Pick<Column<never>, 'numeric' | 'wraps'>): string | undefined =>
  numeric ? 'numeric' : wraps ? 'wraps' : undefined;

export function Table<Row>({ label, columns, rows, rowKey, footer, stacks }: TableProps<Row>): ReactNode {
  return (
    <div className={stacks ? 'table stacks' : 'table'}>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ header, sort, ...column }, index) => (
              <th key={index} scope="col" className={classOf(column)} aria-sort={sort?.direction}>
                {sort ? (
                  <button type="button" onClick={sort.toggle}>
                    {header}
                  </button>
                ) : (
                  header
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)}>
              {columns.map((column, index) => (
                <td key={index} className={classOf(column)} data-header={stacks ? column.header : undefined}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
        {footer && (
          <tfoot className="muted">
            <tr>
              {columns.map((column, index) => (
                <td key={index} className={classOf(column)}>
                  {footer[index]}
                </td>
              ))}
            </tr>
          </tfoot>
        )}
      </table>
    </div>
  );
}
