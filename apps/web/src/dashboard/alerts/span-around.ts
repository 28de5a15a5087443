import { rangeParams } from '../navigation/range.js';
import type { ParamChanges } from '../navigation/search.js';

const MARGIN_MS = 30 * 60_000;

/** The range that shows an alert with what led up to it. */
export const spanAround = (since: string, end: string): ParamChanges =>
  rangeParams({ from: Date.parse(since) - MARGIN_MS, to: Math.min(Date.parse(end) + MARGIN_MS, Date.now()) });
