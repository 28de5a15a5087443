import { EXIT, CommandError } from '../command-error.js';
import type { OutputOptions } from '../output/render.js';
import type { RangeOptions } from '../range-options.js';
import type { ScopeOptions } from '../scope-options.js';
import type { MetricColumn } from './metric-columns.js';

export interface TopOptions extends OutputOptions, RangeOptions, ScopeOptions {
  by?: string[];
  node?: string;
  pod?: string;
  sort: string;
  sortBy?: string;
  limit?: number;
  wide?: boolean;
}

/** Finds the column that --sort names. Over a time range, cpu means cpu-avg and disk means disk-peak. */
function sortColumn(
  metricColumns: MetricColumn[],
  { sort, sortBy, by }: TopOptions,
): MetricColumn | undefined {
  const wanted = (sortBy ?? sort).toLowerCase();
  if (wanted === 'name') return undefined;
  const column = metricColumns.find(({ name }) => [wanted, `${wanted}-avg`, `${wanted}-peak`].includes(name));
  if (column) return column;
  if (wanted === 'restarts' && !by)
    throw new CommandError('--sort restarts needs a time range, such as --last 1h.', EXIT.usage);
  throw new CommandError(
    `--sort must be one of: name, ${metricColumns.map(({ name }) => name).join(', ')}.`,
    EXIT.usage,
  );
}

/** Returns the columns to print, which include the one to sort by. Without that one, rows are sorted by name. */
export function chooseColumns(
  usual: MetricColumn[],
  wide: MetricColumn[],
  options: TopOptions,
): { metricColumns: MetricColumn[]; sort?: MetricColumn } {
  const sort = sortColumn([...usual, ...wide], options);
  return { metricColumns: [...usual, ...wide.filter((column) => options.wide || column === sort)], sort };
}
