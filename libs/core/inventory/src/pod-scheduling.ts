import type {
  V1ContainerPort,
  V1NodeSelectorTerm,
  V1PodAffinityTerm,
  V1Toleration,
  V1TopologySpreadConstraint,
} from '@kubernetes/client-node';
import { isRecord, records } from '#platform/common';
import type { V1Pod } from '#platform/kubernetes';

/** Volumes of these types are the same on any node. PVCs are in `PodEntry.claims`, since their names are not shared. */
const PORTABLE_VOLUMES = new Set([
  ...['configMap', 'secret', 'projected', 'downwardAPI', 'emptyDir', 'image', 'gitRepo', 'nfs'],
  ...['persistentVolumeClaim', 'ephemeral'],
]);

const SAFE_TO_EVICT = 'cluster-autoscaler.kubernetes.io/safe-to-evict';
const SAFE_TO_EVICT_VOLUMES = `${SAFE_TO_EVICT}-local-volumes`;
const DO_NOT_DISRUPT = ['karpenter.sh/do-not-disrupt', 'karpenter.sh/do-not-evict'];

/** What limits the nodes that a pod can run on, apart from its requests and PVCs. Preferences are left out. */
export interface PodScheduling {
  schedulerName?: string;
  nodeSelector?: Record<string, string>;
  nodeAffinity?: V1NodeSelectorTerm[];
  podAffinity?: V1PodAffinityTerm[];
  podAntiAffinity?: V1PodAffinityTerm[];
  spread?: V1TopologySpreadConstraint[];
  tolerations?: V1Toleration[];
  hostPorts?: Pick<V1ContainerPort, 'hostIP' | 'hostPort' | 'protocol'>[];
  /** The inline volumes that depend on the node. `driver` is set for the type `csi`. */
  volumes?: { name: string; type: string; driver?: string }[];
  hasResourceClaims?: true;
  hasSchedulingGates?: true;
  /** It was created with a `nodeName`, and so never passed through a scheduler. */
  namesItsNode?: true;
  /** None of its owners is a controller. */
  unmanaged?: true;
  /** The values of the annotations that node autoscalers obey. */
  safeToEvict?: string;
  safeToEvictVolumes?: string;
  doNotDisrupt?: string;
}

const unlessEmpty = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);

// These run for every pod of a list, and `flatMap` would take several times as long as their loops.
function hostPortsOf({ spec }: V1Pod): NonNullable<PodScheduling['hostPorts']> {
  const sidecars = records(spec?.initContainers).filter(({ restartPolicy }) => restartPolicy === 'Always');
  const found = [];
  for (const { ports } of sidecars.concat(records(spec?.containers)))
    for (const { hostIP, hostPort, protocol } of records(ports))
      if (hostPort) found.push({ hostIP, hostPort, protocol });
  return found;
}

function nodeVolumesOf({ spec }: V1Pod): NonNullable<PodScheduling['volumes']> {
  const found = [];
  for (const volume of records(spec?.volumes)) {
    const type = Object.keys(volume).find((key) => key !== 'name') ?? 'emptyDir';
    if (!PORTABLE_VOLUMES.has(type)) found.push({ name: volume.name, type, driver: volume.csi?.driver });
  }
  return found;
}

/** A scheduler's binding leaves no trace in the managed fields, so only a pod's creator can own `nodeName`. */
const namesItsNode = ({ metadata }: V1Pod): boolean =>
  records(metadata?.managedFields).some(({ fieldsV1 }) => {
    const spec = isRecord(fieldsV1) && fieldsV1['f:spec'];
    return isRecord(spec) && 'f:nodeName' in spec;
  });

/** The result is equal for the replicas of a workload, so that they can share one copy. */
export function podScheduling(pod: V1Pod): PodScheduling {
  const { metadata, spec } = pod;
  const { nodeAffinity, podAffinity, podAntiAffinity } = spec?.affinity ?? {};
  const annotations = metadata?.annotations ?? {};
  const controller = records(metadata?.ownerReferences).find((owner) => owner.controller);
  // The affinity of a DaemonSet's pod names its node, which adds nothing once the pod is there.
  const nodeTerms =
    controller?.kind === 'DaemonSet' && spec?.nodeName
      ? undefined
      : nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  return {
    schedulerName: spec?.schedulerName,
    nodeSelector: spec?.nodeSelector,
    nodeAffinity: nodeTerms && records(nodeTerms.nodeSelectorTerms),
    podAffinity: podAffinity?.requiredDuringSchedulingIgnoredDuringExecution,
    podAntiAffinity: podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution,
    spread: unlessEmpty(
      records(spec?.topologySpreadConstraints).filter((each) => each.whenUnsatisfiable !== 'ScheduleAnyway'),
    ),
    tolerations: spec?.tolerations,
    hostPorts: unlessEmpty(hostPortsOf(pod)),
    volumes: unlessEmpty(nodeVolumesOf(pod)),
    hasResourceClaims: records(spec?.resourceClaims).length > 0 || undefined,
    hasSchedulingGates: records(spec?.schedulingGates).length > 0 || undefined,
    namesItsNode: namesItsNode(pod) || undefined,
    unmanaged: controller ? undefined : true,
    safeToEvict: annotations[SAFE_TO_EVICT],
    safeToEvictVolumes: annotations[SAFE_TO_EVICT_VOLUMES],
    doNotDisrupt: DO_NOT_DISRUPT.map((key) => annotations[key]).find((value) => value && value !== 'false'),
  };
}
