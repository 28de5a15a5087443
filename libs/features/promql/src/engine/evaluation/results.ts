import { typeOf, type Expression } from '../parsing/tree.js';
import type { QueryValue, ResultSeries } from '../query.js';
import type { Labels } from '../source.js';
import type { Evaluator } from './evaluator.js';
import { labelsKey, withLabel } from './labels.js';
import { ABSENT, groupRows, makeRow, mergeRows, refuseDuplicates, toSeries, valueAt } from './rows.js';
import type { Grid, Row } from './rows.js';
import { indexAfter } from './windows.js';

const withoutName = (labels: Labels) => withLabel(labels, '__name__', '');

function sortedByKey<Item>(items: Map<string, Item>): Item[] {
  return [...items.keys()].sort().map((key) => items.get(key) as Item);
}

async function finalRows(
  expression: Expression,
  grid: Grid,
  evaluator: Evaluator,
): Promise<Map<string, Row>> {
  const rows = await evaluator.budget.map(await evaluator.vector(expression, grid), (row) => {
    evaluator.budget.count(row.values.length);
    if (row.values.every((value) => value === ABSENT)) return null;
    return row.dropsName ? makeRow(withoutName(row.labels), false, row) : row;
  });
  return mergeRows(rows, evaluator.budget);
}

async function windowSamples(
  expression: Expression,
  grid: Grid,
  evaluator: Evaluator,
): Promise<ResultSeries[]> {
  const { budget } = evaluator;
  const { series, ends, rangeMs, droppingName } = await evaluator.windows(expression, grid);
  const cut = await budget.map(series, (each) => {
    const from = indexAfter(each.times, ends.startMs - rangeMs);
    const to = indexAfter(each.times, ends.startMs);
    const labels = droppingName?.has(each) ? withoutName(each.labels) : each.labels;
    return from < to
      ? { labels, times: each.times.subarray(from, to), values: each.values.subarray(from, to) }
      : null;
  });
  const groups = sortedByKey(await groupRows(cut, budget, labelsKey));
  return groups.map((group) => (group.length > 1 ? refuseDuplicates() : group[0]));
}

export async function instantValue(
  expression: Expression,
  grid: Grid,
  evaluator: Evaluator,
): Promise<QueryValue> {
  if (expression.kind === 'string') return { type: 'string', value: expression.value };
  switch (typeOf(expression)) {
    case 'scalar':
      return { type: 'scalar', value: (await evaluator.scalar(expression, grid))[0] as number };
    case 'range vector':
      return { type: 'matrix', series: await windowSamples(expression, grid, evaluator) };
    default: {
      const rows = [...(await finalRows(expression, grid, evaluator)).values()];
      return { type: 'vector', samples: rows.map((row) => ({ labels: row.labels, value: valueAt(row, 0) })) };
    }
  }
}

export async function rangeValue(
  expression: Expression,
  grid: Grid,
  evaluator: Evaluator,
): Promise<QueryValue> {
  const { budget } = evaluator;
  const rows =
    typeOf(expression) === 'scalar'
      ? [makeRow({}, false, { first: 0, values: await evaluator.scalar(expression, grid) })]
      : sortedByKey(await finalRows(expression, grid, evaluator));
  return { type: 'matrix', series: await budget.map(rows, (row) => toSeries(row, grid, budget)) };
}
