// Stored values are differences from these estimates, so a change to an expectation here corrupts stored history.
import { expect, test } from '@jest/globals';
import { cpu, memory, network, resources } from '#core/processing';
import { blockPredictors } from './block-predictors.js';
import { dividendOf, rollupPredictors } from './rollup-predictors.js';
import { COLUMN } from './samples.js';

/** An ordinary reading, a repeat, a missing row, a missing value, a reset and a clock that goes back. */
const TIMES = [1000, 4000, 4000, NaN, 7000, 10_000, 12_000, 11_000];
const VALUES = [10, 30, 30, NaN, NaN, 90, 5, 7];

function estimatesOf(resource, name) {
  const samples = {
    rounds: TIMES.map((_, round) => ({ start: 500 + 2000 * round })),
    cells: (column) => () => (column === COLUMN.time ? TIMES : VALUES),
  };
  return blockPredictors(resource, resource.storedField(name).id, samples).map(({ estimate }) => estimate(0));
}

test("a block's estimates stay the same for irregular readings", () => {
  expect(estimatesOf(network, 'receiveBytesPerSecond')).toEqual([
    [NaN, 6667, 6667, NaN, NaN, 10_000, NaN, -2000],
  ]);
  expect(estimatesOf(cpu, 'usageCoreNanoSeconds')).toEqual([
    [0, 90_000, 90_000, NaN, 90_000, 360_000, 370_000, 363_000],
  ]);
  expect(estimatesOf(memory, 'cacheBytes')).toEqual([[0, 0, 0, NaN, NaN, 0, 0, 0]]);
  expect(estimatesOf(network, 'txBytes')).toEqual([
    [500, 3500, 3500, NaN, 6500, 9500, 11_500, 10_500],
    VALUES,
  ]);
});

test("a rollup's estimates stay the same for idle and unmeasured components", () => {
  const [seconds, min] = [[60, 60, NaN], 2];
  const own = (column) => [seconds, [300, 0, NaN]][column];
  const dividend = (column) => [seconds, [1200, 0, 60], [8, 0, 1]][column];
  expect(rollupPredictors(own, dividend).map(({ estimate }) => estimate(min))).toEqual([
    [5, 0, NaN],
    [2, 0, NaN],
  ]);
});

test('each ratio keeps its dividend', () => {
  const dividends = resources.map((resource) => [
    resource.name,
    Object.fromEntries(resource.series.map(({ id }) => [id, dividendOf(resource, id)])),
  ]);
  expect(Object.fromEntries(dividends)).toMatchObject({
    cpu: { 22: 18, 23: 18, 24: 18, 30: 19 },
    memory: { 27: 16, 28: 16, 29: 16, 34: 24 },
    storage: { 23: 16, 24: 16, 25: 19 },
    gpu: { 18: 16 },
  });
});
