import { KubeError } from '#kubernetes';
import type { Problem } from '#storage';

export interface NodeFailure {
  node: string;
  error: Error;
}

export const INTERRUPTED = 'Collection stopped before the round was complete.';

/** The node was cut short or never asked, through no fault of its own. */
export const wasCancelled = (error: Error): boolean => error instanceof KubeError && error.kind === 'aborted';

/** A kubelet's own 401 or 403 is passed through as plain text, and says nothing of our credentials. */
function concernsCluster(error: Error): boolean {
  if (!(error instanceof KubeError)) return false;
  if (error.kind === 'unauthorized' || error.kind === 'forbidden') return error.fromApiServer;
  return error.kind === 'unreachable' || error.kind === 'tls' || error.kind === 'refused-address';
}

/** One problem for the cluster if that is what failed every node; otherwise one for each node. */
export function explainFailures(
  failures: readonly NodeFailure[],
  nodeCount: number,
  cancellation: string,
): Omit<Problem, 'since'>[] {
  const [first] = failures;
  if (first && failures.length === nodeCount && failures.every(({ error }) => concernsCluster(error))) {
    return [{ node: null, message: first.error.message }];
  }
  return failures
    .map(({ node, error }) => ({ node, message: wasCancelled(error) ? cancellation : error.message }))
    .sort((a, b) => (a.node < b.node ? -1 : 1));
}

/** A problem dates from the first of the rounds in a row that had one for the same node. */
export function dated(
  problems: readonly Omit<Problem, 'since'>[],
  previous: readonly Problem[],
  now: number,
): Problem[] {
  const since = new Map(previous.map((problem) => [problem.node, problem.since]));
  return problems.map((problem) => ({ ...problem, since: since.get(problem.node) ?? now }));
}
