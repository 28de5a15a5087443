import { meanBy } from 'es-toolkit';
import { cpu } from '#core/processing';
import type { WindowArgs } from '../schema/inputs.js';
import type { ClusterHistory } from './cluster-history.js';
import type { WindowHistory } from './window-history.js';
import { leastCommonMultiple, type PlannedWindow } from './window-planner.js';

export interface ClusterWindow {
  history: ClusterHistory;
  windowHistory: WindowHistory;
}

/** Returns the windows of the clusters that had a round on any of the window's days. */
async function windowsWithHistory(
  histories: readonly ClusterHistory[],
  args: WindowArgs,
  pinned?: PlannedWindow,
): Promise<ClusterWindow[]> {
  const all = await Promise.all(
    histories.map(async (history) => ({ history, windowHistory: await history.inWindow(args, pinned) })),
  );
  return all.filter(({ windowHistory }) => windowHistory.source(cpu).storedForms.days.length > 0);
}

/**
 * Returns a window in which every cluster can be read. It ends before any round that some cluster has yet to finish,
 * because a sum would dip there.
 */
function commonWindow(planned: readonly WindowHistory[]): PlannedWindow {
  const windows = planned.map(({ window }) => window);
  // Expired samples leave only whole hours.
  const expired = planned.filter(({ hasExpiredSamples }) => hasExpiredSamples).map(({ window }) => window);
  const coarsest = expired.length > 0 ? expired : windows;
  const settledUntil = Math.min(...windows.map((window) => window.settledUntil));
  return {
    start: Math.min(...coarsest.map(({ start }) => start)),
    end: Math.max(...coarsest.map(({ end }) => end)),
    stepMs: coarsest.map(({ stepMs }) => stepMs).reduce(leastCommonMultiple),
    horizon: settledUntil,
    settledUntil,
  };
}

/** One time axis for several clusters, whose values can therefore be added. */
export class FleetWindow {
  private cachedCoverage: Promise<number[]> | undefined;

  private constructor(
    /** The clusters that have history on the window's days. */
    readonly clusters: readonly ClusterWindow[],
    readonly axis: WindowHistory,
  ) {}

  /** `pinned` comes from a cursor. `emptyWindow` is called if no cluster has history. */
  static async plan(
    histories: readonly ClusterHistory[],
    args: WindowArgs,
    pinned: PlannedWindow | undefined,
    emptyWindow: () => Promise<WindowHistory>,
  ): Promise<FleetWindow> {
    let clusters = await windowsWithHistory(histories, args, pinned);
    if (!pinned && clusters.length > 0) {
      const window = commonWindow(clusters.map(({ windowHistory }) => windowHistory));
      clusters = await windowsWithHistory(histories, args, window);
    }
    return new FleetWindow(clusters, clusters[0]?.windowHistory ?? (await emptyWindow()));
  }

  get window(): PlannedWindow {
    return this.axis.window;
  }

  chargePoints(): void {
    this.axis.chargePoints();
  }

  timestamps(): Promise<number[]> {
    return this.axis.timestamps();
  }

  /** The mean of the clusters' coverage. */
  coverage(): Promise<number[]> {
    return (this.cachedCoverage ??= Promise.all(
      this.clusters.map(({ windowHistory }) => windowHistory.coverage()),
    ).then((all) =>
      this.axis.eachStep((_time, index) => (all.length > 0 ? meanBy(all, (steps) => steps[index] ?? 0) : 0)),
    ));
  }
}
