import { expect, test } from '@jest/globals';
import { ReadLimit, USUAL_READS } from './read-limit.js';

test.each([
  [0, [2 * USUAL_READS]],
  [USUAL_READS / 2, []],
])('with %d replies waiting to be processed, a slow round changes its limit to %j', (waiting, expected) => {
  const changes = [];
  const limit = new ReadLimit(
    5000,
    10_000,
    () => waiting,
    (changed) => changes.push(changed),
  );
  for (let read = 0; read < USUAL_READS; read++) limit.start().ended(500);
  expect(changes).toEqual(expected);
});

test('a batch of slow reads only halves the limit, and later ones take it back to the usual one', () => {
  const changes = [];
  const limit = new ReadLimit(
    5000,
    10_000,
    () => 0,
    (changed) => changes.push(changed),
  );
  for (const ms of [500, 500, 500, Infinity, Infinity, Infinity])
    for (let left = changes.at(-1) ?? USUAL_READS; left > 0; left--) limit.start().ended(ms);
  expect(changes).toEqual([64, 128, 256, 128, 64, 32]);
});
