import { uniq } from 'es-toolkit';
import { ceilTo, floorTo, type Span } from '#core/storage';
import { DAY_MS, HOUR_MS } from '#platform/config';

/** A span that is read at once: a day, some whole hours of a day, or a part of an hour. */
export interface Period extends Span {
  /** The longest time that may be summed as a whole. */
  bucketMs: number;
}

/**
 * Splits a span into periods, oldest first, and leaves out all days but `days`. `wholeMsIn` says whether a day may be
 * summed by the day, by the hour, or with 0 only by the round. No period of several hours contains one of `breaks`.
 */
export function periodsOf(
  span: Span,
  days: readonly number[],
  breaks: readonly number[],
  wholeMsIn: (day: number) => number,
): Period[] {
  const periods: Period[] = [];
  for (const day of uniq(days).sort((a, b) => a - b)) {
    const [start, end] = [Math.max(day, span.start), Math.min(day + DAY_MS, span.end)];
    if (start >= end) continue;
    const wholeMs = wholeMsIn(day);
    const inner = breaks.filter((time) => time > start && time < end);
    if (end - start === DAY_MS && wholeMs === DAY_MS && inner.length === 0) {
      periods.push({ start, end, bucketMs: DAY_MS });
      continue;
    }
    const cuts = [start, end, ...inner].flatMap((time) => [floorTo(time, HOUR_MS), ceilTo(time, HOUR_MS)]);
    for (let from = start; from < end;) {
      const next =
        wholeMs > 0 ? Math.min(...cuts.filter((cut) => cut > from)) : floorTo(from, HOUR_MS) + HOUR_MS;
      const to = Math.min(next, end);
      periods.push({ start: from, end: to, bucketMs: Math.min(to - from, HOUR_MS) });
      from = to;
    }
  }
  return periods;
}
