import { workloadComponent, type ListedController } from '#core/processing';
import { isRecord } from '#platform/common';
import { pathInNamespace, type KubeClient, type RequestOptions } from '#platform/kubernetes';
import type { Caches } from './caches.js';
import { referenceTo } from './entries.js';
import { ownerChain } from './owner-chain.js';
import { desiredPods } from './troubles.js';

const REPLICA_SETS_PER_ROUND = 20;

/**
 * Lists the controllers that say how many pods their workload should have. A ReplicaSet that has an owner is left out,
 * because it is only one revision of that owner.
 */
export function* listControllers(caches: Caches): Generator<ListedController> {
  const { Deployment, StatefulSet, DaemonSet, ReplicaSet, ReplicationController } = caches;
  for (const cache of [Deployment, StatefulSet, DaemonSet, ReplicaSet, ReplicationController]) {
    const { kind, watch } = cache;
    // The list is copied, because the watch can replace an object while this is paused, and it would then count twice.
    for (const entry of [...watch.items.values()]) {
      if (entry.owner && cache === ReplicaSet) continue;
      const { namespace, name } = referenceTo(entry);
      const owner = ownerChain(caches, namespace, entry.owner).at(-1);
      yield {
        workload: workloadComponent(namespace, owner?.kind ?? kind.kind, owner?.name ?? name),
        isOwned: owner !== undefined,
        desiredPods: watch.isCurrent ? (entry.desiredPods ?? NaN) : NaN,
      };
    }
  }
}

/**
 * ReplicaSets are numerous, so only their metadata is watched. This reads the replicas of the few that have no owner,
 * when they are new or have changed. One that cannot be read stays unknown until the next round.
 */
export async function readBareReplicaSets(
  { ReplicaSet }: Caches,
  client: KubeClient,
  options: RequestOptions,
): Promise<void> {
  const unread = ReplicaSet.current((entry) => !entry.owner && entry.desiredPods === null) ?? [];
  await Promise.allSettled(
    unread.slice(0, REPLICA_SETS_PER_ROUND).map(async (entry) => {
      const { namespace, name } = referenceTo(entry);
      const path = `${pathInNamespace(ReplicaSet.kind, namespace)}/${encodeURIComponent(name)}`;
      const object = await client.get(path, options);
      if (isRecord(object)) entry.desiredPods = desiredPods(object);
    }),
  );
}
