import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { balance } from './balance.js';

const loadsOf = (pairs) => pairs.map(([holder, weight], index) => ({ clusterId: index + 1, holder, weight }));
const holders = (members, pairs) => {
  const plan = balance(members, loadsOf(pairs));
  return pairs.map((_, index) => plan.get(index + 1)).join('');
};
const held = (holder, ...weights) => weights.map((weight) => [holder, weight]);

test.each([
  ['new clusters are spread by weight', held(null, 100, 40, 30, 30), 'abbb'],
  ["a dead replica's clusters go to the least loaded", [['a', 50], ['b', 10], ...held('x', 20, 20)], 'abbb'],
  ['a replica that joins gets half', held('a', 5, 5, 5, 5), 'bbaa'],
  ['a lone cluster stays', held('a', 5000), 'a'],
  ['one extra cluster does not move', [...held('a', 5, 5), ['b', 5]], 'aab'],
  ['a small difference moves nothing', [...held('a', 100, 2, 2, 2), ['b', 100]], 'aaaab'],
  ['two large clusters are separated', [...held('a', 100, 100), ['b', 10]], 'bab'],
  ['paused clusters stay', held('a', 0, 0, 9), 'aaa'],
])('%s', (_, pairs, expected) => {
  expect(holders(['b', 'a'], pairs)).toBe(expected);
});

test('every cluster gets a replica, and balancing the result again moves nothing', () => {
  const pair = fc.tuple(fc.constantFrom('a', 'b', 'c', 'd', null), fc.nat(300));
  fc.assert(
    fc.property(
      fc.subarray(['a', 'b', 'c'], { minLength: 1 }),
      fc.array(pair, { size: 'medium' }),
      (members, pairs) => {
        const loads = loadsOf(pairs);
        const plan = balance(members, loads);
        const after = loads.map((load) => ({ ...load, holder: plan.get(load.clusterId) }));
        expect(after.filter(({ holder }) => !members.includes(holder))).toEqual([]);
        expect(balance(members, after)).toEqual(plan);
        expect(balance(members.toReversed(), loads.toReversed())).toEqual(plan);
      },
    ),
    { seed: 1 },
  );
});

test.each([
  ['leaves a replica that its relay is not connected to', 'a', ['b'], 'b'],
  ['stays if its relay is connected to no replica', 'a', [], 'a'],
  ['stays if its relay is connected only to a replica that has left', 'a', ['x'], 'a'],
  ['is never moved away from its relay to even the load', 'b', ['b'], 'b'],
])('a cluster %s', (_, holder, connectedTo, expected) => {
  const loads = [
    { clusterId: 1, holder, weight: 10, connectedTo },
    { clusterId: 2, holder: 'b', weight: 100 },
  ];
  expect(balance(['a', 'b'], loads).get(1)).toBe(expected);
});
