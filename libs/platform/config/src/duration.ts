import parse from 'parse-duration';
import { z } from 'zod';

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const FORMAT_ERROR =
  'must be a number with a unit, which is one of ms, s, m, h, d and w, such as 30s or 1h30m';

/** Parses a duration to milliseconds. The unit is required, since a bare 60 could mean seconds or minutes. */
export const duration = z
  .string(FORMAT_ERROR)
  .trim()
  .max(40, { error: FORMAT_ERROR, abort: true })
  .regex(/^(\d+(\.\d+)?\s?(ms|s|m|h|d|w)\s?)+$/, FORMAT_ERROR)
  .transform((text) => parse(text))
  .pipe(z.number(FORMAT_ERROR).positive('must be longer than zero'));
