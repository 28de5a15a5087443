import { maxBy, partition } from 'es-toolkit';
import { workloadComponent, type ListedController } from '#core/processing';
import { groupBy, isRecord } from '#platform/common';
import { isOfKind, kinds, pathInNamespace, type KubeClient, type RequestOptions } from '#platform/kubernetes';
import type { Caches } from './caches.js';
import { referenceTo, type ReplicaSetEntry, type ScaledEntry } from './entries.js';
import { ownerChain } from './owner-chain.js';
import { desiredPods } from './troubles.js';

const REPLICA_SETS_PER_ROUND = 20;

/** A Deployment and an Argo Rollout have replicas of their own, and each of their ReplicaSets is only one revision. */
const isRevision = ({ owner, argo }: ReplicaSetEntry): boolean =>
  argo !== null || (owner !== null && isOfKind(owner, kinds.Deployment));

/** Returns the newest ReplicaSet of each Argo Rollout, with the Rollout's replicas. */
function argoRollouts(replicaSets: readonly ReplicaSetEntry[]): ScaledEntry[] {
  const byRollout = groupBy(
    replicaSets.filter(({ argo }) => argo),
    (entry) => `${referenceTo(entry).namespace}/${entry.owner?.name ?? ''}`,
  );
  return [...byRollout.values()].flatMap((revisions) => {
    const newest = maxBy(revisions, ({ argo }) => argo?.revision ?? 0);
    return newest ? { ...newest, desiredPods: newest.argo?.replicas ?? null } : [];
  });
}

/** Lists the controllers that say how many pods their workload should have. */
export function* listControllers(caches: Caches): Generator<ListedController> {
  const { Deployment, StatefulSet, DaemonSet, ReplicaSet, ReplicationController } = caches;
  function* list({ kind, watch }: Caches[keyof Caches], entries: ScaledEntry[], standsForOwner = false) {
    for (const entry of entries) {
      const { namespace, name } = referenceTo(entry);
      const owner = ownerChain(caches, namespace, entry.owner).at(-1);
      yield {
        workload: workloadComponent(namespace, owner?.kind ?? kind.kind, owner?.name ?? name),
        isOwned: owner !== undefined && !standsForOwner,
        desiredPods: watch.isCurrent ? (entry.desiredPods ?? NaN) : NaN,
      };
    }
  }
  // The lists are copied, because a watch can replace an object while this is paused, and it would then count twice.
  for (const cache of [Deployment, StatefulSet, DaemonSet, ReplicationController])
    yield* list(cache, [...cache.watch.items.values()]);
  const [revisions, others] = partition([...ReplicaSet.watch.items.values()], isRevision);
  yield* list(ReplicaSet, others);
  yield* list(ReplicaSet, argoRollouts(revisions), true);
}

/**
 * ReplicaSets are numerous, so only their metadata is watched. This reads the replicas of the few that are not
 * revisions, when they are new or their spec has changed. One that cannot be read stays unknown until the next round.
 */
export async function readReplicaSets(
  { ReplicaSet }: Caches,
  client: KubeClient,
  options: RequestOptions,
): Promise<void> {
  const unread = ReplicaSet.current((entry) => !isRevision(entry) && entry.desiredPods === null) ?? [];
  await Promise.allSettled(
    unread.slice(0, REPLICA_SETS_PER_ROUND).map(async (entry) => {
      const { namespace, name } = referenceTo(entry);
      const path = `${pathInNamespace(ReplicaSet.kind, namespace)}/${encodeURIComponent(name)}`;
      const object = await client.get(path, options);
      if (isRecord(object)) entry.desiredPods = desiredPods(object);
    }),
  );
}
