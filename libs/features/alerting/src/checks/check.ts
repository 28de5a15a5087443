import type { RoundReport } from '#core/collection';
import type { Sample, ComponentInfo } from '#core/processing';
import type { SharedFilesystem } from '../alerts/shared-filesystem.js';
import type { AlertState } from '../alert-status.js';

/** The limit applies per cluster. It keeps a rule that matches everything from flooding the database or a receiver. */
export const MAX_ALERTS_PER_RULE = 2000;

/** A subject that meets a rule's condition. */
export interface Breach {
  subject: ComponentInfo;
  value: number | null;
  /** What is wrong. In the summary, it follows the subject's name. */
  complaint: string;
  incidentId?: number;
  /** Whether the breach may already be over. It then counts toward the rule's duration, but cannot fire the alert. */
  maybeOver?: boolean;
  /**
   * Whether an expected disruption of a node explains the breach. It then raises no alert, but an alert that is
   * already firing continues.
   */
  expected?: boolean;
  /** How long the breach has lasted, for a signal that is not measured in rounds. */
  lastedMs?: number;
  /** The key of the alert that this breach continues, if it differs from the subject's key. */
  alertKey?: string;
  shared?: SharedFilesystem;
}

export interface ActiveAlert extends ComponentInfo {
  state: AlertState;
  shared: SharedFilesystem | null;
}

/** What a check found. */
export interface Outcome {
  /** The list may be capped, but must include every breach that already has an alert. */
  breaches: readonly Breach[];
  /** Called for each active alert that has no breach. Returns whether its subject is known to be healthy or deleted. */
  isFine: (alert: ActiveAlert) => boolean;
  /** The keys of subjects that have an alert, and that the rule's filter has stopped matching. */
  unselected?: ReadonlySet<string>;
}

/** The outcome of a check that has no data. It raises no alert and clears none. */
export const UNKNOWN_OUTCOME: Outcome = { breaches: [], isFine: () => false };

/** Returns an outcome in which every subject without a breach is healthy. */
export const completeOutcome = (breaches: readonly Breach[]): Outcome => ({ breaches, isFine: () => true });

/** Evaluates one rule for one round of one cluster. `sample` gets each node's sample, and `conclude` runs last. */
export interface Check {
  sample?: (sample: Sample) => void;
  conclude: (report: RoundReport) => Outcome | Promise<Outcome>;
}
