import { Injectable } from '@nestjs/common';
import { sumBy } from 'es-toolkit';
import type { Cluster } from '#core/clusters';
import type { Span } from '#core/storage';
import { PriceReader } from '#features/prices';
import { ApiError, type Scope } from '#platform/api';
import { TimeSlice } from '#platform/common';
import { Clock, Settings } from '#platform/config';
import { Charges } from './charges.js';
import { shareOut } from './cost-sharing.js';
import { periodsOf, timeZoneOf } from './periods.js';
import { fixedPricing, type Pricing } from './pricing.js';
import { layoutOf } from './report-layout.js';
import { RowBuilder } from './row-builder.js';
import { ShareReader, type ClusterReader } from './share-reader.js';
import { SharedNamespaces } from './shared-namespaces.js';
import type { UsageArgs } from './usage-args.js';
import type { ClusterCoverage, UsageReport } from './usage-report.js';

const MAX_ROWS = 100_000;

/** Builds usage and cost reports. */
@Injectable()
export class UsageReporter {
  constructor(
    private readonly shares: ShareReader,
    private readonly sharedNamespaces: SharedNamespaces,
    private readonly prices: PriceReader,
    private readonly settings: Settings,
    private readonly clock: Clock,
  ) {}

  /** Reports on the given clusters. The caller applies `args.clusterId` and `args.clusterSelector`. */
  async report(
    clusters: readonly Cluster[],
    args: UsageArgs,
    scope: Scope,
    signal: AbortSignal,
  ): Promise<UsageReport> {
    const now = this.clock.now();
    const [layout, timeZone] = [layoutOf(args), timeZoneOf(args.timeZone)];
    if (layout.sharing && clusters.some(({ visibleNamespaces }) => visibleNamespaces)) {
      throw new ApiError(
        'FORBIDDEN',
        'Sharing costs out needs a key that is not limited to namespaces, because it reveals the rest of a cluster.',
      );
    }
    const drafts = periodsOf(args, timeZone, now).map((period) => ({
      period,
      builder: new RowBuilder(layout, this.settings.poolLabels),
      covered: [] as ClusterCoverage[],
    }));
    const span = { start: drafts[0]?.period.start ?? 0, end: drafts.at(-1)?.period.end ?? 0 };
    await this.sharedNamespaces.check(layout.sharing?.namespaces ?? [], scope);
    const pricing = layout.prices ? fixedPricing(layout.prices) : await this.prices.load();

    for (const some of await this.shares.inBatches(clusters, span)) {
      const readers = await Promise.all(
        some.map(async (cluster) => ({
          cluster,
          reader: await this.shares.open(cluster, span, layout.labelKeys, now),
        })),
      );
      for (const { period, builder, covered } of drafts) {
        signal.throwIfAborted();
        const results = await Promise.all(
          readers.map(async ({ cluster, reader }) => ({
            cluster,
            charges: await chargesOf(cluster, reader, period, pricing, signal),
            coverage: reader.coverage(period),
          })),
        );
        // Clusters are added in order, so that sums do not depend on which read finished first.
        for (const { cluster, charges, coverage } of results) {
          if (layout.sharing) shareOut(charges, layout.sharing);
          await builder.add(cluster.name, charges);
          if (coverage > 0 || cluster.createdAt.getTime() < period.end) covered.push({ cluster, coverage });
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

async function chargesOf(
  { id }: Cluster,
  reader: ClusterReader,
  period: Span,
  pricing: Pricing,
  signal: AbortSignal,
): Promise<Charges> {
  const charges = new Charges();
  const timeSlice = new TimeSlice();
  for await (const usage of reader.read(pricing.partsOf(id, reader.classesIn(period), period))) {
    await charges.add(usage, (nodeClass) => pricing.ratesAt(id, nodeClass, usage.span.start));
    if (timeSlice.isUsedUp()) await timeSlice.yield();
    signal.throwIfAborted();
  }
  return charges;
}
