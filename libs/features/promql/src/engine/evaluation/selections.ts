import { operandsOf, type Expression, type Selector } from '../parsing/tree.js';
import type { QueryRange } from '../query.js';
import type { Matcher, Series, SeriesSelection, SeriesSource } from '../source.js';
import type { Budget } from './budget.js';
import { lastTime, shifted, subqueryGrid } from './grids.js';
import { COUNTER_FUNCTIONS } from './rates.js';
import type { Grid } from './rows.js';
import { SharedMatchers } from './shared-matchers.js';
import { LOOKBACK_MS } from './windows.js';

/** A query with many selectors must not take all of the database's connections. */
const CONCURRENT_SELECTIONS = 4;

type Request = Omit<SeriesSelection, 'signal' | 'reserve'> & { readonly selectors: Selector[] };

/** Lists what the query's selectors need. Those that need the same share a request. */
function planRequests(root: Expression, rootGrid: Grid, query: QueryRange): Iterable<Request> {
  const requests = new Map<string, Request>();
  const shared = new SharedMatchers();
  const ids = new Map<string, number>();
  const idOf = ({ name, operator, value }: Matcher) =>
    [name, operator, value].map((text) => ids.get(text) ?? ids.set(text, ids.size).size - 1).join();

  const visit = (expression: Expression, grid: Grid, applied: readonly Matcher[], func: string | null) => {
    if (expression.kind !== 'selector') {
      const inner =
        expression.kind === 'subquery' ? subqueryGrid(expression, shifted(grid, expression, query)) : grid;
      if (inner.count === 0) return;
      const name = expression.kind === 'call' ? expression.name : null;
      for (const operand of operandsOf(expression)) {
        visit(operand, inner, shared.forOperand(expression, operand, applied), name);
      }
      return;
    }
    const { rangeMs } = expression;
    const ends = shifted(grid, expression, query);
    const looksBack = rangeMs === 0 || COUNTER_FUNCTIONS.has(func ?? '');
    const range = {
      startMs: ends.startMs - rangeMs - (looksBack ? LOOKBACK_MS : 0) + 1,
      endMs: lastTime(ends),
      hints: { stepMs: ends.count > 1 ? ends.stepMs : 0, rangeMs, func },
    };
    const matchers = new Map([...expression.matchers, ...applied].map((matcher) => [idOf(matcher), matcher]));
    const key = JSON.stringify([range, [...matchers.keys()].sort()]);
    const request = requests.get(key) ?? { ...range, matchers: [...matchers.values()], selectors: [] };
    request.selectors.push(expression);
    requests.set(key, request);
  };
  visit(root, rootGrid, [], null);
  return requests.values();
}

async function select(source: SeriesSource, { selectors, ...request }: Request, budget: Budget) {
  let reservedSeries = 0;
  let reservedSamples = 0;
  const series = await source.select({
    ...request,
    signal: budget.signal,
    reserve(seriesCount, samples) {
      reservedSeries += seriesCount;
      reservedSamples += samples;
      budget.hold(seriesCount, samples);
    },
  });
  const samples = series.reduce((sum, { times }) => sum + times.length, 0);
  budget.hold(series.length - reservedSeries, samples - reservedSamples);
  return series;
}

/** Reads the series of all of a query's selectors. */
export async function readSelectors(
  root: Expression,
  grid: Grid,
  query: QueryRange,
  source: SeriesSource,
  budget: Budget,
): Promise<Map<Selector, readonly Series[]>> {
  const selected = new Map<Selector, readonly Series[]>();
  // A source that adds up rates must learn the earliest start first, so that all selectors get the same counter.
  const waiting = [...planRequests(root, grid, query)].sort((a, b) => a.startMs - b.startMs);
  const readWaiting = async () => {
    for (let request = waiting.shift(); request; request = waiting.shift()) {
      budget.signal.throwIfAborted();
      const series = await select(source, request, budget);
      for (const selector of request.selectors) selected.set(selector, series);
    }
  };
  await Promise.all(Array.from({ length: CONCURRENT_SELECTIONS }, readWaiting));
  return selected;
}
