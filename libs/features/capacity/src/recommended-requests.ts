import { Injectable } from '@nestjs/common';
import { Catalog, type Replicas } from '#core/storage';
import { Recommender } from '#features/recommendations';
import { currentWork } from '#platform/api';
import type { ResourceAmounts } from '#platform/kubernetes';
import type { ContainerRequests, ReplacementRequests } from './placement/placement.js';
import type { Pool } from './pool.js';

/** A bare pod is a workload by itself, so its recommendations name no role. */
const keyOf = ({ namespace, workloadKind, workload, role }: Omit<Replicas, 'pods'>): string =>
  JSON.stringify([namespace, workloadKind, workload, workloadKind === 'Pod' ? null : role]);

/** Says what each pod would request if the recommendations were applied. */
@Injectable()
export class RecommendedRequests {
  constructor(
    private readonly recommender: Recommender,
    private readonly catalog: Catalog,
  ) {}

  /** The pools of one cluster share the result. */
  of(pool: Pool, signal: AbortSignal): Promise<ReplacementRequests> {
    const read = () => this.read(pool, signal);
    return pool.history.memoize(['recommended requests'], () => currentWork()?.runReport(read) ?? read());
  }

  private async read(
    { request, history: { cluster, now } }: Pool,
    signal: AbortSignal,
  ): Promise<ReplacementRequests> {
    const byRole = new Map<string, Map<string, ResourceAmounts>>();
    const visited = this.recommender.visitMatches(
      [cluster],
      { history: null },
      { now, request, signal, withoutPrices: true },
      ({ workload: { stored }, role, container, requests }) => {
        if (!requests) return;
        const { namespace, workloadKind, workload } = stored;
        const key = keyOf({ namespace, workloadKind, workload, role });
        byRole.set(key, (byRole.get(key) ?? new Map<string, ResourceAmounts>()).set(container, requests));
      },
    );
    const [living] = await Promise.all([this.catalog.livingReplicas(cluster), visited]);
    const byPod = new Map<string, ContainerRequests>();
    for (const replicas of living) {
      const requests = byRole.get(keyOf(replicas));
      if (requests) for (const pod of replicas.pods) byPod.set(`${replicas.namespace}/${pod}`, requests);
    }
    return (namespace, pod) => byPod.get(`${namespace}/${pod}`);
  }
}
