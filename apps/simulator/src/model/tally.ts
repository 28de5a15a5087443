import type { ScriptWindow, Span } from './script-window.js';
import { SECOND } from './units.js';

const TICK = 20 * SECOND;

/** How much a counter rises between two times. */
export type Increase = (from: number, to: number) => number;

/**
 * Returns a counter that rises by `scripted` within the span, and by `ordinary` outside it. Scripted rates have no
 * closed-form integral, so they are added up once, tick by tick.
 */
export function tally(window: ScriptWindow, span: Span, ordinary: Increase, scripted: Increase): Increase {
  const ticks = Math.ceil((span.end - span.start) / TICK);
  const end = span.start + ticks * TICK;
  const sums = new Float64Array(ticks + 1);
  for (let tick = 0, sum = 0; tick < ticks; tick++) {
    const from = span.start + tick * TICK;
    sums[tick + 1] = sum += scripted(from, from + TICK);
  }

  function sinceSpanStart(time: number): number {
    if (time <= span.start) return ordinary(span.start, time);
    if (time >= end) return (sums[ticks] ?? 0) + ordinary(end, time);
    const elapsed = (time - span.start) / TICK;
    const tick = Math.floor(elapsed);
    const before = sums[tick] ?? 0;
    return before + ((sums[tick + 1] ?? 0) - before) * (elapsed - tick);
  }

  const perLap = sinceSpanStart(window.end) - sinceSpanStart(window.start);
  return (from, to) =>
    (window.lapAt(to) - window.lapAt(from)) * perLap +
    (sinceSpanStart(window.fold(to)) - sinceSpanStart(window.fold(from)));
}
