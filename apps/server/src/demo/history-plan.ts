import { ceilTo, type Span } from '#core/storage';
import { HOUR_MS, MINUTE_MS } from '#platform/config';

/** Loading time grows with the number of rounds, so older rounds are further apart. The newest tier comes first. */
const THINNING = [
  { olderThanMs: 20 * MINUTE_MS, minIntervalMs: MINUTE_MS },
  { olderThanMs: 90 * MINUTE_MS, minIntervalMs: 5 * MINUTE_MS },
  { olderThanMs: 8 * HOUR_MS, minIntervalMs: 10 * MINUTE_MS },
  { olderThanMs: 25 * HOUR_MS, minIntervalMs: HOUR_MS },
];

/** A span of consecutive rounds that have the same interval. */
export interface RoundSpan extends Span {
  intervalMs: number;
}

export const roundsIn = ({ start, end, intervalMs }: RoundSpan): number => (end - start) / intervalMs;

/**
 * Returns the interval of each tier, oldest first. Each interval divides an hour and is a multiple of the next finer
 * one, so that the rounds line up.
 */
function tiersFor(intervalMs: number): { olderThanMs: number; intervalMs: number }[] {
  const tiers = [];
  let finer = intervalMs;
  for (const { olderThanMs, minIntervalMs } of THINNING) {
    let coarser = ceilTo(minIntervalMs, finer);
    while (HOUR_MS % coarser !== 0) coarser += finer;
    tiers.unshift({ olderThanMs, intervalMs: coarser });
    finer = coarser;
  }
  return tiers;
}

/**
 * Plans the rounds from `start` up to and including the round that contains `now`. A span that starts within an hour
 * ends with that hour, because it must be stored before later hours cause that hour to be sealed.
 */
export function planHistory(start: number, now: number, liveIntervalMs: number): RoundSpan[] {
  const tiers = tiersFor(liveIntervalMs);
  const spans: RoundSpan[] = [];
  for (let time = ceilTo(start, liveIntervalMs); time <= now;) {
    const intervalMs =
      tiers.find((tier) => time % tier.intervalMs === 0 && time + tier.intervalMs <= now - tier.olderThanMs)
        ?.intervalMs ?? liveIntervalMs;
    const last = spans.at(-1);
    const endsPartialHour = last !== undefined && last.start % HOUR_MS !== 0 && time % HOUR_MS === 0;
    if (last?.intervalMs === intervalMs && !endsPartialHour) last.end += intervalMs;
    else spans.push({ start: time, end: time + intervalMs, intervalMs });
    time += intervalMs;
  }
  return spans;
}
