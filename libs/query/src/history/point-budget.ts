import { ApiError } from '#api';

const MAX_POINTS_IN_REPLY = 1_000_000;

/** Counts the points that one reply has asked for, before they are read. */
export class PointBudget {
  private spent = 0;
  private refusal: ApiError | undefined;

  spend(points: number): void {
    this.spent += points;
    this.check();
  }

  check(): void {
    if (this.spent <= MAX_POINTS_IN_REPLY) return;
    throw (this.refusal ??= new ApiError(
      'LIMIT_EXCEEDED',
      'A reply may hold at most a million points. Use a longer step, a smaller page or fewer series.',
    ));
  }
}
