import { expect, test } from '@jest/globals';
import { withoutOutput } from './command-output.js';

test.each([
  ['Readiness probe failed: password=hunter2', 'Readiness probe failed: …'],
  ['Startup probe failed: HTTP probe failed with statuscode: 503', 'Startup probe failed: … statuscode: 503'],
  [
    'Readiness probe warning: Probe terminated redirects, Response body: hunter2',
    'Readiness probe warning: …',
  ],
  ['Liveness probe errored: rpc error: stdout: hunter2', 'Liveness probe errored: …'],
  [
    'Liveness probe errored and resulted in unknown state: hunter2',
    'Liveness probe errored and resulted in unknown state: …',
  ],
  ['Readiness probe error: timeout\nbody: hunter2', 'Readiness probe error: … timeout'],
  ['HTTP lifecycle hook (/stop) for Container "a" failed - message: "hunter2"', 'HTTP lifecycle hook …'],
  [
    'Container a failed liveness probe, will be restarted',
    'Container a failed liveness probe, will be restarted',
  ],
])('%s', (message, expected) => {
  expect([withoutOutput(message), withoutOutput(expected)]).toEqual([expected, expected]);
});
