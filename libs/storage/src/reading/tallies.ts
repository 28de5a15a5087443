import { Statistics } from '../samples/statistics.js';

/** Statistics for each of many components. */
export class Tallies {
  private readonly all: (Statistics | undefined)[];
  private last = -1;

  constructor(
    /** In rising order. */
    readonly ids: Float64Array,
    private readonly scale: number | undefined,
  ) {
    this.all = new Array<undefined>(ids.length).fill(undefined);
  }

  /** Undefined for a component that is not tallied. Stored rows are in order of id, so the next is tried first. */
  of(id: number): Statistics | undefined {
    const { ids } = this;
    let low = this.last + 1;
    if (ids[low] !== id) {
      low = 0;
      for (let high = ids.length; low < high;) {
        const middle = (low + high) >> 1;
        if ((ids[middle] ?? 0) < id) low = middle + 1;
        else high = middle;
      }
      if (ids[low] !== id) return undefined;
    }
    return this.at((this.last = low));
  }

  /** By place among the ids. */
  at(index: number): Statistics {
    return (this.all[index] ??= new Statistics(this.scale));
  }
}
