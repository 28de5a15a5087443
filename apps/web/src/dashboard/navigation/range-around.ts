import type { ParamChanges } from './query-string.js';
import { rangeParams } from './range.js';

const MARGIN_MS = 30 * 60_000;

/** URL parameters for a time range that covers an alert or a change, with a margin on each side. */
export const rangeAround = (since: string, end: string): ParamChanges =>
  rangeParams({ from: Date.parse(since) - MARGIN_MS, to: Math.min(Date.parse(end) + MARGIN_MS, Date.now()) });
