import { ownerOf, type KubernetesObject } from '#platform/kubernetes';

const REVISION = 'rollout.argoproj.io/revision';
const DESIRED_REPLICAS = 'rollout.argoproj.io/desired-replicas';

/** What Argo Rollouts notes on each ReplicaSet of a Rollout. */
export interface ArgoRevision {
  /** The newest ReplicaSet has the highest. Undoing a rollout raises it too. */
  revision: number;
  /** The replicas of the whole Rollout. It may be out of date on an older ReplicaSet. */
  replicas: number | null;
}

const wholeNumber = (text: string | undefined): number | null =>
  /^\d{1,9}$/.test(text ?? '') ? Number(text) : null;

/** Returns null unless the ReplicaSet belongs to an Argo Rollout. It needs only the metadata. */
export function argoRevisionOf(replicaSet: KubernetesObject): ArgoRevision | null {
  const { annotations } = replicaSet.metadata ?? {};
  const revision = wholeNumber(annotations?.[REVISION]);
  if (revision === null || ownerOf(replicaSet)?.kind !== 'Rollout') return null;
  return { revision, replicas: wholeNumber(annotations?.[DESIRED_REPLICAS]) };
}
