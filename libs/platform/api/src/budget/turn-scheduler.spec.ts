import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { withPriorityOverRequests } from '#platform/common';
import { TurnScheduler } from './turn-scheduler.js';

let now;
beforeEach(() => {
  now = 0;
  jest.spyOn(performance, 'now').mockImplementation(() => now);
  jest.spyOn(performance, 'eventLoopUtilization').mockReturnValue({ utilization: 1 });
});
afterEach(() => void jest.restoreAllMocks());

/** Resolves with the time at which a turn that lasts `ms` began. */
const takeTurn = (turns, ms) =>
  new Promise((resolve) =>
    turns.enqueue('key', {}, () => {
      resolve(now);
      now += ms;
    }),
  );

test('during a round, a few requests that arrive together do not pause', () =>
  withPriorityOverRequests(async () => {
    const turns = new TurnScheduler();
    const starts = await Promise.all([2, 100, 2, 2].map((ms) => takeTurn(turns, ms)));
    expect(starts).toEqual([0, 2, 102, 104]);
  }));

test('during a round, requests that have used up their credit get a quarter of the time', () =>
  withPriorityOverRequests(async () => {
    const turns = new TurnScheduler();
    const starts = [];
    for (let turn = 0; turn < 4; turn++) void takeTurn(turns, 100).then((start) => starts.push(start));
    // Time passes only once the scheduler has paused, which it does after the second turn.
    for (const [count, pauseEnd] of [
      [2, 300],
      [3, 700],
    ]) {
      while (starts.length < count) await sleep(1);
      await sleep(10);
      now = pauseEnd;
    }
    while (starts.length < 4) await sleep(1);
    expect(starts).toEqual([0, 100, 300, 700]);
  }));
