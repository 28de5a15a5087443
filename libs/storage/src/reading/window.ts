import type { Span } from '../rounds/slot.js';

/** A span of whole steps, aligned to the epoch. */
export interface Window extends Span {
  stepMs: number;
  /** Rounds from here on are left out, so that the pages of one listing see the same samples. */
  horizon: number;
}

export const stepCount = ({ start, end, stepMs }: Window): number => (end - start) / stepMs;

export const visibleSpan = ({ start, end, horizon }: Window): Span => ({
  start,
  end: Math.min(end, horizon),
});
