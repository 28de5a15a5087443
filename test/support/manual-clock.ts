import { Clock } from '#config';

export const MINUTE = 60_000;
/** The start of an hour, well away from the real time. */
export const T0 = Date.parse('2026-03-02T10:00:00Z');

export class ManualClock extends Clock {
  constructor(public time = T0) {
    super();
  }

  now() {
    return this.time;
  }

  advance(ms) {
    this.time += ms;
  }
}
