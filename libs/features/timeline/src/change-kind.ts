import { registerEnumType } from '@nestjs/graphql';

export enum ChangeKind {
  ROLLOUT = 'ROLLOUT',
  SCALE = 'SCALE',
  RESIZE = 'RESIZE',
  NODE_ADDED = 'NODE_ADDED',
  NODE_REMOVED = 'NODE_REMOVED',
  NODE_CHANGED = 'NODE_CHANGED',
  WARNING_EVENT = 'WARNING_EVENT',
  INCIDENT = 'INCIDENT',
}

registerEnumType(ChangeKind, {
  name: 'ChangeKind',
  description: 'What an entry of the timeline is about.',
  valuesMap: {
    ROLLOUT: { description: 'Any change to a pod template, including `kubectl rollout restart`.' },
    SCALE: { description: "A change to a workload's number of replicas." },
    RESIZE: { description: "An in-place change to a pod's requests or limits." },
    NODE_ADDED: { description: 'A node joined the cluster.' },
    NODE_REMOVED: { description: 'A node was deleted.' },
    NODE_CHANGED: {
      description: "A change to a node's conditions, cordon, taints or kubelet version, or a reboot.",
    },
    WARNING_EVENT: { description: 'A Kubernetes event of the type Warning.' },
    INCIDENT: { description: "A container's or pod's death, or a node's outage." },
  },
});
