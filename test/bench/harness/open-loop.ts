import { setTimeout as sleep } from 'node:timers/promises';
import { SECOND, type Span } from './time.js';

/** From when it was due until it was answered. */
export interface Attempt extends Span {
  outcome: 'answered' | 'empty' | 'failed';
}

/**
 * Sends at a steady rate until `work` has settled, without waiting for answers, so that a stall counts against every
 * request that it holds up. `ask` says whether the answer had data.
 */
export async function askSteadily(
  perSecond: number,
  now: () => number,
  work: Promise<unknown>,
  ask: () => Promise<boolean>,
): Promise<Attempt[]> {
  const settled = Promise.allSettled([work]);
  const attempts: Promise<Attempt>[] = [];
  let due = now();
  do {
    const start = Math.min(due, now());
    const ended = (outcome: Attempt['outcome']) => ({ start, end: now(), outcome });
    attempts.push(
      ask().then(
        (hasData) => ended(hasData ? 'answered' : 'empty'),
        () => ended('failed'),
      ),
    );
    due += SECOND / perSecond;
  } while (!(await Promise.race([settled, sleep(Math.max(0, due - now()))])));
  return Promise.all(attempts);
}
