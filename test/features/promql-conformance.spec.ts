import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { instantQuery, rangeQuery } from '../../libs/features/promql/src/engine/engine.js';
import { PromqlError } from '../../libs/features/promql/src/engine/errors.js';
import { formatLabels } from '../../libs/features/promql/src/engine/formatting.js';
import { parseString } from '../../libs/features/promql/src/engine/parsing/literals.js';
import type { QueryResult } from '../../libs/features/promql/src/engine/query.js';
import { MemorySource, type WrittenSeries } from '../support/promql/memory-source.js';
import { readScript, type Evaluation } from '../support/promql/test-script.js';

const root = process.env.KUBETIDE_TEST_PROMQL;
const folder = root && join(root, 'tests');

/** Listed here, and not taken from the engine's errors, so that a missing stable function fails the test. */
const EXPERIMENTAL =
  /(?<!@ ?)\b(limitk|limit_ratio|mad_over_time|ts_of_\w+|sort_by_label\w*|double_exponential_smoothing|histogram_quantiles|start|end|step|range|min_of|max_of)\s*\(/;

function written(result: QueryResult, timeMs: number): WrittenSeries[] {
  if (result.type === 'string') return [];
  if (result.type === 'scalar') return [{ labels: {}, points: [[timeMs, result.value]] }];
  if (result.type === 'vector')
    return result.samples.map(({ labels, value }) => ({ labels, points: [[timeMs, value]] }));
  return result.series.map(({ labels, times, values }) => ({
    labels,
    points: Array.from(times, (time, index) => [time, values[index]!]),
  }));
}

/** Prometheus' own runner allows the same relative error. */
function isClose(a: number, b: number): boolean {
  return (
    a === b ||
    Object.is(a, b) ||
    Math.abs(a - b) / Math.min(Math.abs(a) + Math.abs(b), Number.MAX_VALUE) < 1e-6
  );
}

function assertSeries(actual: WrittenSeries[], expected: WrittenSeries[], isOrdered: boolean): void {
  const [got, wanted] = [actual, expected].map((all) => {
    const listed = all
      .filter(({ points }) => points.length)
      .map(({ labels, points }) => ({ key: formatLabels(labels), points }));
    return isOrdered ? listed : listed.sort((a, b) => (a.key < b.key ? -1 : 1));
  });
  const rounded = got!.map(({ key, points }, row) => ({
    key,
    points: points.map(([time, value], index) => {
      const right = wanted![row]?.points[index]?.[1];
      return [time, typeof right === 'number' && isClose(value as number, right) ? right : value];
    }),
  }));
  assert.deepEqual(rounded, wanted);
}

function meets(message: string, expectation: string): boolean {
  const [, kind, text = ''] = /^(msg|regex):\s*(.*)$/.exec(expectation) ?? [];
  return kind === 'msg' ? message === text : new RegExp(text).test(message);
}

async function check(
  { query, startMs, endMs, stepMs, expectations, series }: Evaluation,
  source: MemorySource,
) {
  const expected = (kind: string) =>
    expectations.filter((each) => each.kind === kind).map(({ text }) => text);
  const running = stepMs
    ? rangeQuery(query, { startMs, endMs, stepMs }, { source })
    : instantQuery(query, startMs, { source });
  const [failure] = expected('fail');
  if (failure !== undefined) {
    return assert.rejects(running, (error) => error instanceof PromqlError && meets(error.message, failure));
  }
  const result = await running;
  assertSeries(written(result, startMs), series, expected('ordered').length > 0);
  for (const text of expected('string'))
    assert.equal(result.type === 'string' && result.value, parseString(text));
  for (const [kind, messages] of [
    ['warn', result.warnings],
    ['info', result.infos],
  ] as const) {
    if (expected(`no_${kind}`).length > 0) assert.deepEqual(messages, []);
    for (const text of expected(kind))
      assert(
        messages.some((message) => meets(message, text)),
        `${kind} ${text}: ${messages}`,
      );
  }

  // The same answer must be the middle step of a range query, unless the query refers to that range.
  if (result.type === 'matrix' || result.type === 'string' || /@ ?(start|end)/.test(query)) return;
  const around = await rangeQuery(
    query,
    { startMs: startMs - 60_000, endMs: startMs + 60_000, stepMs: 60_000 },
    { source },
  );
  const middle = written(around, 0).map(({ labels, points }) => ({
    labels,
    points: points.filter(([time]) => time === startMs),
  }));
  assertSeries(middle, series, false);
}

(folder ? test : test.skip)(
  "passes Prometheus' tests, other than native histograms and experimental features",
  async () => {
    const counts = { passed: 0, nativeHistograms: 0, experimental: 0 };
    const failures: string[] = [];
    for (const file of readdirSync(folder!).filter((name) => name.endsWith('.test'))) {
      for (const evaluation of readScript(readFileSync(join(folder!, file), 'utf8'))) {
        const source = new MemorySource(evaluation.data);
        try {
          await check(evaluation, source);
          counts.passed++;
        } catch (error) {
          // An evaluation is excused only if it fails, and it read a native histogram or uses an experimental feature.
          if (EXPERIMENTAL.test(evaluation.query) && /is experimental/.test(String(error)))
            counts.experimental++;
          else if (source.hasMetHistogram) counts.nativeHistograms++;
          else
            failures.push(
              `${file}:${evaluation.line} ${evaluation.query}: ${String(error).replace(/\s+/g, ' ').slice(0, 300)}`,
            );
        }
      }
    }
    expect(failures).toEqual([]);
    // The manual gives these counts.
    expect(counts).toEqual({ passed: 912, nativeHistograms: 233, experimental: 99 });
  },
);
