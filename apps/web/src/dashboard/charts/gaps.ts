import type { Clock } from '../history/clock.js';
import type { Span } from '../navigation/range.js';

/** Values with no neighbour, through which no line passes. */
export function isolatedIndexes(values: readonly (number | null | undefined)[]): number[] {
  return values.flatMap((value, index) =>
    value != null && values[index - 1] == null && values[index + 1] == null ? [index] : [],
  );
}

interface Window {
  timestamps: string[];
  coverage: number[];
  end: string;
}

/** Where some nodes were not collected, although they should have been by now. */
export function incompleteSpans({ timestamps, coverage, end }: Window, clock: Clock): Span[] {
  const spans: Span[] = [];
  for (const [index, timestamp] of timestamps.entries()) {
    const from = Date.parse(timestamp);
    const share = coverage[index] ?? 0;
    const stillToCome = share === 0 && from >= clock.unsettledSince;
    if (share > 0.999 || from < clock.watchedSince || stillToCome) continue;
    const to = Date.parse(timestamps[index + 1] ?? end);
    const previous = spans.at(-1);
    if (previous?.to === from) previous.to = to;
    else spans.push({ from, to });
  }
  return spans;
}
