import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { Cluster } from '#core/clusters';
import { Level } from '#core/processing';
import { Component, Histories, toComponentMatch } from '#core/query';
import { Calendar, floorTo, HistoryCache, type ComponentMatch, type Span } from '#core/storage';
import { badInput } from '#platform/api';
import { GIB_PER_CORE, TimeSlice } from '#platform/common';
import { DAY_MS, HOUR_MS, Settings } from '#platform/config';
import { sizeContainers, type ContainerSizing } from './sizing/pod-sizer.js';
import { EvidenceReader } from './evidence/evidence-reader.js';
import { EvidenceVersion } from './evidence/evidence-version.js';
import { Recommendation, type RecommendationsArgs } from './recommendation.js';
import { Risk } from './sizing/risks.js';
import type { QuotaTaken } from './sizing/headroom.js';

export const CLUSTERS_AT_ONCE = 2;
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

/**
 * A recommendation's position in a list, lowest first: its tier, the resources freed or needed in core equivalents, and
 * two tie-breakers.
 */
export type SortKey = [tier: number, coreEquivalents: number, workloadId: number, containerAndRole: string];

export function sortKeyOf(item: Recommendation, atRisk: RecommendationsArgs['atRisk']): SortKey {
  const coreEquivalents = (item.freedCpuCores ?? 0) + (item.freedMemoryBytes ?? 0) / 2 ** 30 / GIB_PER_CORE;
  const first = atRisk ? item.risks.includes(Risk.OOM_KILLED) : item.requests !== null;
  return [
    first ? 0 : 1,
    atRisk ? coreEquivalents : -coreEquivalents,
    item.workload.id,
    `${item.container}/${item.role ?? ''}`,
  ];
}

export const compareSortKeys = (a: SortKey, b: SortKey): number =>
  a[0] - b[0] || a[1] - b[1] || a[2] - b[2] || Number(a[3] > b[3]) - Number(a[3] < b[3]);

export const sortRecommendations = (
  items: readonly Recommendation[],
  atRisk: RecommendationsArgs['atRisk'],
): Recommendation[] =>
  items
    .map((item) => ({ item, sortKey: sortKeyOf(item, atRisk) }))
    .sort((a, b) => compareSortKeys(a.sortKey, b.sortKey))
    .map(({ item }) => item);

/** Computes right-sizing recommendations for the workloads of one or more clusters. */
@Injectable()
export class Recommender {
  constructor(
    private readonly evidence: EvidenceReader,
    private readonly evidenceVersion: EvidenceVersion,
    private readonly histories: Histories,
    private readonly settings: Settings,
    private readonly calendar: Calendar,
    private readonly cache: HistoryCache,
  ) {}

  /** Returns every match as of `now`, sorted. */
  async recommend(
    clusters: readonly Cluster[],
    { filter, history, atRisk = null }: Pick<RecommendationsArgs, 'filter' | 'history' | 'atRisk'>,
    { now, request, signal, isBulk }: Occasion,
  ): Promise<Recommendation[]> {
    if (typeof filter?.alive === 'boolean')
      throw badInput('filter.alive makes no sense for recommendations.');
    const match = toComponentMatch(filter, Level.WORKLOAD);
    const span = { start: floorTo(Math.max(0, now - (history ?? 14 * DAY_MS)), HOUR_MS), end: now + 1 };
    const found = await pLimit(CLUSTERS_AT_ONCE).map(clusters, async (cluster) => {
      signal.throwIfAborted();
      const clusterHistory = this.histories.of(request, cluster);
      const sizings = await (isBulk
        ? this.cachedSize(cluster, span, match)
        : this.size(cluster, span, match));
      return sizings
        .filter(({ risks }) => atRisk === null || atRisk === risks.length > 0)
        .map((sizing) => new Recommendation(new Component(clusterHistory, sizing.pod.workload), sizing));
    });
    return sortRecommendations(found.flat(), atRisk);
  }

  /** Reuses a result only while computing it again would give the same, so that all replicas serve the same pages. */
  private async cachedSize(cluster: Cluster, span: Span, match: ComponentMatch): Promise<ContainerSizing[]> {
    const [{ version }, evidenceVersion] = await Promise.all([
      this.calendar.storedForms(cluster.id, span),
      this.evidenceVersion.of(cluster.id, span),
    ]);
    return this.cache.ofCatalog<ContainerSizing[]>(version, {
      key: `sizings ${JSON.stringify([cluster.visibleNamespaces, span, match])} ${evidenceVersion}`,
      load: () => this.size(cluster, span, match),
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
