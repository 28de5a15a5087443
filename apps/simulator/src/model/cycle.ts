/** Time, divided into numbered periods. */
export interface Periods {
  indexAt(time: number): number;
  /** Infinity for a period that never comes. */
  startOf(index: number): number;
  nextAfter(time: number): number;
}

/** Divides time into periods of `period` ms. Period 0 begins at `origin`, and is `headStart` ms shorter. */
export class Cycle implements Periods {
  constructor(
    private readonly origin: number,
    /** Infinity for something that never recurs. */
    readonly period: number,
    private readonly headStart = 0,
  ) {}

  indexAt(time: number): number {
    return Math.max(0, Math.floor((time - this.origin + this.headStart) / this.period));
  }

  startOf(index: number): number {
    return index === 0 ? this.origin : this.origin - this.headStart + index * this.period;
  }

  nextAfter(time: number): number {
    return this.startOf(this.indexAt(time) + 1);
  }
}
