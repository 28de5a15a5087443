import { quote } from '../formatting.js';
import { typeOf, type Call, type Expression } from '../parsing/tree.js';
import { compareValues } from './aggregations.js';
import type { Annotations } from './annotations.js';
import type { Budget } from './budget.js';
import { bucketFraction, bucketQuantile, forMetric, makeMonotonic, mapHistograms } from './histograms.js';
import { absentLabels, labelJoin, labelReplace } from './label-functions.js';
import { rangeFunction } from './range-functions.js';
import { COUNTER_FUNCTIONS } from './rates.js';
import { ABSENT, makeRow, mapColumns, mapValues, overlay, valueAt, type Grid, type Row } from './rows.js';
import { VALUE_FUNCTIONS } from './value-functions.js';
import { latestSamples, mapWindows, type Windows } from './windows.js';

/** Evaluates a function's arguments. */
export interface Operands {
  readonly budget: Budget;
  readonly annotations: Annotations;
  scalar(expression: Expression, grid: Grid): Promise<Float64Array>;
  vector(expression: Expression, grid: Grid): Promise<Row[]>;
  windows(expression: Expression, grid: Grid): Promise<Windows>;
}

const secondsAt = (grid: Grid, step: number) => (grid.startMs + step * grid.stepMs) / 1000;

function eachStep(grid: Grid, budget: Budget, valueOf: (step: number) => number): Float64Array {
  const values = budget.allocate(grid.count);
  for (let step = 0; step < values.length; step++) values[step] = valueOf(step);
  return values;
}

export async function scalarCall(
  { name, args }: Call,
  grid: Grid,
  operands: Operands,
): Promise<Float64Array> {
  const { budget } = operands;
  if (name !== 'scalar')
    return eachStep(grid, budget, (step) => (name === 'pi' ? Math.PI : secondsAt(grid, step)));
  const rows = await operands.vector(args[0] as Expression, grid);
  const span = await mapColumns(rows, budget, ({ values, count }) =>
    count === 1 ? (values[0] as number) : NaN,
  );
  return eachStep(grid, budget, (step) => (valueAt(span, step) === ABSENT ? NaN : valueAt(span, step)));
}

async function absent(rows: Row[], input: Expression, grid: Grid, budget: Budget): Promise<Row[]> {
  const present = await overlay(rows, budget);
  const values = eachStep(grid, budget, (step) => (valueAt(present, step) === ABSENT ? 1 : ABSENT));
  return [makeRow(absentLabels(input), false, { first: 0, values })];
}

async function rangeCall(
  name: string,
  input: Expression,
  parameter: Float64Array,
  grid: Grid,
  operands: Operands,
) {
  const { budget, annotations } = operands;
  const windows = await operands.windows(input, grid);
  const reader = rangeFunction(name, windows, grid, parameter);
  const keepsName = name === 'last_over_time' || name === 'first_over_time';
  const looksBack = windows.isStored && COUNTER_FUNCTIONS.has(name);
  const rows = await mapWindows(windows, { reader, keepsName, looksBack }, budget);
  if (windows.isStored && (name === 'rate' || name === 'increase')) {
    for (const metric of new Set(rows.map(({ labels }) => labels.__name__))) {
      if (!metric || /_(total|sum|count|bucket)$/.test(metric)) continue;
      const message = 'metric might not be a counter, name does not end in _total/_sum/_count/_bucket';
      annotations.add('info', `${message}: ${quote(metric)}`, input);
    }
  }
  return name === 'absent_over_time' ? absent(rows, input, grid, budget) : rows;
}

export async function vectorCall(call: Call, grid: Grid, operands: Operands): Promise<Row[]> {
  const { name, args } = call;
  const { budget, annotations } = operands;
  const input = args.find((arg) => typeOf(arg).endsWith('vector'));
  const strings = args.flatMap((arg) => (arg.kind === 'string' ? [arg.value] : []));
  const scalars: Float64Array[] = [];
  for (const arg of args) if (typeOf(arg) === 'scalar') scalars.push(await operands.scalar(arg, grid));
  const [a = new Float64Array(), b] = scalars;
  if (name.includes('quantile')) annotations.checkQuantiles(a, args[0] as Expression);

  const ofValue = VALUE_FUNCTIONS[name];
  if (!input) {
    // This is `vector`, or a function of the date without its argument.
    const values = ofValue ? eachStep(grid, budget, (step) => ofValue(secondsAt(grid, step))) : a;
    return [makeRow({}, false, { first: 0, values })];
  }
  if (typeOf(input) === 'range vector') return rangeCall(name, input, a, grid, operands);
  if (name === 'timestamp' && input.kind === 'selector') {
    return latestSamples(await operands.windows(input, grid), true, budget);
  }

  const rows = await operands.vector(input, grid);
  const mapRows = (convert: (value: number, step: number) => number) =>
    budget.map(rows, (row) => makeRow(row.labels, true, mapValues(row, budget, convert)));
  const warn = (message: string) => annotations.add('warning', message, input);
  if (ofValue) return mapRows((value, step) => ofValue(value, scalars[0]?.[step], b?.[step]));
  switch (name) {
    case 'timestamp':
      return mapRows((_, step) => secondsAt(grid, step));
    case 'absent':
      return absent(rows, input, grid, budget);
    case 'label_replace':
      return labelReplace(rows, strings, budget);
    case 'label_join':
      return labelJoin(rows, strings, budget);
    case 'sort':
    case 'sort_desc':
      if (grid.count > 1) return rows;
      return rows.toSorted((x, y) => compareValues(valueAt(x, 0), valueAt(y, 0), name === 'sort' ? 1 : -1));
    case 'histogram_quantile':
      return mapHistograms(rows, budget, warn, (buckets, step, labels) => {
        if (makeMonotonic(buckets)) {
          const manual =
            'https://prometheus.io/docs/prometheus/latest/querying/functions/#histogram_quantile';
          const message = `input to histogram_quantile needed to be fixed for monotonicity (see ${manual})`;
          annotations.add('info', message + forMetric(labels), input);
        }
        return bucketQuantile(a[step] as number, buckets);
      });
    case 'histogram_fraction':
      return mapHistograms(rows, budget, warn, (buckets, step) =>
        bucketFraction(a[step] as number, b?.[step] as number, buckets),
      );
    default:
      // The other functions of histograms read only native ones.
      return [];
  }
}
