import { PromqlError } from '../errors.js';
import type { Labels, Series } from '../source.js';
import type { Budget } from './budget.js';
import { labelsKey } from './labels.js';

/** Marks a step without a value. NaN is a value in PromQL, so this is an arbitrary number too small to be measured. */
export const ABSENT = -2.718934650172839e-308;

/** The times at which an expression is evaluated. */
export interface Grid {
  readonly startMs: number;
  readonly stepMs: number;
  readonly count: number;
}

/** Values at consecutive steps. It starts at the step `first`, so that a short-lived pod takes little memory. */
export interface Span {
  readonly first: number;
  readonly values: Float64Array;
}

/**
 * One series of an instant vector over a whole grid. It is never changed once it is filled. Rows of a vector may have the
 * same labels, but then have no step in common.
 */
export interface Row extends Span {
  readonly labels: Labels;
  /** The metric name is removed only from the query's result, so that `label_replace` can still read it. */
  readonly dropsName: boolean;
}

export const endOf = (span: Span) => span.first + span.values.length;

export function makeRow(labels: Labels, dropsName: boolean, { first, values }: Span): Row {
  return { labels, dropsName, first, values };
}

export function valueAt({ first, values }: Span, step: number): number {
  return step >= first && step - first < values.length ? (values[step - first] as number) : ABSENT;
}

/** Gives a span without values that covers all the given ones. */
export function spanOver(spans: readonly Span[], budget: Budget): Span {
  let first = Infinity;
  let end = 0;
  for (const span of spans) {
    first = Math.min(first, span.first);
    end = Math.max(end, endOf(span));
  }
  first = Math.min(first, end);
  return { first, values: budget.allocate(end - first).fill(ABSENT) };
}

/** Puts spans into one. `onOverlap` is told of each step at which a span meets an earlier one. */
export async function overlay(
  spans: readonly Span[],
  budget: Budget,
  onOverlap?: (step: number) => void,
): Promise<Span> {
  if (spans.length === 1) return spans[0] as Span;
  const all = spanOver(spans, budget);
  await budget.each(spans, ({ first, values }) => {
    const shift = first - all.first;
    for (let index = 0; index < values.length; index++) {
      if (values[index] === ABSENT) continue;
      if (onOverlap && all.values[shift + index] !== ABSENT) onOverlap(first + index);
      all.values[shift + index] = values[index] as number;
    }
    budget.count(values.length);
  });
  return all;
}

export function mapValues(row: Row, budget: Budget, convert: (value: number, step: number) => number): Span {
  const values = budget.allocate(row.values.length);
  for (let index = 0; index < values.length; index++) {
    const value = row.values[index] as number;
    values[index] = value === ABSENT ? ABSENT : convert(value, row.first + index);
  }
  return { first: row.first, values };
}

export async function groupRows<Item extends { labels: Labels }>(
  rows: readonly Item[],
  budget: Budget,
  keyOf: (labels: Labels) => string,
): Promise<Map<string, [Item, ...Item[]]>> {
  const groups = new Map<string, [Item, ...Item[]]>();
  await budget.each(rows, (row) => {
    const key = keyOf(row.labels);
    const group = groups.get(key);
    if (group) group.push(row);
    else groups.set(key, [row]);
  });
  return groups;
}

export function refuseDuplicates(): never {
  throw new PromqlError('execution', 'vector cannot contain metrics with the same labelset');
}

/** Makes one row of those that have the same labels, and gives each by the key of its labels. */
export async function mergeRows(rows: readonly Row[], budget: Budget): Promise<Map<string, Row>> {
  const merged = new Map<string, Row>();
  for (const [key, group] of await groupRows(rows, budget, labelsKey)) {
    const [row] = group;
    if (group.length === 1) merged.set(key, row);
    else merged.set(key, makeRow(row.labels, row.dropsName, await overlay(group, budget, refuseDuplicates)));
  }
  return merged;
}

/** Gives a row's values with their times, or null if it has none. */
export function toSeries(row: Row, grid: Grid, budget: Budget): Series | null {
  budget.count(row.values.length);
  let count = 0;
  for (let index = 0; index < row.values.length; index++) if (row.values[index] !== ABSENT) count++;
  if (count === 0) return null;
  const times = budget.allocate(count);
  const values = count === row.values.length ? row.values : budget.allocate(count);
  for (let index = 0, next = 0; next < count; index++) {
    if (row.values[index] === ABSENT) continue;
    times[next] = grid.startMs + (row.first + index) * grid.stepMs;
    values[next++] = row.values[index] as number;
  }
  return { labels: row.labels, times, values };
}

/** The values that a group of rows has at one step. Only the first `count` entries of each array are in use. */
export interface Column {
  step: number;
  count: number;
  readonly values: Float64Array;
  /** The index of each value's row. */
  readonly rows: Uint32Array;
}

/** Visits each step at which any of the rows has a value, and gives what the visits return. */
export async function mapColumns(
  rows: readonly Row[],
  budget: Budget,
  visit: (column: Column) => number,
): Promise<Span> {
  const result = spanOver(rows, budget);
  const column = {
    step: 0,
    count: 0,
    values: new Float64Array(rows.length),
    rows: new Uint32Array(rows.length),
  };
  for (column.step = result.first; column.step < endOf(result); column.step++) {
    column.count = 0;
    for (let index = 0; index < rows.length; index++) {
      const value = valueAt(rows[index] as Row, column.step);
      if (value === ABSENT) continue;
      column.rows[column.count] = index;
      column.values[column.count++] = value;
    }
    if (column.count > 0) result.values[column.step - result.first] = visit(column);
    if (budget.spend(rows.length * 4)) await budget.pause();
  }
  return result;
}
