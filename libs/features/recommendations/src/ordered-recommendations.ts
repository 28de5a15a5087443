import { GIB, GIB_PER_CORE } from '#platform/common';
import type { Recommendation, RecommendationsArgs } from './recommendation.js';
import { Risk } from './sizing/risks.js';

/**
 * A recommendation's position in a list, lowest first: its tier, the money saved, the resources freed or needed in core
 * equivalents, and two tie-breakers.
 */
type SortKey = [
  tier: number,
  money: number,
  coreEquivalents: number,
  workloadId: number,
  containerAndRole: string,
];

export function sortKeyOf(item: Recommendation, atRisk: RecommendationsArgs['atRisk']): SortKey {
  const coreEquivalents = (item.freedCpuCores ?? 0) + (item.freedMemoryBytes ?? 0) / GIB / GIB_PER_CORE;
  const first = atRisk ? item.risks.includes(Risk.OOM_KILLED) : item.requests !== null;
  return [
    first ? 0 : 1,
    // A price says nothing about how much a container is at risk.
    atRisk ? 0 : -(item.monthlySavings ?? 0),
    atRisk ? coreEquivalents : -coreEquivalents,
    item.workload.id,
    `${item.container}/${item.role ?? ''}`,
  ];
}

const compareSortKeys = (a: SortKey, b: SortKey): number =>
  a[0] - b[0] || a[1] - b[1] || a[2] - b[2] || a[3] - b[3] || Number(a[4] > b[4]) - Number(a[4] < b[4]);

/** Collects the first `count` recommendations that follow `after`, in order. It drops the others as it goes. */
export class OrderedRecommendations {
  private kept: { item: Recommendation; sortKey: SortKey }[] = [];

  constructor(
    private readonly atRisk: RecommendationsArgs['atRisk'],
    private readonly count = Infinity,
    private readonly after?: SortKey,
  ) {}

  add(item: Recommendation): void {
    const sortKey = sortKeyOf(item, this.atRisk);
    if (this.after && compareSortKeys(sortKey, this.after) <= 0) return;
    if (this.kept.push({ item, sortKey }) > 2 * this.count) this.trim();
  }

  list(): Recommendation[] {
    this.trim();
    return this.kept.map(({ item }) => item);
  }

  private trim(): void {
    this.kept = this.kept.sort((a, b) => compareSortKeys(a.sortKey, b.sortKey)).slice(0, this.count);
  }
}
