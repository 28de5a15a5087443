import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { Cluster } from '#core/clusters';
import { Level } from '#core/processing';
import { Component, Histories, toComponentMatch } from '#core/query';
import { Calendar, Catalog, floorTo, HistoryCache, type ComponentMatch, type Span } from '#core/storage';
import { PriceReader } from '#features/prices';
import { badInput } from '#platform/api';
import { TimeSlice } from '#platform/common';
import { DAY_MS, HOUR_MS, Settings } from '#platform/config';
import { CLUSTERS_PER_STATEMENT } from '#platform/database';
import { sizeContainers, type ContainerSizing } from './sizing/pod-sizer.js';
import { EvidenceReader } from './evidence/evidence-reader.js';
import { EvidenceVersion } from './evidence/evidence-version.js';
import { OrderedRecommendations } from './ordered-recommendations.js';
import { Recommendation, type RecommendationsArgs } from './recommendation.js';
import { SavingsPricer } from './savings-pricer.js';
import type { QuotaTaken } from './sizing/headroom.js';

/** Sizing holds all of a cluster's evidence in memory. Small clusters are sized many at once, and share statements. */
const LARGE_CLUSTERS_AT_ONCE = 2;
const LARGE_CLUSTER_CONTAINERS = 2000;
/** The heap that one container's sizing takes, with its evidence and its share of the workload. */
const SIZING_BYTES = 3000;

interface Occasion {
  now: number;
  /** It comes from the `Execution` decorator, or is any new object. */
  request: object;
  signal: AbortSignal;
  /** Set it if more pages are likely to follow. They can then reuse what this one computes. */
  isBulk?: boolean;
}

type Wanted = Pick<RecommendationsArgs, 'filter' | 'history' | 'atRisk'>;

/** Computes right-sizing recommendations for the workloads of one or more clusters. */
@Injectable()
export class Recommender {
  constructor(
    private readonly evidence: EvidenceReader,
    private readonly evidenceVersion: EvidenceVersion,
    private readonly histories: Histories,
    private readonly settings: Settings,
    private readonly calendar: Calendar,
    private readonly catalog: Catalog,
    private readonly cache: HistoryCache,
    private readonly prices: PriceReader,
    private readonly pricer: SavingsPricer,
  ) {}

  /** Returns every match as of `now`, sorted. */
  async recommend(
    clusters: readonly Cluster[],
    wanted: Wanted,
    occasion: Occasion,
  ): Promise<Recommendation[]> {
    const ordered = new OrderedRecommendations(wanted.atRisk);
    await this.visitMatches(clusters, wanted, occasion, (item) => ordered.add(item));
    return ordered.list();
  }

  /** Visits every match as of `now`, in no particular order. */
  async visitMatches(
    clusters: readonly Cluster[],
    { filter, history, atRisk = null }: Wanted,
    { now, request, signal, isBulk }: Occasion,
    visit: (item: Recommendation) => void,
  ): Promise<void> {
    if (typeof filter?.alive === 'boolean')
      throw badInput('filter.alive makes no sense for recommendations.');
    const match = toComponentMatch(filter, Level.WORKLOAD);
    const span = { start: floorTo(Math.max(0, now - (history ?? 14 * DAY_MS)), HOUR_MS), end: now + 1 };
    const prices = await this.prices.load();
    const largeClusters = pLimit(LARGE_CLUSTERS_AT_ONCE);
    await pLimit(CLUSTERS_PER_STATEMENT).map(clusters, async (cluster) => {
      const size = () => {
        signal.throwIfAborted();
        return this.size(cluster, span, match);
      };
      const compute = async () =>
        clusters.length > LARGE_CLUSTERS_AT_ONCE && (await this.isLarge(cluster, span))
          ? largeClusters(size)
          : size();
      const sizings = await (isBulk ? this.cached(cluster, span, match, compute) : compute());
      const clusterHistory = this.histories.of(request, cluster);
      const matches = sizings.filter(({ risks }) => atRisk === null || atRisk === risks.length > 0);
      const containers = matches.map(({ evidence }) => evidence);
      const ratesOf = await this.pricer.open(prices, cluster.id, containers, span);
      for (const sizing of matches) {
        const workload = new Component(clusterHistory, sizing.pod.workload);
        visit(new Recommendation(workload, sizing, ratesOf(sizing.evidence)));
      }
    });
  }

  private async isLarge(cluster: Cluster, during: Span): Promise<boolean> {
    return (await this.catalog.count({ cluster, during, level: Level.CONTAINER })) > LARGE_CLUSTER_CONTAINERS;
  }

  /** Reuses a result only while computing it again would give the same, so that all replicas serve the same pages. */
  private async cached(
    cluster: Cluster,
    span: Span,
    match: ComponentMatch,
    load: () => Promise<ContainerSizing[]>,
  ): Promise<ContainerSizing[]> {
    const [{ version }, evidenceVersion] = await Promise.all([
      this.calendar.storedForms(cluster.id, span),
      this.evidenceVersion.of(cluster.id, span),
    ]);
    return this.cache.ofCatalog<ContainerSizing[]>(version, {
      key: `sizings ${JSON.stringify([cluster.visibleNamespaces, span, match])} ${evidenceVersion}`,
      load,
      bytesOf: ({ length }) => SIZING_BYTES * length,
    });
  }

  private async size(cluster: Cluster, span: Span, match: ComponentMatch): Promise<ContainerSizing[]> {
    const sizings: ContainerSizing[] = [];
    const timeSlice = new TimeSlice();
    // All the patches in one reply may be applied together, so they share the headroom in each quota.
    const taken: QuotaTaken = new Map();
    for (const pod of await this.evidence.read(cluster, span, match)) {
      sizings.push(...sizeContainers(pod, this.settings, taken));
      if (timeSlice.isUsedUp()) await timeSlice.yield();
    }
    return sizings;
  }
}
