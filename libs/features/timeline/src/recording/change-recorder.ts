import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { ObservesSpecs, type SpecObserver, type SpecReport } from '#core/collection';
import type { ClusterSpecs, ObjectListener } from '#core/inventory';
import { componentKeys } from '#core/processing';
import { CredentialCipher } from '#platform/secrets';
import { HpaScalings } from './hpa-scalings.js';
import { NodeTracker } from './node-tracker.js';
import { ResizeTracker } from './resize-tracker.js';
import type { Tracker } from './tracker.js';
import { WarningTracker } from './warning-tracker.js';
import { WorkloadTracker } from './workload-tracker.js';

/** Gives each cluster its trackers, and stores what they have noted after each round. */
@Injectable()
@ObservesSpecs()
export class ChangeRecorder implements SpecObserver {
  private readonly trackers = new WeakMap<ClusterSpecs, Tracker[]>();
  private readonly cronJobKeys = new WeakMap<ClusterSpecs, string[]>();

  constructor(private readonly cipher: CredentialCipher) {}

  followSpecs(specs: ClusterSpecs, now: () => number): ObjectListener[] {
    const hpas = new HpaScalings(now);
    const trackers = [
      new WorkloadTracker(hpas, this.cipher, now),
      new NodeTracker(now),
      new ResizeTracker(now),
      new WarningTracker(hpas, now),
    ];
    this.trackers.set(specs, trackers);
    return [hpas, ...trackers];
  }

  async observeSpecs(report: SpecReport): Promise<void> {
    for (const tracker of this.trackers.get(report.specs) ?? []) await tracker.store(report);
    await this.markDeletedCronJobs(report);
  }

  /** A CronJob has no pods between its runs, so their absence does not show that it was deleted. */
  private async markDeletedCronJobs({ clusterId, specs, write }: SpecReport): Promise<void> {
    const keys = specs.cronJobKeys();
    if (!keys || isDeepStrictEqual(keys, this.cronJobKeys.get(specs))) return;
    await write((transaction) =>
      transaction.query(
        `UPDATE workload_spec SET deleted = NOT deleted
       WHERE cluster_id = $1 AND key LIKE $3 AND deleted = (key = ANY($2))`,
        [clusterId, keys, componentKeys.workload('%', 'CronJob', '%')],
      ),
    );
    this.cronJobKeys.set(specs, keys);
  }
}
