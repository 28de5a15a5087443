import { uniq } from 'es-toolkit';
import { floorTo, type Span } from '#core/storage';
import { DAY_MS, HOUR_MS } from '#platform/config';

/**
 * Splits a span into hours, of which the first and last may be partial, oldest first. It leaves out all days but `days`,
 * and keeps a whole day together if `mayKeepWhole` allows it.
 */
export function periodsOf(span: Span, days: readonly number[], mayKeepWhole: (day: Span) => boolean): Span[] {
  const periods: Span[] = [];
  for (const day of uniq(days).sort((a, b) => a - b)) {
    const [start, end] = [Math.max(day, span.start), Math.min(day + DAY_MS, span.end)];
    if (start >= end) continue;
    if (end - start === DAY_MS && mayKeepWhole({ start, end })) {
      periods.push({ start, end });
      continue;
    }
    for (let hour = floorTo(start, HOUR_MS); hour < end; hour += HOUR_MS)
      periods.push({ start: Math.max(hour, start), end: Math.min(hour + HOUR_MS, end) });
  }
  return periods;
}
