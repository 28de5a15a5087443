/** Maps component ids to array positions, in order of id. */
export class IdIndex {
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
