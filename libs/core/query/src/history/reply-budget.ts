import pLimit from 'p-limit';
import { ApiError } from '#platform/api';
import { CLUSTERS_PER_STATEMENT } from '#platform/database';

/** Counts what one reply has requested, so that an excess is rejected before it is read or built. */
class LimitedCounter {
  private spent = 0;
  private error: ApiError | undefined;

  constructor(
    private readonly limit: number,
    private readonly message: string,
  ) {}

  spend(amount: number): void {
    this.spent += amount;
    this.check();
  }

  check(): void {
    if (this.spent > this.limit) throw (this.error ??= new ApiError('LIMIT_EXCEEDED', this.message));
  }
}

/** The limits on the size and concurrency of one reply. */
export class ReplyBudget {
  /** Each ranking holds every match in memory, so only as many run at a time as can share a statement. */
  readonly rankings = pLimit(CLUSTERS_PER_STATEMENT);
  readonly points = new LimitedCounter(
    1_000_000,
    'A reply may hold at most a million points. Use a longer step, a smaller page or fewer series.',
  );
  readonly components = new LimitedCounter(
    50_000,
    'A reply may list at most 50,000 components. Use smaller pages, or fewer lists within lists.',
  );
}
