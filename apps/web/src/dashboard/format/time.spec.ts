import { expect, it } from '@jest/globals';
import { formatTimeLeft } from './time.js';

it.each([
  [-5, '0s'],
  [45, '45m'],
  [200, '3h 20m'],
  [24 * 60, '1d'],
  [63 * 60 + 59, '2d 15h'],
  [40 * 24 * 60 + 600, '40d'],
])('%i minutes left read as %s', (minutes, text) => expect(formatTimeLeft(minutes * 60_000, 0)).toBe(text));
