/** Maps component ids to array positions. */
export interface Positions {
  /** The id at each position. */
  readonly ids: ArrayLike<number>;
  /** Returns -1 for an id that has no position. */
  positionOf(id: number): number;
}

/** Gives every id a position when it is first looked up. */
export class GrowingIndex implements Positions {
  readonly ids: number[] = [];
  private readonly positions = new Map<number, number>();
  private next = 0;

  /** A shard's rows have nearly the same order in every round, so most lookups need no map. */
  positionOf(id: number): number {
    let position = this.ids[this.next] === id ? this.next : this.positions.get(id);
    if (position === undefined) this.positions.set(id, (position = this.ids.push(id) - 1));
    this.next = position + 1;
    return position;
  }
}

/** Has a fixed set of ids, in order of id. */
export class IdIndex implements Positions {
  readonly ids: Float64Array;
  /** The position of the first id that is above the one last looked up. */
  private next = 0;

  constructor(components: readonly { id: number }[]) {
    this.ids = new Float64Array(components.map(({ id }) => id)).sort();
  }

  /** Returns -1 for an unknown id. Stored rows are in order of id too, so most lookups need no search. */
  positionOf(id: number): number {
    const { ids } = this;
    let low = this.next;
    if ((low > 0 && (ids[low - 1] ?? 0) >= id) || (low < ids.length && (ids[low] ?? 0) < id)) {
      low = 0;
      for (let high = ids.length; low < high;) {
        const middle = (low + high) >> 1;
        if ((ids[middle] ?? 0) < id) low = middle + 1;
        else high = middle;
      }
    }
    const isFound = low < ids.length && ids[low] === id;
    this.next = isFound ? low + 1 : low;
    return isFound ? low : -1;
  }
}
