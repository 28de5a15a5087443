import { expect, test } from '@jest/globals';
import { range } from 'es-toolkit';
import { CadvisorSchedule } from './cadvisor-schedule.js';

test.each([
  ['AUTO', 50, 60, 1],
  ['AUTO', 51, 60, 2],
  ['AUTO', 5000, 60, 5],
  ['AUTO', 5000, 120, 2],
  ['AUTO', 5000, 600, 1],
  ['EVERY_ROUND', 5000, 60, 1],
  ['EVERY_5_MINUTES', 1, 10, 30],
])('%s with %i nodes and rounds of %i s reads a node once in %i rounds', (mode, nodes, seconds, period) => {
  const schedule = new CadvisorSchedule(mode, nodes, seconds * 1000);
  expect(range(3 * period).filter((round) => schedule.isDue({ name: 'a' }, round))).toHaveLength(3);
});

test('the reads of a large cluster are spread over its rounds', () => {
  const schedule = new CadvisorSchedule('AUTO', 1000, 60_000);
  for (const round of range(5)) {
    const due = range(1000).filter((index) => schedule.isDue({ name: `node-${index}` }, round));
    expect(Math.abs(due.length - 200)).toBeLessThan(40);
  }
});

test('a node that missed its turn is due at once', () => {
  const schedule = new CadvisorSchedule('EVERY_5_MINUTES', 1, 60_000);
  expect(range(5).every((round) => schedule.isDue({ name: 'a' }, round, round - 5))).toBe(true);
});

test('Windows and virtual nodes are never due', () => {
  const schedule = new CadvisorSchedule('EVERY_ROUND', 2, 60_000);
  expect(
    [{ windows: true }, { virtual: true }].some((node) => schedule.isDue({ name: 'a', ...node }, 0)),
  ).toBe(false);
});
