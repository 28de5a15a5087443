import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { eachAmount } from './amounts.js';
import { hourlyCost, PriceList } from './price-list.js';

const HOUR = 3_600_000;
const price = ({ clusterId = null, nodeSelector = null, hour = 0, ...amounts }) => ({
  clusterId,
  nodeSelector,
  from: new Date(hour * HOUR),
  ...eachAmount((name) => amounts[name] ?? null),
});
const listOf = (...prices) => new PriceList(prices.map(price));
const node = (labels = {}, size = {}) => ({ labels, size: { cores: 4, gib: 16, gpus: 0, ...size } });
const perCore = (coreHour, rest = {}) => ({ coreHour, gibHour: 0, ...rest });

test('more requirements win, then the cluster, then the alphabet, in whatever order prices were set', () => {
  const ranked = [
    perCore(1, { nodeSelector: 'spot,type=m' }),
    perCore(2, { nodeSelector: 'type=m', clusterId: 1 }),
    perCore(3, { nodeSelector: 'spot' }),
    perCore(4, { nodeSelector: 'type=m', hour: 1 }),
    perCore(5, { clusterId: 1 }),
    perCore(6),
  ];
  const others = [perCore(7, { clusterId: 2 }), perCore(8, { nodeSelector: 'constructor' })];
  fc.assert(
    fc.property(fc.shuffledSubarray([...ranked, ...others], { minLength: 8 }), (prices) => {
      const applying = listOf(...prices).applyingTo(1, node({ spot: '', type: 'm' }), HOUR);
      expect(applying.map(({ coreHour }) => coreHour)).toEqual([1, 2, 3, 4, 5, 6]);
    }),
    { seed: 1 },
  );
});

test('each amount comes from the first price that has it, and 0 is an amount', () => {
  const list = listOf(perCore(1, { gpuHour: 9, sentGib: 3 }), { nodeSelector: 'free', gpuHour: 0 });
  expect(list.ratesAt(1, node({ free: 'yes' }), 0)).toEqual({
    ...{ nodeHour: null, coreHour: 1, gibHour: 0 },
    ...{ gpuHour: 0, claimGibHour: null, sentGib: 3 },
  });
});

test('a price applies from its hour until it is replaced or ended', () => {
  const spot = { nodeSelector: 'spot' };
  const list = listOf(
    perCore(1, { hour: 1 }),
    perCore(2, { ...spot, hour: 2 }),
    perCore(3, { ...spot, hour: 3 }),
    { ...spot, hour: 4 },
    perCore(9, { clusterId: 2, hour: 5 }),
  );
  const parts = list.partsOf(1, [node({ spot: '' })], { start: 0, end: 9 * HOUR });
  const rateAt = (time) => list.ratesAt(1, node({ spot: '' }), time).coreHour;
  expect(parts.map(({ start }) => rateAt(start))).toEqual([null, 1, 2, 3, 1]);
  expect(parts.map(({ end }) => rateAt(end - 1))).toEqual([null, 1, 2, 3, 1]);
  expect(list.nodeHourAt(1, node(), 0)).toBeNull();
});

test('prices for nodes that a cluster does not have leave a span whole', () => {
  const changes = ['a', 'b', 'c'].map((type, index) =>
    perCore(1, { nodeSelector: `type=${type}`, hour: index + 1 }),
  );
  const list = listOf(...changes, perCore(1, { hour: 5 }));
  const startsFor = (...nodes) =>
    list.partsOf(1, nodes, { start: 0, end: 9 * HOUR }).map(({ start }) => start / HOUR);
  expect(startsFor(node({ type: 'b' }), node())).toEqual([0, 2, 5]);
  expect(startsFor()).toEqual([0, 5]);
});

test.each([
  ['no other price', [], 0.04, 0.005],
  ['prices per resource', [{ coreHour: 0.02, gibHour: 0.005 }], 0.03, 0.0075],
  ['free resources', [{ coreHour: 0, gibHour: 0 }], 0.04, 0.005],
])('a node price is split, with %s', (_name, others, coreHour, gibHour) => {
  expect(listOf({ clusterId: 1, nodeHour: 0.24 }, ...others).ratesAt(1, node(), 0)).toMatchObject({
    nodeHour: 0.24,
    coreHour: expect.closeTo(coreHour, 12),
    gibHour: expect.closeTo(gibHour, 12),
  });
});

test.each([
  [{}, 0.01, 0.4],
  [{ gpuHour: 0.25 }, 0.06, 0.25],
  [{ gpuHour: 9 }, 0, 0.43],
  [{ coreHour: 0.215, gibHour: 0, gpuHour: 0.43 }, 0.1075, 0.215],
])('the price of a node with GPUs is split, with %j', (amounts, coreHour, gpuHour) => {
  expect(listOf({ nodeHour: 0.86, ...amounts }).ratesAt(1, node({}, { gpus: 2 }), 0)).toMatchObject({
    coreHour: expect.closeTo(coreHour, 12),
    gpuHour: expect.closeTo(gpuHour, 12),
  });
});

test('the parts of a node price add up to it', () => {
  const amount = fc.nat(1000).map((cents) => cents / 100);
  const weights = fc.record({ coreHour: amount, gibHour: amount, gpuHour: amount }, { requiredKeys: [] });
  const size = fc.record({ cores: amount.map((cores) => cores + 0.1), gib: fc.nat(999), gpus: amount });
  fc.assert(
    fc.property(amount, weights, size, (nodeHour, weights, size) => {
      const rates = listOf({ nodeHour, ...weights }).ratesAt(1, { labels: {}, size }, 0);
      expect(hourlyCost(rates, size)).toBeCloseTo(nodeHour, 10);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a node price gives way to a higher price per resource, and skips virtual and unknown nodes', () => {
  const list = listOf(perCore(1, { nodeHour: 100 }), perCore(2, { nodeSelector: '!reserved' }));
  expect(list.nodeHourAt(1, node({ reserved: '' }), 0)).toBe(100);
  expect(list.nodeHourAt(1, node(), 0)).toBe(8);
  for (const each of [node({ reserved: '' }, { cores: 0, gib: 0 }), null])
    expect(list.ratesAt(1, each, 0)).toMatchObject({ nodeHour: null, coreHour: 1 });
});
