import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { fuzz } from '../../../../../test/support/fuzz.js';
import { Statistic, Statistics } from '../samples/statistics.js';
import { contenderFilter, scoreBounds } from './contenders.js';

// The window is rounds 3 to 8 of 12. Rounds 5 and 6 have been read; the others are known only from their rollups.
const ROUNDS = Array.from({ length: 12 }, (_, index) => ({ start: index * 60_000, seconds: 60 }));
const [WINDOW, READ] = [
  [3, 9],
  [5, 7],
];
const UNREAD = [
  [0, 5],
  [7, 12],
];
const UNREAD_SECONDS = 4 * 60;

function statisticsOf(values, ...ranges) {
  const statistics = new Statistics({ scale: 1000 });
  for (const [from, to] of ranges) statistics.add(ROUNDS, values, from, to);
  return statistics;
}

/** Small values make ties common, and NaN is a round without a value. */
const value = fc.oneof(
  fc.constant(NaN),
  fc.nat(3),
  fc.nat(1e6),
  fc.nat().map((n) => n * 1e5),
);
const series = fc.oneof(
  fc.array(value, { minLength: 12, maxLength: 12 }),
  value.map((constant) => ROUNDS.map(() => constant)),
);
const statistics = fc.constantFrom(...Object.values(Statistic));

const boundsOf = (values, statistic, descending) =>
  scoreBounds(
    statisticsOf(values, READ),
    statisticsOf(values, ...UNREAD),
    UNREAD_SECONDS,
    statistic,
    descending,
  );

/** The higher the score, the earlier in the ranking. A component without a value comes last. */
const scoreOf = (value, descending) => (value === null ? -Infinity : descending ? value : -value);

test("a component's true value is within its bounds", () =>
  fuzz(3000, series, statistics, fc.boolean(), (values, statistic, descending) => {
    const { best, worst } = boundsOf(values, statistic, descending);
    const score = scoreOf(statisticsOf(values, WINDOW).get(statistic), descending);
    expect(score).toBeLessThanOrEqual(best);
    expect(score).toBeGreaterThanOrEqual(worst);
  }));

test('a weighted average is within its bounds', () =>
  fuzz(2000, series, fc.array(fc.nat(1000), { minLength: 12, maxLength: 12 }), (given, weights) => {
    // A sample without weight is 0, because nothing happened in it.
    const values = given.map((value, round) => (weights[round] ? value : 0));
    const weighted = (...ranges) => {
      const statistics = new Statistics();
      for (const [from, to] of ranges) statistics.add(ROUNDS, values, from, to, weights);
      return statistics;
    };
    const { best, worst } = scoreBounds(
      weighted(READ),
      weighted(...UNREAD),
      UNREAD_SECONDS,
      Statistic.AVERAGE,
      true,
    );
    const score = scoreOf(weighted(WINDOW).get(Statistic.AVERAGE), true);
    expect(score).toBeLessThanOrEqual(best);
    expect(score).toBeGreaterThanOrEqual(worst);
  }));

test('every component on every page of the exact ranking is a contender', () =>
  fuzz(
    1000,
    fc.array(series, { maxLength: 25, size: 'max' }),
    statistics,
    fc.boolean(),
    fc.integer({ min: 1, max: 6 }),
    (components, statistic, descending, count) => {
      const ranking = components
        .map((values) => ({
          value: statisticsOf(values, WINDOW).get(statistic),
          bounds: boundsOf(values, statistic, descending),
        }))
        .sort((a, b) => scoreOf(b.value, descending) - scoreOf(a.value, descending) || 0);
      const bounds = ranking.map(({ bounds }) => bounds);
      for (let first = 0; first < ranking.length; first += count) {
        const isContender = contenderFilter(bounds, { count, descending, after: ranking[first - 1]?.value });
        expect(ranking.slice(first, first + count).filter(({ bounds }) => !isContender(bounds))).toEqual([]);
      }
    },
  ));

test('components that cannot reach the page are left out', () => {
  const bounds = [10, 20, 30, 40, 50].map((level) =>
    boundsOf(
      ROUNDS.map((_, round) => level + (round % 2)),
      Statistic.AVERAGE,
      true,
    ),
  );
  expect(bounds.map(contenderFilter(bounds, { count: 2, descending: true }))).toEqual([
    false,
    false,
    false,
    true,
    true,
  ]);
});
