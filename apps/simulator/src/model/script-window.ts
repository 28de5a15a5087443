import type { Periods } from './cycle.js';

/** From `start` until just before `end`, in ms since the epoch. */
export interface Span {
  start: number;
  end: number;
}

/** The time for which scripts are written. If it repeats, each lap plays them again. */
export class ScriptWindow implements Span {
  readonly length: number;

  constructor(
    readonly start: number,
    readonly end: number,
    readonly repeats: boolean,
  ) {
    this.length = end - start;
  }

  lapAt(time: number): number {
    return this.repeats ? Math.floor((time - this.start) / this.length) : 0;
  }

  /** Returns the same moment of the first lap. */
  fold(time: number): number {
    return time - this.lapAt(time) * this.length;
  }
}

/** Divides time at scripted moments. Period 0 begins at `origin`, and earlier moments do not count. */
export class ScriptedPeriods implements Periods {
  private readonly moments: number[];
  private readonly skipped: number;

  constructor(
    private readonly window: ScriptWindow,
    moments: readonly number[],
    private readonly origin: number,
  ) {
    this.moments = moments.toSorted((a, b) => a - b);
    this.skipped = this.countBy(origin);
  }

  indexAt(time: number): number {
    return Math.max(0, this.countBy(time) - this.skipped);
  }

  startOf(index: number): number {
    if (index === 0) return this.origin;
    const { window, moments } = this;
    const serial = this.skipped + index - 1;
    const lap = window.repeats && moments.length > 0 ? Math.floor(serial / moments.length) : 0;
    return (moments[serial - lap * moments.length] ?? Infinity) + lap * window.length;
  }

  nextAfter(time: number): number {
    return this.startOf(this.indexAt(time) + 1);
  }

  private countBy(time: number): number {
    const { window, moments } = this;
    const folded = window.fold(time);
    return window.lapAt(time) * moments.length + moments.findLastIndex((moment) => moment <= folded) + 1;
  }
}
