/** The time of day, injected so that tests can move it. Deadlines use real timers. */
export class Clock {
  /** Milliseconds since the epoch. */
  now(): number {
    return Date.now();
  }
}
