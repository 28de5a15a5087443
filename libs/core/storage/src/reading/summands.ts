import type { Span } from '../rounds/slot.js';
import type { ComponentLocation } from '../shards.js';
import { IdIndex } from './id-index.js';
import { ShardSet } from './piece-reader.js';
import type { Sums } from './sums.js';

/** A component, and the groups that it is added to. */
export interface Summand extends ComponentLocation {
  /** Each applies from its start, oldest first. While the group is null, the component counts only toward `seconds`. */
  groups: readonly { start: number; group: string | null }[];
}

function groupAt({ groups }: Summand, time: number): string | null {
  let index = groups.length - 1;
  while (index > 0 && (groups[index]?.start ?? 0) > time) index--;
  return groups[index]?.group ?? null;
}

export const changesIn = ({ groups }: Summand, span: Span): boolean =>
  groups.length > 1 && groups.some(({ start }) => start > span.start && start < span.end);

/** Some summands, with what every read of them needs. */
export class SummandSet {
  /** In the order of `index`. */
  readonly all: readonly Summand[];
  readonly index: IdIndex;
  readonly shards: ShardSet;
  /** Those that were in more than one group. */
  readonly changing: readonly Summand[];

  constructor(summands: readonly Summand[]) {
    this.all = summands.toSorted((a, b) => a.id - b.id);
    this.index = new IdIndex(this.all);
    this.shards = new ShardSet(this.all);
    this.changing = this.all.filter(({ groups }) => groups.length > 1);
  }

  /** Returns a function that gives the sums that the summand at a position adds to, or null if it is in no group then. */
  targetsIn(sums: Sums): (position: number, time: number) => number[] | null {
    const constant = new Array<number[] | null | undefined>(this.all.length).fill(undefined);
    return (position, time) => {
      const known = constant[position];
      if (known !== undefined) return known;
      const summand = this.all[position] as Summand;
      const group = groupAt(summand, time);
      const target = group === null ? null : sums.of(group);
      if (summand.groups.length <= 1) constant[position] = target;
      return target;
    };
  }
}
