import { PromqlError } from '../errors.js';
import type { Subquery, Timing } from '../parsing/tree.js';
import type { QueryRange } from '../query.js';
import type { Grid } from './rows.js';

/** Enough for the 400 days of rollups at the default step of a minute. */
const MAX_SUBQUERY_STEPS = 600_000;

export const lastTime = ({ startMs, stepMs, count }: Grid) => startMs + (count - 1) * stepMs;

/** Applies `offset` and `@` to a grid. */
export function shifted(grid: Grid, { at, offsetMs = 0 }: Timing, query: QueryRange): Grid {
  if (at === undefined) return { ...grid, startMs: grid.startMs - offsetMs };
  const atMs = at === 'start' ? query.startMs : at === 'end' ? query.endMs : at;
  return { startMs: atMs - offsetMs, stepMs: 0, count: grid.count };
}

/** A subquery is evaluated at the multiples of its step that are in any of its windows. */
export function subqueryGrid({ rangeMs, stepMs }: Subquery, ends: Grid): Grid {
  const first = Math.floor((ends.startMs - rangeMs) / stepMs) + 1;
  const count = ends.count === 0 ? 0 : Math.floor(lastTime(ends) / stepMs) - first + 1;
  if (count > MAX_SUBQUERY_STEPS) {
    throw new PromqlError(
      'execution',
      `a subquery has more than ${MAX_SUBQUERY_STEPS} steps; lengthen its step`,
    );
  }
  return { startMs: first * stepMs, stepMs, count };
}
