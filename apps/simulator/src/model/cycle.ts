/** Numbered turns of `period` ms. Turn 0 begins at `origin`, and is `headStart` ms shorter than the rest. */
export class Cycle {
  constructor(
    private readonly origin: number,
    /** Infinity for something that never recurs. */
    readonly period: number,
    private readonly headStart = 0,
  ) {}

  turnAt(time: number): number {
    return Math.max(0, Math.floor((time - this.origin + this.headStart) / this.period));
  }

  startOf(turn: number): number {
    return turn === 0 ? this.origin : this.origin - this.headStart + turn * this.period;
  }

  nextAfter(time: number): number {
    return this.startOf(this.turnAt(time) + 1);
  }
}
