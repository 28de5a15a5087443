import { changesOf } from '../objects/changes.js';
import type { Selection } from './selection.js';

/** Turns the passing of time into watch events. It knows when each place is next due, so waiting is free. */
export class Watch {
  private readonly due: Float64Array;
  private soonest: number;

  /** `seenAt` is null for a client that has seen nothing, and so is told of every object. */
  constructor(
    private readonly selection: Selection,
    private seenAt: number | null,
  ) {
    this.due = Float64Array.from(selection.places, (place) =>
      seenAt === null ? 0 : this.nextChange(place, seenAt),
    );
    this.soonest = this.earliestDue();
  }

  /** The lines that bring the client up to `time`. What came and went in between is skipped. */
  advance(time: number): string {
    if (time < this.soonest) return '';
    let lines = '';
    for (let index = 0; index < this.due.length; index++) {
      if ((this.due[index] ?? Infinity) > time) continue;
      const place = this.selection.places[index];
      const before = this.seenAt === null ? null : this.selection.objectAt(place, this.seenAt);
      for (const { type, object } of changesOf(before, this.selection.objectAt(place, time)))
        lines += `${JSON.stringify({ type, object: this.selection.present(object, time) })}\n`;
      this.due[index] = this.nextChange(place, time);
    }
    this.seenAt = time;
    this.soonest = this.earliestDue();
    return lines;
  }

  private nextChange(place: unknown, time: number): number {
    return this.selection.collection.nextChange?.(place, time) ?? Infinity;
  }

  private earliestDue(): number {
    return this.due.reduce((earliest, time) => Math.min(earliest, time), Infinity);
  }
}
