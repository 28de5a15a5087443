// Stateless randomness: a value depends only on its seed and key, so any moment can be computed on its own.

/** Returns 32 well-mixed bits. It also derives one seed from another. */
export function hash(seed: number, key: number): number {
  let bits = Math.imul(seed ^ Math.imul(key, 0x9e3779b1), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 15), 0xc2b2ae35);
  bits = Math.imul(bits ^ (bits >>> 13), 0x27d4eb2f);
  return bits ^ (bits >>> 16);
}

export function hashText(seed: number, text: string): number {
  return Buffer.from(text).reduce(hash, seed);
}

/** Returns a random number from 0 to just under 1. */
export const draw = (seed: number, key: number): number => (hash(seed, key) >>> 0) / 2 ** 32;

/** Smooth noise from 0 to 1, which moves linearly to a new random value every `period` ms. */
export function drift(seed: number, time: number, period: number): number {
  const step = Math.floor(time / period);
  const from = draw(seed, step);
  return from + ((draw(seed, step + 1) - from) * (time - step * period)) / period;
}

/** A seeded sequence of random numbers, for properties that are chosen once. */
export class Dice {
  private throws = 0;

  constructor(private readonly seed: number) {}

  between(low: number, high: number): number {
    return low + (high - low) * draw(this.seed, --this.throws);
  }

  /** Returns a log-uniform value: each order of magnitude is equally likely. */
  magnitude(low: number, high: number): number {
    return low * (high / low) ** this.between(0, 1);
  }

  chance(probability: number): boolean {
    return this.between(0, 1) < probability;
  }

  /** Returns a whole number from `low` to `high`, both included. */
  count(low: number, high: number): number {
    return Math.floor(this.between(low, high + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    const item = items[this.count(0, items.length - 1)];
    if (item === undefined) throw new RangeError('There is nothing to pick from.');
    return item;
  }
}
