/** The period, on kubetide's clock, that one round represents. */
export interface Slot {
  /** Milliseconds since the epoch; a multiple of the slot's length. */
  start: number;
  seconds: number;
}

/** A period from `start` up to, but excluding, `end`, in ms since the epoch. */
export interface Span {
  start: number;
  end: number;
}

export const floorTo = (time: number, unit: number): number => Math.floor(time / unit) * unit;
export const ceilTo = (time: number, unit: number): number => Math.ceil(time / unit) * unit;

export const slotAt = (time: number, intervalMs: number): Slot => ({
  start: floorTo(time, intervalMs),
  seconds: intervalMs / 1000,
});

export const endOf = ({ start, seconds }: Slot): number => start + seconds * 1000;

/** Returns the span of the given length, aligned to the epoch, that contains a time. */
export const spanAt = (time: number, lengthMs: number): Span => ({
  start: floorTo(time, lengthMs),
  end: floorTo(time, lengthMs) + lengthMs,
});

/** Joins the spans that follow one another without a gap. Returns the runs oldest first. */
export function consecutiveRuns(spans: readonly Span[]): Span[] {
  const runs: Span[] = [];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const run = runs.at(-1);
    if (run?.end === start) run.end = end;
    else runs.push({ start, end });
  }
  return runs;
}
