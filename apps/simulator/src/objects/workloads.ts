import type { WorkloadKind } from '../model/applications.js';
import type { Topology } from '../model/topology.js';
import { timestamp } from '../model/units.js';
import type { Workload } from '../model/workload.js';
import { metadataOf, ownedBy, type ApiObject, type Collection } from './collection.js';
import { podSpec } from './pod-spec.js';

const templateOf = (workload: Workload, revision: number) => ({
  metadata: { labels: workload.labels },
  spec: podSpec(workload, revision),
});

function replicated(workload: Workload, revision: number, replicas: number) {
  const ready = workload.quirk === 'unschedulable' ? 0 : replicas;
  return {
    spec: {
      replicas,
      selector: { matchLabels: { app: workload.name } },
      template: templateOf(workload, revision),
    },
    status: { replicas, updatedReplicas: replicas, readyReplicas: ready, availableReplicas: ready },
  };
}

function specAndStatus(workload: Workload, revision: number): object {
  const { kind, replicas: count, revisions } = workload;
  if (kind === 'CronJob') {
    const schedule = `${new Date(revisions.startOf(1)).getUTCMinutes()} * * * *`;
    return {
      spec: { schedule, suspend: false, jobTemplate: { spec: { template: templateOf(workload, revision) } } },
      status: { lastScheduleTime: timestamp(revisions.startOf(revision)) },
    };
  }
  const { spec, status } = replicated(workload, revision, count);
  if (kind !== 'DaemonSet') return { spec, status };
  return {
    spec: { selector: spec.selector, template: spec.template },
    status: {
      desiredNumberScheduled: count,
      currentNumberScheduled: count,
      updatedNumberScheduled: count,
      numberReady: count,
      numberAvailable: count,
    },
  };
}

export function workloads(topology: Topology, kind: WorkloadKind): Collection<Workload> {
  return {
    places: topology.workloads.filter((workload) => workload.kind === kind),
    namespaceOf: ({ namespace }) => namespace,
    nextChange: ({ revisions }, time) => revisions.nextAfter(time),
    objectAt: (workload, time) => ({
      metadata: metadataOf(topology.world, kind, workload),
      ...specAndStatus(workload, workload.revisions.turnAt(time)),
    }),
  };
}

/** One Deployment in eight scales on CPU, between bounds that hold it still. */
export function autoscalers(topology: Topology): Collection<Workload> {
  return {
    places: workloads(topology, 'Deployment').places.filter((_, index) => index % 8 === 7),
    namespaceOf: ({ namespace }) => namespace,
    objectAt: (workload) => ({
      metadata: metadataOf(topology.world, 'HorizontalPodAutoscaler', workload),
      spec: {
        scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: workload.name },
        minReplicas: workload.replicas,
        maxReplicas: workload.replicas,
        metrics: [
          {
            type: 'Resource',
            resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 70 } },
          },
        ],
      },
    }),
  };
}

function controllerMetadata(
  workload: Workload,
  kind: 'ReplicaSet' | 'Job',
  revision: number,
): ApiObject['metadata'] {
  const { world, namespace, revisions } = workload;
  const identity = {
    name: workload.controllerName(revision),
    namespace,
    labels: workload.podLabels(revision),
  };
  return {
    ...metadataOf(world, kind, identity, revisions.startOf(revision)),
    ownerReferences: ownedBy(world, workload.kind, namespace, workload.name),
  };
}

/** A Deployment keeps two: one for its even revisions, and one for the odd. */
export function replicaSets(topology: Topology): Collection<{ workload: Workload; parity: number }> {
  return {
    places: workloads(topology, 'Deployment').places.flatMap((workload) =>
      [0, 1].map((parity) => ({ workload, parity })),
    ),
    namespaceOf: ({ workload }) => workload.namespace,
    nextChange: ({ workload }, time) => workload.revisions.nextAfter(time),
    objectAt({ workload, parity }, time) {
      const newest = workload.revisions.turnAt(time);
      const revision = newest % 2 === parity ? newest : newest - 1;
      if (revision < 0) return null;
      return {
        metadata: controllerMetadata(workload, 'ReplicaSet', revision),
        ...replicated(workload, revision, revision === newest ? workload.replicas : 0),
      };
    },
  };
}

/** A CronJob keeps its latest. */
export function jobs(topology: Topology): Collection<Workload> {
  const endOfRun = ({ revisions, runsFor }: Workload, time: number) =>
    revisions.startOf(revisions.turnAt(time)) + runsFor;
  return {
    ...workloads(topology, 'CronJob'),
    nextChange(workload, time) {
      const end = endOfRun(workload, time);
      return Math.min(end > time ? end : Infinity, workload.revisions.nextAfter(time));
    },
    objectAt(workload, time) {
      const revision = workload.revisions.turnAt(time);
      const metadata = controllerMetadata(workload, 'Job', revision);
      const end = endOfRun(workload, time);
      const completed = {
        succeeded: 1,
        completionTime: timestamp(end),
        conditions: [{ type: 'Complete', status: 'True' }],
      };
      return {
        metadata,
        spec: { completions: 1, parallelism: 1, template: templateOf(workload, revision) },
        status: { startTime: metadata.creationTimestamp, ...(time < end ? { active: 1 } : completed) },
      };
    },
  };
}
