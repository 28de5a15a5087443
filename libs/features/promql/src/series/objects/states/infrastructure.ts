import { records } from '#platform/common';
import {
  isVirtualNode,
  type KubernetesObject,
  type V1Node,
  type V1PersistentVolumeClaim,
  type V1ResourceQuota,
} from '#platform/kubernetes';
import { conditions, created, labels, text, texts } from './fields.js';

export function nodeState(node: V1Node) {
  const { spec, status } = node;
  const info = status?.nodeInfo;
  return {
    own: {
      ...created(node),
      ...labels(node),
      providerId: text(spec?.providerID),
      podCidr: text(spec?.podCIDR),
      systemUuid: text(info?.systemUUID),
      ip: text(records(status?.addresses).find(({ type }) => type === 'InternalIP')?.address),
    },
    common: {
      kernel: text(info?.kernelVersion),
      osImage: text(info?.osImage),
      runtime: text(info?.containerRuntimeVersion),
      kubelet: text(info?.kubeletVersion),
      virtual: isVirtualNode(node) || undefined,
      unschedulable: spec?.unschedulable,
      taints: records(spec?.taints).map(({ key, value, effect }) => ({
        key: text(key),
        value: text(value),
        effect: text(effect),
      })),
      capacity: texts(status?.capacity),
      allocatable: texts(status?.allocatable),
      conditions: conditions(status?.conditions),
    },
  };
}

/** Only metadata is watched. A namespace is Terminating exactly when it has a deletion time. */
export const namespaceState = (object: KubernetesObject) => ({
  own: created(object),
  common: { ...labels(object), phase: object.metadata?.deletionTimestamp ? 'Terminating' : 'Active' },
});

export const pvcState = (pvc: V1PersistentVolumeClaim) => ({
  own: { ...created(pvc), volume: text(pvc.spec?.volumeName) },
  common: {
    ...labels(pvc),
    storageClass: text(pvc.spec?.storageClassName),
    volumeMode: text(pvc.spec?.volumeMode),
    accessModes: pvc.spec?.accessModes?.map(text),
    request: text(pvc.spec?.resources?.requests?.storage),
    phase: text(pvc.status?.phase),
  },
});

export const quotaState = (quota: V1ResourceQuota) => ({
  own: created(quota),
  common: { hard: texts(quota.status?.hard), used: texts(quota.status?.used) },
});
