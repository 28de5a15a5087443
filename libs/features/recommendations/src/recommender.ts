import { Injectable } from '@nestjs/common';
import { chunk } from 'es-toolkit';
import pLimit from 'p-limit';
import type { Cluster } from '#core/clusters';
import { Level } from '#core/processing';
import { Component, Histories, toComponentMatch } from '#core/query';
import { Calendar, Catalog, floorTo, HistoryCache, type ComponentMatch, type Span } from '#core/storage';
import { PricedNodes, PriceReader, type PricedNode } from '#features/prices';
import { badInput } from '#platform/api';
import { TimeSlice } from '#platform/common';
import { DAY_MS, HOUR_MS, Settings } from '#platform/config';
import { CLUSTERS_PER_STATEMENT } from '#platform/database';
import { sizeContainers, type ContainerSizing } from './sizing/pod-sizer.js';
import { EvidenceReader } from './evidence/evidence-reader.js';
import { EvidenceVersion } from './evidence/evidence-version.js';
import { OrderedRecommendations } from './ordered-recommendations.js';
import { Recommendation, type RecommendationsArgs } from './recommendation.js';
import { replicaRates } from './replica-rates.js';
import type { QuotaTaken } from './sizing/headroom.js';

/** Sizing holds all of a cluster's evidence in memory. Small clusters are sized many at once, and share statements. */
const LARGE_CLUSTERS_AT_ONCE = 2;
const LARGE_CLUSTER_CONTAINERS = 2000;
/** One batch of clusters is sized while the database reads for the other. */
const BATCHES_AT_ONCE = 2;
/** The heap that one container's sizing takes, with its evidence and its share of the workload. */
const SIZING_BYTES = 3000;
/** The heap that a priced node takes, with its labels. */
const NODE_BYTES = 2000;

interface SizedCluster {
  sizings: ContainerSizing[];
  /** The nodes that the replicas run on, by name. It is empty unless there are prices. */
  nodes: Map<string, PricedNode | null>;
}

interface Occasion {
  now: number;
  /** It comes from the `Execution` decorator, or is any new object. */
  request: object;
  signal: AbortSignal;
  /** Set it if more pages are likely to follow. They can then reuse what this one computes. */
  isBulk?: boolean;
  /** Set it if savings in money are not needed. They are then null. */
  withoutPrices?: boolean;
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
    private readonly nodes: PricedNodes,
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
    { now, request, signal, isBulk, withoutPrices }: Occasion,
    visit: (item: Recommendation) => void,
  ): Promise<void> {
    if (typeof filter?.alive === 'boolean')
      throw badInput('filter.alive makes no sense for recommendations.');
    const match = toComponentMatch(filter, Level.WORKLOAD);
    const span = { start: floorTo(Math.max(0, now - (history ?? 14 * DAY_MS)), HOUR_MS), end: now + 1 };
    const prices = withoutPrices ? null : await this.prices.load();
    const isPriced = prices?.isEmpty === false;
    const largeClusters = pLimit(LARGE_CLUSTERS_AT_ONCE);
    const visitCluster = async (cluster: Cluster): Promise<void> => {
      const size = async (): Promise<SizedCluster> => {
        signal.throwIfAborted();
        const sizings = await this.size(cluster, span, match);
        return { sizings, nodes: await this.nodesOf(cluster, span, isPriced ? sizings : []) };
      };
      const compute = async () =>
        clusters.length > LARGE_CLUSTERS_AT_ONCE && (await this.isLarge(cluster, span))
          ? largeClusters(size)
          : size();
      const { sizings, nodes } = await (isBulk
        ? this.cached(cluster, span, [match, isPriced], compute)
        : compute());
      const clusterHistory = this.histories.of(request, cluster);
      const ratesOf = isPriced ? replicaRates(prices, cluster.id, nodes, now) : () => null;
      await new TimeSlice().forEach(sizings, (sizing) => {
        if (atRisk !== null && atRisk !== sizing.risks.length > 0) return;
        const workload = new Component(clusterHistory, sizing.pod.workload);
        visit(new Recommendation(workload, sizing, ratesOf(sizing.evidence)));
      });
    };
    // Only clusters that begin together reach each statement together, and can share it.
    await pLimit(BATCHES_AT_ONCE).map(chunk(clusters, CLUSTERS_PER_STATEMENT), (some) =>
      Promise.all(some.map(visitCluster)),
    );
  }

  private async nodesOf(
    cluster: Cluster,
    span: Span,
    sizings: readonly ContainerSizing[],
  ): Promise<SizedCluster['nodes']> {
    const names = new Set<string>();
    for (const { evidence } of sizings) for (const name of evidence.nodes) names.add(name);
    if (names.size === 0) return new Map();
    const nodes = await this.nodes.named(cluster.id, [...names], span);
    return new Map([...names].map((name) => [name, nodes.get(name) ?? null]));
  }

  private async isLarge(cluster: Cluster, during: Span): Promise<boolean> {
    return (await this.catalog.count({ cluster, during, level: Level.CONTAINER })) > LARGE_CLUSTER_CONTAINERS;
  }

  /** Reuses a result only while computing it again would give the same, so that all replicas serve the same pages. */
  private async cached(
    cluster: Cluster,
    span: Span,
    otherInputs: unknown[],
    load: () => Promise<SizedCluster>,
  ): Promise<SizedCluster> {
    const [{ version }, evidenceVersion] = await Promise.all([
      this.calendar.storedForms(cluster.id, span),
      this.evidenceVersion.of(cluster.id, span),
    ]);
    return this.cache.ofCatalog<SizedCluster>(version, {
      key: `sizings ${JSON.stringify([cluster.visibleNamespaces, span, otherInputs])} ${evidenceVersion}`,
      load,
      bytesOf: ({ sizings, nodes }) => SIZING_BYTES * sizings.length + NODE_BYTES * nodes.size,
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
