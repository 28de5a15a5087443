import { firstProblem } from '../api/clusters.js';
import type { Cluster } from '../api/operations.js';
import { EXIT, CommandError } from '../command-error.js';
import type { Terminal } from '../output/terminal.js';
import { counted } from '../output/units.js';
import type { ClusterOptions } from '../scope-options.js';

/** Returns why some of a cluster's current metrics are missing, or null if none are. */
function whyMetricsAreMissing(cluster: Cluster, hasRanges: boolean): string | null {
  const { state, nodesFailed } = cluster.collection;
  const problem = firstProblem(cluster) ?? '';
  return {
    HEALTHY: null,
    DEGRADED: `lacks current metrics for ${counted(nodesFailed, 'node')}, so its totals are too low. ${problem}`,
    FAILING: `has no current metrics${hasRanges ? '; --last shows earlier ones' : ''}. ${problem}`,
    PAUSED: `is paused${hasRanges ? '; --last shows earlier metrics' : ''}.`,
    PENDING: 'has not finished its first round.',
  }[state];
}

/** Gathers what the output lacks, to be reported after it. */
export class MissingMetrics {
  private readonly incomplete = new Set<string>();
  private readonly notes: string[] = [];

  /** A command that `hasRanges` takes `--last`. */
  constructor(
    private readonly options: ClusterOptions,
    private readonly command = { hasRanges: true },
  ) {}

  /** Notes whether the cluster lacks current metrics. */
  check(cluster: Cluster): void {
    const gap = whyMetricsAreMissing(cluster, this.command.hasRanges);
    if (!gap) return;
    this.notes.push(`${cluster.name} ${gap}`);
    // A paused cluster is deliberate, so it does not make the fleet's output incomplete.
    if (this.options.cluster || cluster.collection.state !== 'PAUSED') this.incomplete.add(cluster.name);
  }

  addFailure({ name }: Cluster, { message }: Pick<Error, 'message'>): void {
    this.notes.push(`${name}: ${message}`);
    this.incomplete.add(name);
  }

  /** Prints the notes, and fails if the output is incomplete. */
  report(terminal: Terminal): void {
    for (const note of this.notes) terminal.note(note);
    if (this.incomplete.size > 0)
      throw new CommandError(
        `Some values are missing for ${[...this.incomplete].join(', ')}.`,
        EXIT.incomplete,
      );
  }
}
