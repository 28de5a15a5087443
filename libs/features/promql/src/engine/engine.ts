import { PromqlError } from './errors.js';
import { Annotations } from './evaluation/annotations.js';
import { Budget } from './evaluation/budget.js';
import { Evaluator } from './evaluation/evaluator.js';
import { instantValue, rangeValue } from './evaluation/results.js';
import { readSelectors } from './evaluation/selections.js';
import { parse } from './parsing/parser.js';
import { operandsOf, typeOf, type Expression } from './parsing/tree.js';
import { DEFAULT_LIMITS, type QueryOptions, type QueryRange, type QueryResult } from './query.js';

function warnOfSorting(expression: Expression, annotations: Annotations): void {
  if (expression.kind === 'call' && expression.name.startsWith('sort')) {
    const message = 'sort is ineffective for range queries since results are always ordered by labels';
    annotations.add('warning', message, expression);
  }
  for (const operand of operandsOf(expression)) warnOfSorting(operand, annotations);
}

async function run(
  expression: Expression,
  range: QueryRange,
  annotations: Annotations,
  { source, signal, limits: given }: QueryOptions,
  evaluate: typeof instantValue,
): Promise<QueryResult> {
  const limits = { ...DEFAULT_LIMITS, ...given };
  const { startMs, endMs, stepMs } = range;
  const grid = { startMs, stepMs, count: Math.floor((endMs - startMs) / stepMs) + 1 };
  if (grid.count - 1 > limits.maxSteps) {
    const limit = `exceeded maximum resolution of ${limits.maxSteps.toLocaleString('en-US')} points per timeseries`;
    throw new PromqlError('bad_data', `${limit}. Try decreasing the query resolution (?step=XX)`);
  }

  const stopper = new AbortController();
  const stopped = new Promise<never>((_, reject) => {
    stopper.signal.addEventListener('abort', () => reject(stopper.signal.reason as Error));
  });
  const cancel = () => stopper.abort(new PromqlError('canceled', 'query was canceled'));
  const timeOut = () =>
    stopper.abort(new PromqlError('timeout', `query timed out after ${limits.timeoutMs / 1000} s`));
  const timer = setTimeout(timeOut, limits.timeoutMs);
  signal?.addEventListener('abort', cancel);
  if (signal?.aborted) cancel();
  try {
    const budget = new Budget(limits, stopper.signal);
    // The query ends on time even if the source is waiting for its database.
    const selected = await Promise.race([stopped, readSelectors(expression, grid, range, source, budget)]);
    const value = await evaluate(expression, grid, new Evaluator(range, selected, budget, annotations));
    return { ...value, warnings: [...annotations.warnings], infos: [...annotations.infos] };
  } catch (error) {
    stopper.signal.throwIfAborted();
    // This stops the other selections.
    stopper.abort(error);
    throw error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', cancel);
  }
}

export async function instantQuery(
  text: string,
  timeMs: number,
  options: QueryOptions,
): Promise<QueryResult> {
  const range = { startMs: timeMs, endMs: timeMs, stepMs: 1 };
  return run(parse(text), range, new Annotations(text), options, instantValue);
}

/** Gives a matrix, sorted by labels. */
export async function rangeQuery(
  text: string,
  range: QueryRange,
  options: QueryOptions,
): Promise<QueryResult> {
  if (!(range.stepMs > 0)) throw new PromqlError('bad_data', 'the step must be at least a millisecond');
  if (!(range.endMs >= range.startMs))
    throw new PromqlError('bad_data', 'end timestamp must not be before start time');
  const expression = parse(text);
  const type = typeOf(expression);
  if (type !== 'scalar' && type !== 'instant vector') {
    const message = `invalid expression type "${type}" for range query, must be Scalar or instant Vector`;
    throw new PromqlError('bad_data', message);
  }
  const annotations = new Annotations(text);
  warnOfSorting(expression, annotations);
  return run(expression, range, annotations, options, rangeValue);
}
