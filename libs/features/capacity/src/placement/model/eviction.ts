// Decides what becomes of a pod when its node is removed.
import type { PodEntry } from '#core/inventory';

/** GKE's schedulers are profiles of the default one, with the same filters. */
const KNOWN_SCHEDULERS = [
  'default-scheduler',
  'gke.io/default-scheduler',
  'gke.io/optimize-utilization-scheduler',
];

/** Whether the pod is a DaemonSet's or a static pod, which needs no other node. */
export const belongsToNode = ({ owner }: PodEntry): boolean =>
  owner?.kind === 'DaemonSet' || owner?.kind === 'Node';

/** A ReplicaSet replaces a pod as soon as it is being deleted. Other controllers may wait, so their pods still count. */
export function needsRoom(pod: PodEntry): boolean {
  const { terminating, owner, node, scheduling } = pod;
  if (node === null && (terminating || scheduling.hasSchedulingGates)) return false;
  return (
    !terminating || (owner !== null && owner.kind !== 'ReplicaSet' && owner.kind !== 'ReplicationController')
  );
}

/** Returns why the pod's own spec keeps it on its node, as the end of a sentence that starts with the pod, or null. */
export function whyPodStays(pod: PodEntry): string | null {
  const { scheduling, owner, runsToCompletion } = pod;
  const { schedulerName, volumes = [], safeToEvict, safeToEvictVolumes = '' } = scheduling;
  if (scheduling.doNotDisrupt) return 'has the annotation karpenter.sh/do-not-disrupt';
  if (belongsToNode(pod)) return null;
  if (safeToEvict === 'false') return 'is annotated as not safe to evict';
  if (schedulerName && !KNOWN_SCHEDULERS.includes(schedulerName)) return 'uses another scheduler';
  if (scheduling.hasResourceClaims) return 'has resource claims, which are not modelled';
  if (scheduling.namesItsNode) return 'names its node';
  if (volumes.some(({ type }) => type !== 'csi' && type !== 'hostPath'))
    return 'has an inline volume of a type that is not modelled';
  if (safeToEvict === 'true') return null;

  if (scheduling.unmanaged) return 'has no controller to create it again';
  if (runsToCompletion && owner?.kind !== 'Job')
    return 'runs once, and its controller may not create it again';
  const disposable = safeToEvictVolumes.split(',').map((name) => name.trim());
  return volumes.some(({ name, type }) => type === 'hostPath' && !disposable.includes(name))
    ? 'has a hostPath volume'
    : null;
}
