import { PromqlError } from '../errors.js';
import { formatValue } from '../formatting.js';
import type { Aggregation, Grouping } from '../parsing/tree.js';
import { SERIES_WORK, type Budget } from './budget.js';
import { checkLabelName, groupLabels, signature, withLabel } from './labels.js';
import {
  ABSENT,
  groupRows,
  makeRow,
  mapColumns,
  spanOver,
  type Column,
  type Row,
  type Span,
} from './rows.js';
import { deviation, higher, lower, mean, quantile, roundingError, variance } from './statistics.js';

/** The usual aggregations go row by row, which reads memory in order. */
async function accumulate(name: string, rows: readonly Row[], budget: Budget): Promise<Span> {
  const result = spanOver(rows, budget);
  const totals = result.values;
  const errors = budget.allocate(name === 'sum' ? totals.length : 0);
  await budget.each(rows, ({ first, values }) => {
    addRow(name, values, totals, errors, first - result.first);
    budget.count(values.length);
  });
  for (let at = 0; at < errors.length; at++) if (errors[at]) (totals[at] as number) += errors[at] as number;
  return result;
}

function addRow(
  name: string,
  values: Float64Array,
  totals: Float64Array,
  errors: Float64Array,
  shift: number,
): void {
  const [isSum, isMin, isMax, isCount] = [name === 'sum', name === 'min', name === 'max', name === 'count'];
  for (let index = 0, at = shift; index < values.length; index++, at++) {
    const value = values[index] as number;
    if (value === ABSENT) continue;
    const total = totals[at] as number;
    if (total === ABSENT) totals[at] = isSum || isMin || isMax ? value : 1;
    else if (isSum) {
      (errors[at] as number) += roundingError(total, value);
      totals[at] = total + value;
    } else if (isMax) totals[at] = higher(total, value);
    else if (isMin) totals[at] = lower(total, value);
    else if (isCount) totals[at] = total + 1;
  }
}

function reduce(name: string, rows: readonly Row[], parameter: Float64Array, budget: Budget): Promise<Span> {
  if (name === 'quantile') {
    return mapColumns(rows, budget, ({ values, count, step }) =>
      quantile(parameter[step] as number, values, 0, count),
    );
  }
  const statistic =
    name === 'avg' ? mean : name === 'stddev' ? deviation : name === 'stdvar' ? variance : null;
  if (!statistic) return accumulate(name, rows, budget);
  return mapColumns(rows, budget, ({ values, count }) => statistic(values, 0, count));
}

/** Orders values with NaN last. The direction is 1 for ascending, and -1 for descending. */
export function compareValues(a: number, b: number, direction: number): number {
  return Number(Number.isNaN(a)) - Number(Number.isNaN(b)) || (a < b ? -direction : a > b ? direction : 0);
}

/** Gives the indexes of a column's first k values, in order. Of equal values, the earlier row wins. */
function firstOf({ values, count }: Column, k: number, direction: number): number[] {
  if (k < 1) return [];
  const compare = (a: number, b: number) =>
    compareValues(values[a] as number, values[b] as number, direction);
  let best: number[] = [];
  let worst: number | undefined;
  for (let index = 0; index < count; index++) {
    if (worst !== undefined && compare(index, worst) >= 0) continue;
    if (best.push(index) < 2 * k) continue;
    best = best.sort(compare).slice(0, k);
    worst = best.at(-1);
  }
  return best.sort(compare).slice(0, k);
}

async function selectRows(
  rows: readonly Row[],
  ks: Float64Array,
  direction: number,
  budget: Budget,
): Promise<Row[]> {
  const selected = new Map<Row, Row>();
  await mapColumns(rows, budget, (column) => {
    for (const index of firstOf(column, Math.trunc(ks[column.step] as number), direction)) {
      const row = rows[column.rows[index] as number] as Row;
      let copy = selected.get(row);
      if (!copy) selected.set(row, (copy = makeRow(row.labels, row.dropsName, spanOver([row], budget))));
      copy.values[column.step - copy.first] = column.values[index] as number;
    }
    return ABSENT;
  });
  return [...selected.values()];
}

/** `parameter` is the aggregation's scalar argument at each step, if it has one. */
export async function aggregate(
  { name, grouping }: Pick<Aggregation, 'name' | 'grouping'>,
  rows: readonly Row[],
  parameter: Float64Array,
  budget: Budget,
): Promise<Row[]> {
  const selects = name === 'topk' || name === 'bottomk';
  if (selects && parameter.some(Number.isNaN)) throw new PromqlError('execution', 'Parameter value is NaN');
  const keepsLoneRow = selects ? parameter.every((k) => k >= 1) : ['sum', 'avg', 'min', 'max'].includes(name);
  const results: Row[] = [];
  for (const group of (await groupRows(rows, budget, (labels) => signature(labels, grouping))).values()) {
    const isKept = keepsLoneRow && group.length === 1;
    if (selects) {
      const selected = isKept ? group : await selectRows(group, parameter, name === 'topk' ? -1 : 1, budget);
      for (const row of selected) results.push(row);
    } else {
      const span = isKept ? group[0] : await reduce(name, group, parameter, budget);
      results.push(
        makeRow(
          groupLabels(group[0].labels, grouping),
          group.some((row) => row.dropsName),
          span,
        ),
      );
    }
    if (budget.spend(SERIES_WORK)) await budget.pause();
  }
  return results;
}

export async function countValues(label: string, grouping: Grouping, rows: readonly Row[], budget: Budget) {
  checkLabelName(label);
  // Each run of equal values becomes a row with that value as a label.
  const runs: Row[] = [];
  for (const { labels, dropsName, first, values } of rows) {
    for (let from = 0, to = 1; from < values.length; from = to++) {
      const value = values[from] as number;
      while (to < values.length && Object.is(values[to], value)) to++;
      if (value === ABSENT) continue;
      budget.hold(1, 0);
      const span = { first: first + from, values: values.subarray(from, to) };
      runs.push(makeRow(withLabel(labels, label, formatValue(value)), dropsName, span));
      if (budget.spend(SERIES_WORK + to - from)) await budget.pause();
    }
  }
  const names = grouping.only ? [...grouping.names, label] : grouping.names;
  return aggregate({ name: 'count', grouping: { ...grouping, names } }, runs, new Float64Array(), budget);
}
