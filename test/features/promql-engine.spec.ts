import { setImmediate } from 'node:timers/promises';
import { instantQuery, rangeQuery } from '../../libs/features/promql/src/engine/engine.js';
import { formatLabels, formatValue } from '../../libs/features/promql/src/engine/formatting.js';
import { createMatcher } from '../../libs/features/promql/src/engine/matchers.js';
import { parseSelector } from '../../libs/features/promql/src/engine/parsing/parser.js';
import type { QueryOptions } from '../../libs/features/promql/src/engine/query.js';
import { MemorySource } from '../support/promql/memory-source.js';
import { readSeries } from '../support/promql/test-script.js';

const sourceOf = (...lines: string[]) => new MemorySource(lines.map((line) => readSeries(line, 0, 60_000)));

/** Gives a scalar, or a vector's values by their labels. */
async function ask(query: string, seconds = 0, source = sourceOf(), options: Partial<QueryOptions> = {}) {
  const result = await instantQuery(query, seconds * 1000, { source, ...options });
  if (result.type === 'matrix') return result.series;
  if (result.type !== 'vector') return result.value;
  return Object.fromEntries(result.samples.map(({ labels, value }) => [formatLabels(labels), value]));
}

describe('parsing', () => {
  test.each([
    ['-2 ^ 2', -4],
    ['2 ^ 3 ^ 2', 512],
    ['2 ^ -1 * 4', 2],
    ['10 - 3 -2', 5],
    ['1 + 2 * 3 > BOOL 6 # a comment', 1],
    ['1h30m + 0x10 + 1_000 + 2.', 6418],
    ['"2. \\u00e9\\xc3\\xa9\\n"', '2. éé\n'],
  ])('%s', async (query, value) => expect(await ask(query)).toBe(value));

  test('binds a suffix to the nearest operand', async () => {
    const source = sourceOf('a 1 2 3');
    expect(await ask('a - a offset 1m', 120, source)).toEqual({ '{}': 1 });
    expect(await ask('-a @ 0 + a', 120, source)).toEqual({ '{}': 2 });
    expect(await ask('a offset -1m - 1', 60, source)).toEqual({ '{}': 2 });
    expect(await ask('a offset 1m * 2', 60, source)).toEqual({ '{}': 2 });
  });

  test.each([
    ['', 'no expression found'],
    ['sum(a', '1:6: parse error: unexpected end of input'],
    [
      'a +\n rate(a)',
      '2:2: parse error: expected type range vector in call to function "rate", got instant vector',
    ],
    ['1 + nothing(a)', '1:5: parse error: unknown function with name "nothing"'],
    ['rate(a[$__rate_interval])', '1:8: parse error: unexpected "$"'],
    ['a{b=~"(?=x)"}', '1:3: parse error: error parsing regexp'],
    ['a{b=~"(x{1000}y{1000}z{1000}){900}"}', 'too large'],
    ['{a=~".*"}', 'at least one non-empty matcher'],
    ['"open', 'unterminated'],
    ['1 > 2', 'must use BOOL'],
    ['a[0s]', 'greater than 0'],
    ['a[1m + 1m]', 'experimental'],
    ['sum(a) offset 1m', 'must be preceded by'],
    ['a and on(b) group_left c', 'no grouping allowed'],
    ['limitk(1, a)', 'experimental'],
  ])('refuses %j', async (query, message) => {
    await expect(ask(query)).rejects.toMatchObject({
      kind: 'bad_data',
      message: expect.stringContaining(message),
    });
  });

  test('refuses a query that is too long or too deep', async () => {
    await expect(ask(' '.repeat(100_001))).rejects.toThrow('longer than');
    await expect(ask(`${'('.repeat(500)}1${')'.repeat(500)}`)).rejects.toThrow('nested too deeply');
    await expect(ask(Array(5000).fill('1').join('+'))).rejects.toThrow('nested too deeply');
    expect(await ask(Array(300).fill('1').join('+'))).toBe(300);
  });

  test('reads a plain selector, and nothing else, as a selector', () => {
    expect(parseSelector('{"a.b", c!="d"}')).toMatchObject([
      { name: '__name__', value: 'a.b' },
      { operator: '!=' },
    ]);
    expect(() => parseSelector('a[1m]')).toThrow('expected a series selector');
  });
});

test('lists the values of a regular expression only if it is an alternation of literals', () => {
  const literals = (pattern: string) => createMatcher('a', '=~', pattern).literals;
  expect(literals('(x|y\\.z|)')).toEqual(['x', 'y.z', '']);
  for (const pattern of ['x.y', '(x)|(y)', 'x\\|y', '\\d', '(?i)x']) expect(literals(pattern)).toBeNull();
  expect(createMatcher('a', '=~', '(a+)+b').matches('a'.repeat(200))).toBe(false);
  expect(createMatcher('a', '!~', 'x.').matches('x\n')).toBe(false);
  expect(createMatcher('a', '=~', 'x.|z').matches('xyz')).toBe(false);
});

test('writes values without exponents', () => {
  const values = [1.5e-7, -1.25e21, 0.1, -Infinity, NaN];
  expect(values.map(formatValue)).toEqual(['0.00000015', '-1250000000000000000000', '0.1', '-Inf', 'NaN']);
});

