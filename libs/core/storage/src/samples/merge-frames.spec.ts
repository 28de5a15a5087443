import { expect, test } from '@jest/globals';
import { range } from 'es-toolkit';
import fc from 'fast-check';
import { storage, WHOLE } from '#core/processing';
import { Frame, packFrame } from './frame.js';
import { mergeFrames } from './merge-frames.js';

const USED = storage.storedField('usedBytes');

function pack(rows) {
  const packed = rows.map(({ id, device, used }) => {
    const values = storage.unknown();
    values[USED.index] = used;
    return { component: { id }, device, flags: 1, time: NaN, startTime: NaN, values };
  });
  return packFrame(storage, packed, ({ id }) => id);
}

test('a frame has the same bytes in whatever order its components come', () => {
  const [first, second, third] = [3, 20, 100].map((id) =>
    [`volume/${id}`, WHOLE].map((device) => ({ id, device, used: 4096 * id })),
  );
  expect(pack([third, first, second].flat())).toEqual(pack([first, second, third].flat()));
});

test('merged frames keep each value with its series, even if other series had the same bytes a round earlier', () => {
  const row = fc.record({
    id: fc.constantFrom(1, 2),
    device: fc.constantFrom('logs', 'data'),
    used: fc.constantFrom(5, 6, NaN),
  });
  const rowsOfRound = fc.uniqueArray(row, { maxLength: 2, selector: ({ id, device }) => id + device });
  fc.assert(
    fc.property(fc.array(rowsOfRound, { minLength: 30, maxLength: 30 }), (rounds) => {
      const merged = mergeFrames(
        rounds.map((rows, start) => new Frame({ start, seconds: 60, collectedAt: start }, pack(rows))),
      );
      const read = range(rounds.length).map((round) =>
        merged.components.flatMap((id, series) => {
          const used = merged.cells(USED.id)(series)[round] ?? NaN;
          return Number.isNaN(used) ? [] : { id, device: merged.device(series), used };
        }),
      );
      expect(read.map((rows) => new Set(rows))).toEqual(
        rounds.map((rows) => new Set(rows.filter(({ used }) => !Number.isNaN(used)))),
      );
    }),
    { seed: 20270103, numRuns: 100 },
  );
});
