import { argoRevisionOf, containersOf, type ContainerTemplate } from '#core/inventory';
import { ownerOf, type KubernetesObject, type V1Pod } from '#platform/kubernetes';
import type { WorkloadVersion } from './workload-version.js';

const TEMPLATE_HASH = 'rollouts-pod-template-hash';

type Revision = Pick<
  WorkloadVersion,
  'controller' | 'uid' | 'generation' | 'replicas' | 'digests' | 'replicaSet'
>;

const pathOf = ({ metadata }: KubernetesObject, name = metadata?.name): string =>
  `${metadata?.namespace ?? ''}/${name ?? ''}`;

/**
 * Follows Argo Rollouts, which kubetide may not read, through their ReplicaSets. Only the metadata of those is watched,
 * so the containers come from the first pod of each.
 */
export class ArgoRevisions {
  /** The ReplicaSet with the highest revision, by the UID of its Rollout. */
  private readonly newest = new Map<string, { path: string; revision: number }>();
  private readonly containersByReplicaSet = new Map<string, ContainerTemplate[]>();

  /** Returns null unless this is the newest ReplicaSet of an Argo Rollout. */
  revisionOf(replicaSet: KubernetesObject): Revision | null {
    const argo = argoRevisionOf(replicaSet);
    const owner = argo && ownerOf(replicaSet);
    if (!argo || !owner) return null;
    const { revision, replicas } = argo;
    const { namespace = '', ownerReferences } = replicaSet.metadata ?? {};
    const uid = ownerReferences?.find(({ kind }) => kind === owner.kind)?.uid ?? '';
    if (revision < (this.newest.get(uid)?.revision ?? 0)) return null;
    const path = pathOf(replicaSet);
    this.newest.set(uid, { path, revision });
    return {
      controller: { ...owner, namespace },
      uid,
      generation: revision,
      replicas,
      digests: { 'pod template': path },
      replicaSet: path,
    };
  }

  notePod(pod: V1Pod): void {
    // A pod that is being deleted may have outlasted its ReplicaSet, whose containers would then never be forgotten.
    if (!pod.metadata?.labels?.[TEMPLATE_HASH] || pod.metadata.deletionTimestamp) return;
    const path = pathOf(pod, ownerOf(pod)?.name ?? '');
    if (!this.containersByReplicaSet.has(path)) this.containersByReplicaSet.set(path, containersOf(pod));
  }

  containersOf(replicaSet: string): ContainerTemplate[] | undefined {
    return this.containersByReplicaSet.get(replicaSet);
  }

  forget(replicaSet: string): void {
    this.containersByReplicaSet.delete(replicaSet);
    for (const [uid, { path }] of this.newest) if (path === replicaSet) this.newest.delete(uid);
  }
}
