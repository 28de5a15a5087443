import parse from 'parse-duration';
import { z } from 'zod';

const ADVICE = 'must be a length of time with a unit, such as 500ms, 90s, 15m, 1h30m, 7d or 2w';

/** Text to milliseconds. The unit is required: a bare 60 means seconds to some people and minutes to others. */
export const duration = z
  .string(ADVICE)
  .trim()
  .max(40, { error: ADVICE, abort: true })
  .regex(/^(\d+(\.\d+)?\s?(ms|s|m|h|d|w)\s?)+$/, ADVICE)
  .transform((text) => parse(text))
  .pipe(z.number(ADVICE).positive('must be longer than zero'));
