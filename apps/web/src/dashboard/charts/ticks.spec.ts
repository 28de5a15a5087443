import { describe, expect, it } from '@jest/globals';
import { formatIn } from '../format/units.js';
import { valueTicks } from './ticks.js';

describe('value ticks', () => {
  it.each([
    ['bytes', 1.3 * 2 ** 30, '0 B, 512 MiB, 1 GiB, 1.5 GiB'],
    ['bytesPerSecond', 103_000, '0 B/s, 32 KiB/s, 64 KiB/s, 96 KiB/s, 128 KiB/s'],
    ['bytes', 0, '0 B, 1 B'],
    ['cores', 0.101, '0, 50m, 100m, 150m'],
    ['cores', 0, '0, 0.1m'],
    ['count', 3, '0, 1, 2, 3'],
  ])('in %s up to %d are %s, also when asked for their own top', (unit, max, labels) => {
    const ticks = valueTicks(max, unit);

    expect(ticks.map(formatIn[unit]).join(', ')).toBe(labels);
    expect(valueTicks(ticks.at(-1), unit)).toEqual(ticks);
  });
});
