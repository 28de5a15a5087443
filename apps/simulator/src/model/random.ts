// Chance without state: a draw depends only on its seed and key, so any moment can be computed alone.

/** 32 well-mixed bits. Also the way to derive one seed from another. */
export function hash(seed: number, key: number): number {
  let bits = Math.imul(seed ^ Math.imul(key, 0x9e3779b1), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 15), 0xc2b2ae35);
  bits = Math.imul(bits ^ (bits >>> 13), 0x27d4eb2f);
  return bits ^ (bits >>> 16);
}

export function hashText(seed: number, text: string): number {
  return Buffer.from(text).reduce(hash, seed);
}

/** From 0 to just under 1. */
export const draw = (seed: number, key: number): number => (hash(seed, key) >>> 0) / 2 ** 32;

/** From 0 to 1, moving straight to a new draw every `period` ms. */
export function drift(seed: number, time: number, period: number): number {
  const step = Math.floor(time / period);
  const from = draw(seed, step);
  return from + ((draw(seed, step + 1) - from) * (time - step * period)) / period;
}

/** A series of draws, for the traits that a thing is given once. */
export class Dice {
  private throws = 0;

  constructor(private readonly seed: number) {}

  between(low: number, high: number): number {
    return low + (high - low) * draw(this.seed, --this.throws);
  }

  /** Each order of magnitude is as likely as the next. */
  magnitude(low: number, high: number): number {
    return low * (high / low) ** this.between(0, 1);
  }

  chance(probability: number): boolean {
    return this.between(0, 1) < probability;
  }
}
