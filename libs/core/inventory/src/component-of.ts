import {
  nodeComponent,
  podComponent,
  pvcComponent,
  workloadComponent,
  type ComponentInfo,
} from '#core/processing';
import { isOfKind, kinds, type Owner } from '#platform/kubernetes';
import { findEntry, type Caches } from './caches.js';
import { ownerChain, workloadOf } from './owner-chain.js';

/** Names a node, or an object of any kind in a namespace. Only a pod needs a UID. */
export interface ObjectReference extends Owner {
  namespace: string;
  uid?: string;
}

/** Returns the node, pod or PVC that an object is. Any other object counts as the workload at the top of its owners. */
export function componentOf(caches: Caches, object: ObjectReference): ComponentInfo {
  const { namespace, kind, name, uid = '' } = object;
  const path = `${namespace}/${name}`;
  if (isOfKind(object, kinds.Node)) return nodeComponent(name, findEntry(caches, kind, name)?.labels ?? null);
  if (isOfKind(object, kinds.PersistentVolumeClaim))
    return { ...pvcComponent(namespace, name), labels: findEntry(caches, kind, path)?.labels ?? null };
  if (isOfKind(object, kinds.Pod)) {
    const pod = [caches.Pod.present(path), caches.Pod.deleted(path)].find((entry) => entry?.uid === uid);
    const facts = pod && {
      ...pod,
      workload: workloadOf(name, pod, ownerChain(caches, namespace, pod.owner)),
    };
    return podComponent(pod?.node ?? null, { namespace, name, uid }, facts ?? null);
  }
  const top = ownerChain(caches, namespace, object).at(-1);
  const labels = typeof top?.entry === 'object' ? top.entry.labels : null;
  return { ...workloadComponent(namespace, top?.kind ?? kind, top?.name ?? name), labels };
}
