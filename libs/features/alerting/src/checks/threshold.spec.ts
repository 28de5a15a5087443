import { expect, test } from '@jest/globals';
import { Threshold } from './threshold.js';

test.each([
  ['CPU_REQUEST_CORES', 'ABOVE', 4, 'fine'],
  ['CPU_REQUEST_CORES', 'BELOW', 4, 'breached'],
  ['GPU_REQUEST_GPUS', 'ABOVE', 4, 'unknown'],
  ['GPU_REQUEST_GPUS', 'BELOW', 4, 'unknown'],
  ['GPU_REQUEST_GPUS', 'ABOVE', 8, 'breached'],
  ['GPU_REQUEST_GPUS', 'BELOW', 8, 'fine'],
])('with one node of 20 unread, %s %s 6 at %d is %s', (metric, comparison, value, verdict) => {
  expect(new Threshold({ metric, comparison, threshold: 6 }).judge(value, NaN, 0.95)).toBe(verdict);
});