describe('a window with fewer than two samples of a counter', () => {
  test.each([
    ['rate(c_total[1m])', '0 60 180', 130, 2],
    ['irate(c_total[1m])', '0 60 180', 130, 2],
    ['increase(c_total[30s])', '0 60 180', 130, 60],
    ['rate(c_total[15s])', '0 60 180', 170, 2],
    ['rate(c_total[1m])', '0 600 30', 130, 0.5],
    ['rate(c_total[1m])', '0 _ _ _ 240', 250, 1],
  ])('%s of %s at %d s is %d', async (query, values, seconds, value) => {
    expect(await ask(query, seconds, sourceOf(`c_total ${values}`))).toEqual({ '{}': value });
  });

  test.each([
    ['after the series ends', 'rate(c_total[1m])', '0 60 stale', 120],
    ['across an end', 'rate(c_total[1m])', '0 stale 120', 120],
    ['once two samples are overdue', 'rate(c_total[1m])', '0 60', 180],
    ['across five minutes', 'rate(c_total[1m])', '0 _ _ _ _ 300', 300],
    ['for the first sample', 'rate(c_total[1m])', '7', 0],
    ['for a gauge', 'delta(c_total[1m])', '0 60', 60],
    ['for a subquery', 'rate(c_total[1m:1m])', '0 60', 60],
  ])('has no value %s', async (_, query, values, seconds) => {
    expect(await ask(query, seconds, sourceOf(`c_total ${values}`))).toEqual({});
  });
});

test.each([
  'rate(c_total[20s])',
  'sum by (node) (rate(c_total[3m]) * on (pod) group_left (node) info)',
  'topk(1, c_total) or on (pod) info',
  'max_over_time((c_total * on (pod) group_left info)[3m:45s] offset 10s)',
  'count_values("value", c_total) unless on () info{node="y"}',
])('each step of %s equals the instant query', async (query) => {
  const source = sourceOf(
    'c_total{pod="a"} 0 60 130 10 70 stale _ 5 50 100',
    'c_total{pod="b"} _ _ 0 100 200 _ _ 500',
    'info{pod="a",node="x"} 1 1 1 stale',
    'info{pod="a",node="y"} _ _ _ 1 1 1 1 1 1 1',
    'info{pod="b",node="x"} _ _ 1x5',
  );
  const result = await rangeQuery(query, { startMs: 0, endMs: 900_000, stepMs: 25_000 }, { source });
  const series = result.type === 'matrix' ? result.series : [];
  expect(series).not.toEqual([]);
  for (let seconds = 0; seconds <= 900; seconds += 25) {
    const step = series.flatMap(({ labels, times, values }) =>
      times.includes(seconds * 1000) ? [[formatLabels(labels), values[times.indexOf(seconds * 1000)]]] : [],
    );
    expect(await ask(query, seconds, source)).toEqual(Object.fromEntries(step));
  }
});

describe('selections', () => {
  test.each([
    ['a{x="1"} * b', true],
    ['sum by (x) (rate(b[1m])) / on (x) group_right a{x=~"1|2"}', true],
    ['a{x="1"} unless b', true],
    ['b unless a{x="1"}', false],
    ['a{x="1"} or b', false],
    ['(a{x="1"} or a) * b', false],
    ['a{x="1"} * on (y) b', false],
    ['a{x="1"} * ignoring (x) b', false],
    ['sum(a{x="1"}) * b', false],
    ['a{x="1"} * topk(1, b)', false],
    ['a{x="1"} * scalar(b)', false],
    ['a{x="1"} * absent(b)', false],
    ['a{x="1"} * label_replace(b, "x", "1", "", "")', false],
    ['a{x="1"} * (a * on (y) group_left (x) b)', false],
  ])('%s narrows b: %s', async (query, isNarrowed) => {
    const source = sourceOf();
    await ask(query, 0, source);
    const { matchers } = source.selections.find((selection) => selection.matchers[0]!.value === 'b')!;
    expect(matchers.map(({ name }) => name)).toEqual(isNarrowed ? ['__name__', 'x'] : ['__name__']);
  });

  test('identical selectors are read once, with the times of their subquery', async () => {
    const source = sourceOf();
    await ask('max_over_time((rate(a[1m]) / rate(a[1m]))[10m:75s])', 1000, source);
    expect(source.selections).toMatchObject([
      { startMs: 90_001, endMs: 975_000, hints: { stepMs: 75_000, rangeMs: 60_000, func: 'rate' } },
    ]);
  });
});

describe('limits', () => {
  const source = sourceOf('a{x="1"} 1x9', 'a{x="2"} 1x9');
  const slow = 'quantile_over_time(0.5, quantile_over_time(0.5, vector(time())[1d:1s])[1d:1s])';

  test('refuses too many series, samples or steps', async () => {
    await expect(ask('a', 0, source, { limits: { maxSeries: 1 } })).rejects.toThrow('more than 1 series');
    await expect(ask('a[1h]', 600, source, { limits: { maxSamples: 19 } })).rejects.toThrow(
      'more than 19 samples',
    );
    await expect(ask('a[5m:1s]', 600, source, { limits: { maxSamples: 500 } })).rejects.toThrow(
      '500 samples',
    );
    await expect(ask('a[1y:1ms]')).rejects.toThrow('lengthen its step');
    await expect(rangeQuery('1', { startMs: 0, endMs: 11_001, stepMs: 1 }, { source })).rejects.toThrow(
      '11,000',
    );
  });

  test('lets other work run, and stops when the caller leaves', async () => {
    const caller = new AbortController();
    const running = ask(slow, 0, source, { signal: caller.signal });
    await setImmediate();
    caller.abort();
    await expect(running).rejects.toMatchObject({ kind: 'canceled' });
  });

  test('times out while it computes, and while the source does not answer', async () => {
    const limits = { timeoutMs: 20 };
    await expect(ask(slow, 0, source, { limits })).rejects.toMatchObject({ kind: 'timeout' });
    const silent = { select: () => new Promise<never>(() => {}) };
    await expect(instantQuery('a', 0, { source: silent, limits })).rejects.toMatchObject({ kind: 'timeout' });
  });
});
