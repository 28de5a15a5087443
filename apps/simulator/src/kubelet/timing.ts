import type { Container } from '../model/container.js';
import type { Node } from '../model/node.js';
import type { Pod, Run } from '../model/pod.js';
import { draw, hash } from '../model/random.js';
import { SECOND, timestamp } from '../model/units.js';

const HOUSEKEEPING_PERIOD = 13 * SECOND;
const CACHED_SECONDS = 512;

/**
 * Returns the time of the last measurement, given one about every `period` ms. The result never decreases with `time`.
 */
export function lastMeasured(seed: number, time: number, period = HOUSEKEEPING_PERIOD): number {
  const phase = draw(seed, 0);
  const tick = Math.floor(time / period - phase);
  const latest = (tick + phase + 0.6 * draw(seed, tick)) * period;
  return latest <= time ? latest : (tick - 1 + phase + 0.6 * draw(seed, tick - 1)) * period;
}

export const nodeMeasuredAt = (node: Node, now: number): number =>
  Math.max(lastMeasured(node.seed, now), node.instanceAt(now).createdAt);

export const podMeasuredAt = ({ seed, runs }: Pod, now: number): number =>
  Math.max(lastMeasured(seed, now), runs.startOf(runs.indexAt(now)));

export const networkMeasuredAt = ({ seed, startedAt }: Pod, now: number): number =>
  Math.max(lastMeasured(seed + 1, now), startedAt);

export const containerMeasuredAt = ({ seed }: Pod, { position }: Container, run: Run, now: number): number =>
  Math.max(lastMeasured(hash(seed, position), now), run.startedAt);

const recent = Array.from({ length: CACHED_SECONDS }, () => ({ second: NaN, text: '' }));

/** A cached `timestamp`. A summary has hundreds of timestamps, nearly all from the last minute. */
export function recentTimestamp(time: number): string {
  const second = Math.floor(time / SECOND);
  const known = recent[second % CACHED_SECONDS];
  if (known?.second === second) return known.text;
  const text = timestamp(time);
  recent[second % CACHED_SECONDS] = { second, text };
  return text;
}
