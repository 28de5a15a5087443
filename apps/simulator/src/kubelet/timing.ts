import { draw } from '../model/random.js';
import { SECOND, timestamp } from '../model/units.js';

const HOUSEKEEPING_PERIOD = 13 * SECOND;
const REMEMBERED_SECONDS = 512;

/** When something that is measured about every `period` ms was last measured. It never goes back. */
export function lastMeasured(seed: number, time: number, period = HOUSEKEEPING_PERIOD): number {
  const phase = draw(seed, 0);
  const tick = Math.floor(time / period - phase);
  const latest = (tick + phase + 0.6 * draw(seed, tick)) * period;
  return latest <= time ? latest : (tick - 1 + phase + 0.6 * draw(seed, tick - 1)) * period;
}

const recent = Array.from({ length: REMEMBERED_SECONDS }, () => ({ second: NaN, text: '' }));

/** A `timestamp`, remembered: a summary has hundreds, nearly all of the last minute. */
export function recentTimestamp(time: number): string {
  const second = Math.floor(time / SECOND);
  const known = recent[second % REMEMBERED_SECONDS];
  if (known?.second === second) return known.text;
  const text = timestamp(time);
  recent[second % REMEMBERED_SECONDS] = { second, text };
  return text;
}
