import { printable, printableJson } from './printable.js';

export type Value = string | number | boolean | null;

export interface OutputOptions {
  output: 'table' | 'json' | 'csv';
  headers: boolean;
}

export interface Column<Row> {
  /** The column's name in JSON and CSV. */
  key: string;
  /** The column's header in a table. Tables omit a column that has none. */
  header?: string;
  value: (row: Row) => Value;
  /** Formats a number with its unit, in a table. */
  format?: (value: number) => string;
}

/** A column that shows a field of the row as it is. */
export const fieldColumn = <Row extends Record<keyof Row, Value>>(
  key: keyof Row & string,
  header?: string,
): Column<Row> => ({ key, header, value: (row) => row[key] });

function cell<Row>({ value, format }: Column<Row>, row: Row): string {
  const raw = value(row);
  if (raw === null || raw === '') return '-';
  return typeof raw === 'number' && format ? format(raw) : printable(String(raw));
}

/** Lays out a table as kubectl does. */
function table<Row>(all: Column<Row>[], rows: Row[], headers: boolean): string {
  if (rows.length === 0) return '';
  const columns = all.filter(({ header }) => header);
  const lines = rows.map((row) => columns.map((column) => cell(column, row)));
  if (headers) lines.unshift(columns.map(({ header = '' }) => printable(header)));
  const widths = columns.map((_, index) =>
    lines.reduce((widest, cells) => Math.max(widest, cells[index]?.length ?? 0), 0),
  );
  const padded = (cells: string[]) => cells.map((text, index) => text.padEnd(widths[index] ?? 0)).join('   ');
  return lines.map((cells) => `${padded(cells).trimEnd()}\n`).join('');
}

async function csv<Row>(columns: Column<Row>[], rows: Row[], headers: boolean): Promise<string> {
  const { stringify } = await import('csv-stringify/sync');
  const records = rows.map((row) =>
    columns.map(({ value }) => value(row)).map((raw) => (typeof raw === 'string' ? printable(raw) : raw)),
  );
  return stringify(headers ? [columns.map(({ key }) => key), ...records] : records, {
    escape_formulas: true,
    // Spreadsheets in many languages split at a semicolon, which would start a new cell.
    quoted_match: ';',
    cast: { boolean: String },
  });
}

export async function render<Row>(
  columns: Column<Row>[],
  rows: Row[],
  { output, headers }: OutputOptions,
): Promise<string> {
  if (output === 'table') return table(columns, rows, headers);
  if (output === 'csv') return csv(columns, rows, headers);
  const objects = rows.map((row) => Object.fromEntries(columns.map(({ key, value }) => [key, value(row)])));
  return `${printableJson(objects)}\n`;
}
