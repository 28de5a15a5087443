import { Clock } from '#platform/config';

export const MINUTE = 60_000;
/** The start of an hour, well away from the real time. */
export const T0 = Date.parse('2026-03-02T10:00:00Z');

export class ManualClock extends Clock {
  /** When the server started, as the clock now has it. */
  startedAt;
  private jumpedMs = 0;

  constructor(public time = T0) {
    super();
    this.startedAt = time;
  }

  now() {
    return this.time;
  }

  elapsed() {
    return this.time - this.startedAt;
  }

  /** The time on other machines, whose clocks have not jumped. */
  trueTime() {
    return this.time - this.jumpedMs;
  }

  advance(ms) {
    this.time += ms;
  }

  /** Sets the clock ahead or back, while no time passes. */
  jump(ms) {
    this.time += ms;
    this.startedAt += ms;
    this.jumpedMs += ms;
  }
}
