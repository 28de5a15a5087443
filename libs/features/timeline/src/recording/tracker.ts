import type { SpecReport } from '#core/collection';
import type { ObjectListener } from '#core/inventory';

/** Notes some of one cluster's changes as the watches report them, and stores them after each round. */
export interface Tracker extends ObjectListener {
  /** If it rejects, the changes are kept for the next round. */
  store(report: SpecReport): Promise<void>;
}
