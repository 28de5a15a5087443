import { describe, expect, it } from '@jest/globals';
import { formatByteRate, formatBytes, formatCores, formatCount, formatPercent } from './units.js';

describe('units', () => {
  it.each([
    [0, '0'],
    [0.000001, '<0.01m'],
    [0.00025, '0.25m'],
    [0.00234, '2.3m'],
    [0.25, '250m'],
    [0.9996, '1'],
    [1.5, '1.5'],
    [12.34, '12.3'],
    [1234.4, '1234'],
  ])('show %d cores as %s', (cores, text) => expect(formatCores(cores)).toBe(text));

  it.each([
    [0, '0 B'],
    [1000, '1000 B'],
    [1023.9, '1 KiB'],
    [65 * 2 ** 20, '65 MiB'],
    [1010 * 2 ** 20, '1010 MiB'],
    [2 ** 30 - 1, '1 GiB'],
    [1.5 * 2 ** 30, '1.5 GiB'],
  ])('show %d bytes as %s', (bytes, text) => expect(formatBytes(bytes)).toBe(text));

  it.each([
    [0, '0%'],
    [0.001, '<1%'],
    [0.5, '50%'],
    [2, '200%'],
  ])('show the fraction %d as %s', (fraction, text) => expect(formatPercent(fraction)).toBe(text));

  it.each([formatCores, formatBytes, formatByteRate, formatPercent, formatCount])(
    'show the unknown as a dash in %p',
    (format) => {
      expect([format(null), format(undefined)]).toEqual(['–', '–']);
    },
  );
});
