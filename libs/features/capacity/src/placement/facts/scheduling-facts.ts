// What the scheduler knows about a cluster, trimmed to what a placement needs.
import type {
  V1CSINode,
  V1NodeSelectorTerm,
  V1PersistentVolume,
  V1PodDisruptionBudget,
  V1Taint,
} from '@kubernetes/client-node';
import type { PodEntry } from '#core/inventory';
import { toSelector } from '#core/live';
import { isPerNodeLabel, type Labels } from '#core/processing';
import { records } from '#platform/common';
import {
  isNodeReady,
  isVirtualNode,
  type KubernetesObject,
  type LabelSelector,
  type V1Node,
  type V1PersistentVolumeClaim,
} from '#platform/kubernetes';

/** Each map is by name, or by `namespace/name`. It is null if kubetide may not list that kind. */
export interface SchedulingFacts {
  nodes: readonly NodeFacts[];
  pods: readonly PodEntry[];
  namespaceLabels: ReadonlyMap<string, Labels> | null;
  /** The name of each PVC's volume, which is undefined until it is bound. */
  volumeNames: ReadonlyMap<string, string | undefined> | null;
  volumes: ReadonlyMap<string, VolumeFacts> | null;
  /** For each node, how many volumes each of its CSI drivers can attach. */
  attachLimits: ReadonlyMap<string, Readonly<Record<string, number>>> | null;
  budgets: readonly BudgetFacts[];
}

export interface NodeFacts {
  name: string;
  labels: Labels;
  /** The taints that keep pods off. */
  taints: V1Taint[];
  allocatable: Readonly<Record<string, string>>;
  ready: boolean;
  /** It is Ready, and is neither cordoned, virtual nor being deleted. */
  takesPods: boolean;
  /** Why it cannot be removed whatever its pods are. It completes a sentence that starts with "It". */
  staysBecause: string | null;
}

export interface VolumeFacts {
  /** The CSI driver that attaches it, if one does. */
  driver: string | null;
  /** Whether all that ties it to nodes is known. */
  modelled: boolean;
  /** Several nodes can mount it at once. */
  shareable: boolean;
  /** A node must match one term of each list. */
  affinities: V1NodeSelectorTerm[][];
  /** If its data is on one node, the label that identifies that node, as `key=value`. */
  localTo: string | null;
}

export interface BudgetFacts {
  namespace: string;
  /** Null selects no pods. */
  selector: LabelSelector | null;
  allowsDisruption: boolean;
}

const CONTROL_PLANE_LABELS = ['control-plane', 'master', 'controlplane', 'etcd'].map(
  (role) => `node-role.kubernetes.io/${role}`,
);
const KEEP_ANNOTATIONS = [
  'cluster-autoscaler.kubernetes.io/scale-down-disabled',
  'karpenter.sh/do-not-disrupt',
  'karpenter.sh/do-not-consolidate',
];
/** Autoscalers put these on a node that they are about to delete. */
const DELETION_TAINTS = [
  'ToBeDeletedByClusterAutoscaler',
  'karpenter.sh/disrupted',
  'karpenter.sh/disruption',
];

function whyNodeStays(node: V1Node): string | null {
  const { labels = {}, annotations = {} } = node.metadata ?? {};
  if (isVirtualNode(node)) return 'is a virtual node';
  if (CONTROL_PLANE_LABELS.some((key) => key in labels)) return 'is part of the control plane';
  const annotation = KEEP_ANNOTATIONS.find((key) => annotations[key] === 'true');
  return annotation ? `has the annotation ${annotation}` : null;
}

export function nodeFacts(node: V1Node): NodeFacts {
  const { metadata, spec, status } = node;
  const taints = records(spec?.taints).filter(({ effect }) => effect !== 'PreferNoSchedule');
  const isGoing =
    Boolean(metadata?.deletionTimestamp) || taints.some(({ key }) => DELETION_TAINTS.includes(key));
  const ready = isNodeReady(node);
  return {
    name: metadata?.name ?? '',
    labels: metadata?.labels ?? {},
    taints,
    allocatable: status?.allocatable ?? {},
    ready,
    takesPods: ready && !spec?.unschedulable && !isGoing && !isVirtualNode(node),
    staysBecause: whyNodeStays(node),
  };
}

/** The drivers that have taken over Kubernetes' built-in types of volume. */
export const MIGRATED_DRIVERS: Readonly<Record<string, string>> = {
  awsElasticBlockStore: 'ebs.csi.aws.com',
  gcePersistentDisk: 'pd.csi.storage.gke.io',
  azureDisk: 'disk.csi.azure.com',
  azureFile: 'file.csi.azure.com',
  cinder: 'cinder.csi.openstack.org',
  portworxVolume: 'pxd.portworx.com',
  vsphereVolume: 'csi.vsphere.vmware.com',
};

/** An old volume has its zones in a label, separated by `__`. Nodes may have either form of that label. */
function zoneAffinities(labels: Labels): V1NodeSelectorTerm[][] {
  return ['zone', 'region'].flatMap((name) => {
    const keys = [`topology.kubernetes.io/${name}`, `failure-domain.beta.kubernetes.io/${name}`];
    const values = keys
      .map((key) => labels[key])
      .find(Boolean)
      ?.split('__');
    return values ? [keys.map((key) => ({ matchExpressions: [{ key, operator: 'In', values }] }))] : [];
  });
}

/** Local volumes, and those of drivers such as TopoLVM, require one value of a label that identifies a node. */
function localTo([term, ...others]: readonly V1NodeSelectorTerm[]): string | null {
  const found = records(term?.matchExpressions).find(
    ({ key, operator, values }) => operator === 'In' && values?.length === 1 && isPerNodeLabel(key),
  );
  return found && others.length === 0 ? `${found.key}=${found.values?.[0] ?? ''}` : null;
}

export function volumeFacts(object: KubernetesObject): VolumeFacts {
  const { metadata, spec = {} } = object as V1PersistentVolume;
  const driver =
    spec.csi?.driver ?? Object.entries(MIGRATED_DRIVERS).find(([type]) => type in spec)?.[1] ?? null;
  const required = spec.nodeAffinity?.required;
  const modes = spec.accessModes ?? [];
  return {
    driver,
    // A hostPath volume without an affinity can be mounted anywhere, but its data is on one node.
    modelled: Boolean(driver ?? spec.nfs ?? ((spec.local ?? spec.hostPath) && required)),
    // A disk that is both ReadWriteOnce and ReadOnlyMany may be mounted for writing.
    shareable: modes.includes('ReadWriteMany') || modes.join() === 'ReadOnlyMany',
    affinities: [
      ...(required ? [records(required.nodeSelectorTerms)] : []),
      ...zoneAffinities(metadata?.labels ?? {}),
    ],
    localTo: localTo(records(required?.nodeSelectorTerms)),
  };
}

export const volumeNameOf = (claim: KubernetesObject): string | undefined =>
  (claim as V1PersistentVolumeClaim).spec?.volumeName;

export function attachLimitsOf(object: KubernetesObject): Record<string, number> {
  const { spec } = object as Partial<V1CSINode>;
  return Object.fromEntries(
    records(spec?.drivers).map(({ name, allocatable }) => [name, allocatable?.count ?? Infinity]),
  );
}

export function budgetFacts(object: KubernetesObject): BudgetFacts {
  const { metadata, spec, status } = object as V1PodDisruptionBudget;
  return {
    namespace: metadata?.namespace ?? '',
    selector: spec?.selector ? toSelector(spec.selector) : null,
    allowsDisruption: (status?.disruptionsAllowed ?? 0) > 0,
  };
}
