import type { Kind } from '#platform/kubernetes';
import type { Topology } from '../model/topology.js';
import type { Collection } from './collection.js';
import { events } from './events.js';
import { pvcs, namespaces, services } from './static-objects.js';
import { nodes } from './nodes.js';
import { pods } from './pods.js';
import { hpas, limitRanges, resourceQuotas, vpas } from './policies.js';
import { csiNodes, persistentVolumes } from './volumes.js';
import { jobs, replicaSets, workloads } from './workloads.js';

const none: Collection = { origins: [], objectAt: () => null };

export type Collections = Record<Kind['kind'], Collection>;

export function collectionsOf(topology: Topology): Collections {
  return {
    Node: nodes(topology),
    Namespace: namespaces(topology),
    Pod: pods(topology),
    PersistentVolumeClaim: pvcs(topology),
    Service: services(topology),
    Event: events(topology),
    ReplicaSet: replicaSets(topology),
    Deployment: workloads(topology, 'Deployment'),
    DaemonSet: workloads(topology, 'DaemonSet'),
    StatefulSet: workloads(topology, 'StatefulSet'),
    Job: jobs(topology),
    CronJob: workloads(topology, 'CronJob'),
    HorizontalPodAutoscaler: hpas(topology),
    ReplicationController: none,
    ResourceQuota: resourceQuotas(topology),
    LimitRange: limitRanges(topology),
    VerticalPodAutoscaler: vpas(topology),
    PersistentVolume: persistentVolumes(topology),
    CSINode: csiNodes(topology),
    PodDisruptionBudget: none,
  };
}
