import { orNaN } from '#platform/common';
import { nulls } from '../codec/column.js';
import type { Slot } from '../rounds/slot.js';
import { Statistics, type Aggregate, type Measure, type Statistic } from './statistics.js';

/** The numbers in an Aggregate, apart from its weights. */
const WIDTH = 6;
const PER_CHUNK = 16;

const { seconds, sum, min, max, latest, latestAt } = new Statistics();
const EMPTY_CHUNK = Array.from({ length: PER_CHUNK }, () => [
  seconds,
  sum,
  min,
  max,
  latest,
  latestAt,
]).flat();
/** Holds the element that is being changed or read. */
const current = new Statistics();

/**
 * A sparse array of Statistics. It keeps their numbers in a few plain arrays, because an object for each, with a box
 * for each number, makes garbage collection the largest cost of a long read.
 */
export class StatisticsArray {
  private readonly chunks: (number[] | undefined)[] = [];
  /** Each element's weight and weighted sum. Few fields have any, so they are kept apart. */
  private readonly weightChunks: (number[] | undefined)[] = [];

  constructor(private readonly measure: Measure) {}

  /** See `Statistics.add`. */
  add(
    index: number,
    rounds: readonly Slot[],
    values: readonly number[],
    from: number,
    to: number,
    weights?: readonly number[],
  ): void {
    this.load(index, current).add(rounds, values, from, to, weights);
    this.save(index);
  }

  merge(index: number, aggregate: Aggregate): void {
    this.load(index, current).merge(aggregate);
    this.save(index);
  }

  /** Returns a copy of an element. A loop can pass the previous copy as `into`, to reuse it. */
  at(index: number, into = new Statistics()): Statistics {
    return this.load(index, into);
  }

  /** Like `at(index).get(statistic)`, without the copy. */
  get(index: number, statistic: Statistic): number | null {
    return this.load(index, current).get(statistic);
  }

  /** Returns copies of the elements that have samples, in order. */
  measured(): Statistics[] {
    const all = Array.from({ length: PER_CHUNK * this.chunks.length }, (_, index) => this.at(index));
    return all.filter(({ seconds }) => seconds > 0);
  }

  private load(index: number, into: Statistics): Statistics {
    const cells = this.chunks[Math.floor(index / PER_CHUNK)] ?? EMPTY_CHUNK;
    const first = WIDTH * (index % PER_CHUNK);
    into.measure = this.measure;
    into.seconds = orNaN(cells[first]);
    into.sum = orNaN(cells[first + 1]);
    into.min = orNaN(cells[first + 2]);
    into.max = orNaN(cells[first + 3]);
    into.latest = orNaN(cells[first + 4]);
    into.latestAt = orNaN(cells[first + 5]);
    const weights = this.weightChunks[Math.floor(index / PER_CHUNK)];
    into.weight = weights?.[2 * (index % PER_CHUNK)] ?? 0;
    into.weightedSum = weights?.[2 * (index % PER_CHUNK) + 1] ?? 0;
    return into;
  }

  private save(index: number): void {
    const cells = (this.chunks[Math.floor(index / PER_CHUNK)] ??= EMPTY_CHUNK.slice());
    const first = WIDTH * (index % PER_CHUNK);
    cells[first] = current.seconds;
    cells[first + 1] = current.sum;
    cells[first + 2] = current.min;
    cells[first + 3] = current.max;
    cells[first + 4] = current.latest;
    cells[first + 5] = current.latestAt;
    if (current.weight === 0) return;
    const weights = (this.weightChunks[Math.floor(index / PER_CHUNK)] ??= nulls(2 * PER_CHUNK).fill(0));
    weights[2 * (index % PER_CHUNK)] = current.weight;
    weights[2 * (index % PER_CHUNK) + 1] = current.weightedSum;
  }
}
