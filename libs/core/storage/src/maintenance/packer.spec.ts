import { afterEach, expect, test } from '@jest/globals';
import { range } from 'es-toolkit';
import { packTable } from '../codec/packed-table.js';
import { Packer } from './packer.js';

const [NODE, CLUSTER, NODE_DIGEST] = [1, -1, -6];

function hourOf(shard) {
  const frames = range(10).map((round) => ({
    round: { start: round * 60_000, seconds: 60, collectedAt: round * 60_000 },
    data: packTable({
      rowCount: 2,
      columns: [
        [0, [1, 2]],
        [18, [round ** 3, 5000]],
      ],
    }),
  }));
  frames[3].data[6] ^= 1;
  return { resource: 'cpu', shard, frames };
}

const inWorker = new Packer();
inWorker.expect(Infinity);
afterEach(() => inWorker.close());

const comparable = (packed) =>
  packed.map(({ shard, block, rollup, damage }) => ({
    shard,
    parts: [block, rollup].map((parts) => parts && `${parts.offsets.join()} ${parts.data.toString('hex')}`),
    damage: Array.from(damage, ({ message }) => message),
  }));

test('a worker packs the same bytes as the main thread, and reports the same damage', async () => {
  const hours = [NODE, CLUSTER, NODE_DIGEST].map(hourOf);
  const expected = comparable(await new Packer().pack(hours));
  expect(expected.map(({ parts, damage }) => [...parts.map(Boolean), damage.length])).toEqual([
    [true, false, 1],
    [true, true, 1],
    [false, true, 1],
  ]);
  expect(comparable(await inWorker.pack(hours))).toEqual(expected);
});

test('an error in the worker fails only that call', async () => {
  await expect(inWorker.pack([{ ...hourOf(NODE), resource: 'power' }])).rejects.toMatchObject({
    message: 'There is no resource power',
  });
  expect(await inWorker.pack([hourOf(NODE)])).toHaveLength(1);
});
