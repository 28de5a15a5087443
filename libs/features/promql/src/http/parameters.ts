import { clamp } from 'es-toolkit';
import { dateTime } from '#platform/api';
import { DEFAULT_LIMITS, parseDuration, parseSelector, PromqlError, type Matcher } from '../engine/index.js';

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const LATEST_MS = Date.UTC(9999, 0);
const MAX_SELECTORS = 100;

/** Go's clients write these for a range with no start or no end. */
const OPEN_ENDS = new Map([
  ['-292273086-05-16T16:47:06Z', -LATEST_MS],
  ['292277025-08-18T07:12:54.999999999Z', LATEST_MS],
]);

export const invalidParameter = (name: string, reason: string): PromqlError =>
  new PromqlError('bad_data', `invalid parameter "${name}": ${reason}`);

const fromSeconds = (text: string): number | null =>
  DECIMAL.test(text) && Number.isFinite(Number(text)) ? Math.round(Number(text) * 1000) : null;

const quoted = (text: string): string => JSON.stringify(text.slice(0, 60));

/** Reads a request's parameters as Prometheus does. Times and durations are returned in milliseconds. */
export class ApiParameters {
  constructor(private readonly form: URLSearchParams) {}

  text(name: string): string {
    return this.form.get(name)?.trim() ?? '';
  }

  /** Without a `fallback`, the parameter is required. */
  time(name: string, fallback?: number): number {
    const text = this.text(name);
    if (!text && fallback !== undefined) return fallback;
    // The plus of an offset arrives as a space if the client did not encode it.
    const time =
      OPEN_ENDS.get(text) ??
      fromSeconds(text) ??
      dateTime.safeParse(text.replace(/ (?=\d\d:\d\d$)/, '+')).data;
    if (time === undefined) throw invalidParameter(name, `cannot parse ${quoted(text)} to a valid timestamp`);
    return clamp(time, -LATEST_MS, LATEST_MS);
  }

  /** Without fallbacks, `start` and `end` are required. */
  span(startFallback?: number, endFallback?: number): { startMs: number; endMs: number } {
    const [startMs, endMs] = [this.time('start', startFallback), this.time('end', endFallback)];
    if (endMs < startMs) throw invalidParameter('end', 'end timestamp must not be before start time');
    return { startMs, endMs };
  }

  duration(name: string): number {
    const text = this.text(name);
    const duration = fromSeconds(text) ?? parseDuration(text);
    if (duration === null) throw invalidParameter(name, `cannot parse ${quoted(text)} to a valid duration`);
    if (duration <= 0) throw invalidParameter(name, 'it must be at least 1ms');
    return duration;
  }

  /** A client can shorten the server's timeout, but not lengthen it. */
  timeout(): number {
    return Math.min(this.text('timeout') ? this.duration('timeout') : Infinity, DEFAULT_LIMITS.timeoutMs);
  }

  /** Zero means no limit. */
  limit(): number {
    const text = this.text('limit');
    if (!/^\d*$/.test(text))
      throw invalidParameter('limit', 'it must be a whole number that is not negative');
    return Number(text) || Infinity;
  }

  selectors(): Matcher[][] {
    const texts = this.form.getAll('match[]');
    if (texts.length > MAX_SELECTORS)
      throw invalidParameter('match[]', `it may be given at most ${MAX_SELECTORS} times`);
    return texts.map((text) => parseSelector(text));
  }
}
