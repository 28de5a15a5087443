import { isComparison, isSetOperator, typeOf } from '../parsing/tree.js';
import type { Aggregation, Binary, Call, Expression, Selector, Subquery } from '../parsing/tree.js';
import type { QueryRange } from '../query.js';
import type { Series } from '../source.js';
import { aggregate, countValues } from './aggregations.js';
import type { Annotations } from './annotations.js';
import { combine } from './arithmetic.js';
import type { Budget } from './budget.js';
import { scalarCall, vectorCall, type Operands } from './calls.js';
import { shifted, subqueryGrid } from './grids.js';
import { applySetOperator, join } from './joins.js';
import { makeRow, mergeRows, toSeries, type Grid, type Row } from './rows.js';
import { latestSamples, type Windows } from './windows.js';

/** Evaluates each expression over a whole grid at a time. The parser has checked the types. */
export class Evaluator implements Operands {
  constructor(
    private readonly query: QueryRange,
    private readonly selected: ReadonlyMap<Selector, readonly Series[]>,
    readonly budget: Budget,
    readonly annotations: Annotations,
  ) {}

  async scalar(expression: Expression, grid: Grid): Promise<Float64Array> {
    const { budget } = this;
    if (budget.spend(grid.count)) await budget.pause();
    if (expression.kind === 'number') return budget.allocate(grid.count).fill(expression.value);
    if (expression.kind !== 'binary') return scalarCall(expression as Call, grid, this);
    const left = { first: 0, values: await this.scalar(expression.left, grid) };
    const right = { first: 0, values: await this.scalar(expression.right, grid) };
    return combine(expression, left, right, budget)?.values ?? left.values;
  }

  async vector(expression: Expression, grid: Grid): Promise<Row[]> {
    const heldBefore = this.budget.samples;
    const rows = await this.rows(expression, grid);
    // The operands are no longer held.
    this.budget.samples = rows.reduce((sum, row) => sum + row.values.length, heldBefore);
    return rows;
  }

  async windows(expression: Expression, grid: Grid): Promise<Windows> {
    const ranged = expression as Selector | Subquery;
    const { rangeMs } = ranged;
    const ends = shifted(grid, ranged, this.query);
    if (ranged.kind === 'selector')
      return { series: this.selected.get(ranged) ?? [], ends, rangeMs, isStored: true };

    const inner = subqueryGrid(ranged, ends);
    const rows = inner.count === 0 ? [] : await this.vector(ranged.inner, inner);
    const droppingName = new Set<Series>();
    const series = await this.budget.map((await mergeRows(rows, this.budget)).values(), (row) => {
      const samples = toSeries(row, inner, this.budget);
      if (samples && row.dropsName) droppingName.add(samples);
      return samples;
    });
    return { series, ends, rangeMs, isStored: false, droppingName };
  }

  private async rows(expression: Expression, grid: Grid): Promise<Row[]> {
    switch (expression.kind) {
      case 'call':
        return vectorCall(expression, grid, this);
      case 'aggregation':
        return this.aggregation(expression, grid);
      case 'binary':
        return this.binary(expression, grid);
      default:
        return latestSamples(await this.windows(expression, grid), false, this.budget);
    }
  }

  private async aggregation(expression: Aggregation, grid: Grid): Promise<Row[]> {
    const { name, parameter, grouping, inner } = expression;
    const rows = await this.vector(inner, grid);
    if (parameter?.kind === 'string') return countValues(parameter.value, grouping, rows, this.budget);
    const values = parameter ? await this.scalar(parameter, grid) : new Float64Array();
    if (parameter && name === 'quantile') this.annotations.checkQuantiles(values, parameter);
    return aggregate(expression, rows, values, this.budget);
  }

  private async binary(expression: Binary, grid: Grid): Promise<Row[]> {
    const { left, right, operator, bool } = expression;
    const { budget } = this;
    if (typeOf(left) === typeOf(right)) {
      const apply = isSetOperator(operator) ? applySetOperator : join;
      return apply(expression, await this.vector(left, grid), await this.vector(right, grid), budget);
    }
    const isLeftScalar = typeOf(left) === 'scalar';
    const scalar = { first: 0, values: await this.scalar(isLeftScalar ? left : right, grid) };
    const dropsName = bool || !isComparison(operator);
    return budget.map(await this.vector(isLeftScalar ? right : left, grid), (row) => {
      const span = isLeftScalar
        ? combine(expression, scalar, row, budget, 'right')
        : combine(expression, row, scalar, budget);
      return span && makeRow(row.labels, dropsName || row.dropsName, span);
    });
  }
}
