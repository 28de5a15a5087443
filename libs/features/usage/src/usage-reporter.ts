import { Injectable } from '@nestjs/common';
import { chunk, sumBy } from 'es-toolkit';
import type { Cluster } from '#core/clusters';
import { ApiError } from '#platform/api';
import { Clock } from '#platform/config';
import { periodsOf, timeZoneOf } from './periods.js';
import { layoutOf, RowBuilder } from './row-builder.js';
import { ShareReader } from './share-reader.js';
import type { UsageArgs } from './usage-args.js';
import type { ClusterCoverage, UsageReport } from './usage-report.js';

const MAX_ROWS = 100_000;
/** Clusters that are read together share statements, but all their shares are in memory at once. */
const CLUSTERS_AT_ONCE = 8;

/** Builds usage and cost reports. */
@Injectable()
export class UsageReporter {
  constructor(
    private readonly shares: ShareReader,
    private readonly clock: Clock,
  ) {}

  /** Reports on the given clusters. The caller applies `args.clusterId` and `args.clusterSelector`. */
  async report(clusters: readonly Cluster[], args: UsageArgs, signal: AbortSignal): Promise<UsageReport> {
    const now = this.clock.now();
    const [layout, timeZone] = [layoutOf(args), timeZoneOf(args.timeZone)];
    const drafts = periodsOf(args, timeZone, now).map((period) => ({
      period,
      builder: new RowBuilder(layout),
      covered: [] as ClusterCoverage[],
    }));
    const span = { start: drafts[0]?.period.start ?? 0, end: drafts.at(-1)?.period.end ?? 0 };

    for (const some of chunk(clusters, CLUSTERS_AT_ONCE)) {
      const readers = await Promise.all(
        some.map(async (cluster) => ({ cluster, readPeriod: await this.shares.open(cluster, span, now) })),
      );
      for (const { period, builder, covered } of drafts) {
        signal.throwIfAborted();
        const usages = await Promise.all(
          readers.map(async ({ cluster, readPeriod }) => ({ cluster, usage: await readPeriod(period) })),
        );
        // Clusters are added in order, so that sums do not depend on which read finished first.
        for (const { cluster, usage } of usages) {
          await builder.add(cluster.name, usage);
          if (usage.coverage > 0 || cluster.createdAt.getTime() < period.end)
            covered.push({ cluster, coverage: usage.coverage });
        }
        if (sumBy(drafts, (draft) => draft.builder.size) > MAX_ROWS) {
          throw new ApiError(
            'LIMIT_EXCEEDED',
            'A report may have at most 100,000 rows. Use fewer periods, fewer clusters or a coarser grouping.',
          );
        }
      }
    }
    return {
      timeZone,
      periods: drafts.map(({ period, builder, covered }) => ({
        ...period,
        ...builder.finish(),
        clusters: covered,
        coverage: sumBy(covered, ({ coverage }) => coverage) / Math.max(1, covered.length),
      })),
    };
  }
}
