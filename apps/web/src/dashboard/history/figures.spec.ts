import { describe, expect, it } from '@jest/globals';
import { clockOf } from './clock.js';
import { headline } from './figures.js';

const at = (minute) => `2026-03-10T12:${minute}:00Z`;
const clock = clockOf({
  createdAt: at('00'),
  thisRound: { component: { firstSeenAt: at('01') }, window: { start: at('30'), stepSeconds: 60 } },
});
const series = (minute) => ({ latest: 2, latestAt: at(minute), average: 1, max: 3 });

describe('a headline', () => {
  it('is the latest sample while that is current', () =>
    expect(headline(series('29'), clock, false)).toBe(2));
  it('is unknown once rounds have passed without one', () =>
    expect(headline(series('27'), clock, false)).toBeNull());
  it('is the average of a past range', () => expect(headline(series('10'), clock, true)).toBe(1));
});
