import type { WorkloadKind } from '../model/applications.js';
import type { Topology } from '../model/topology.js';
import { timestamp } from '../model/units.js';
import type { Workload } from '../model/workload.js';
import { metadataOf, ownedBy, type ApiObject, type Collection } from './collection.js';
import { podSpec, restartAnnotation } from './pod-spec.js';

const templateOf = (workload: Workload, revision: number) => ({
  metadata: { labels: workload.templateLabels, ...restartAnnotation(workload, revision) },
  spec: podSpec(workload, revision),
});

function replicated(workload: Workload, revision: number, time: number) {
  const isNewest = revision === workload.revisions.indexAt(time);
  const [replicas, ready] = isNewest ? [workload.replicasAt(time), workload.readyReplicasAt(time)] : [0, 0];
  return {
    spec: {
      replicas,
      selector: { matchLabels: { app: workload.name } },
      template: templateOf(workload, revision),
    },
    status: { replicas, updatedReplicas: replicas, readyReplicas: ready, availableReplicas: ready },
  };
}

function specAndStatus(workload: Workload, time: number): object {
  const { kind, revisions } = workload;
  const [revision, count] = [revisions.indexAt(time), workload.replicasAt(time)];
  if (kind === 'CronJob') {
    const minute = workload.quirk === 'everyMinute' ? '*' : new Date(revisions.startOf(1)).getUTCMinutes();
    const schedule = `${minute} * * * *`;
    return {
      spec: { schedule, suspend: false, jobTemplate: { spec: { template: templateOf(workload, revision) } } },
      status: { lastScheduleTime: timestamp(revisions.startOf(revision)) },
    };
  }
  const { spec, status } = replicated(workload, revision, time);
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
    origins: topology.workloads.filter((workload) => workload.kind === kind),
    namespaceOf: ({ namespace }) => namespace,
    nextChange: (workload, time) => workload.nextChange(time),
    objectAt(workload, time) {
      const { world, name, namespace, operator } = workload;
      const metadata = metadataOf(world, kind, { name, namespace, labels: workload.labelsAt(time) });
      if (operator) metadata.ownerReferences = ownedBy(world, operator.kind, namespace, operator.name);
      return { metadata, ...specAndStatus(workload, time) };
    },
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
    labels: { ...workload.labels, ...workload.revisionLabel(revision) },
  };
  return {
    ...metadataOf(world, kind, identity, revisions.startOf(revision)),
    ownerReferences: ownedBy(world, workload.kind, namespace, workload.name),
  };
}

/** A Deployment or Rollout keeps two ReplicaSets: one for its even revisions, and one for the odd. */
export function replicaSets(topology: Topology): Collection<{ workload: Workload; parity: number }> {
  return {
    origins: topology.workloads
      .filter(({ kind }) => kind === 'Deployment' || kind === 'Rollout')
      .flatMap((workload) => [0, 1].map((parity) => ({ workload, parity }))),
    namespaceOf: ({ workload }) => workload.namespace,
    nextChange: ({ workload }, time) => workload.nextChange(time),
    objectAt({ workload, parity }, time) {
      const newest = workload.revisions.indexAt(time);
      const revision = newest % 2 === parity ? newest : newest - 1;
      if (revision < 0) return null;
      const metadata = controllerMetadata(workload, 'ReplicaSet', revision);
      if (workload.kind === 'Rollout') {
        metadata.annotations = {
          'rollout.argoproj.io/revision': String(revision + 1),
          'rollout.argoproj.io/desired-replicas': String(workload.replicasAt(time)),
        };
      }
      return { metadata, ...replicated(workload, revision, time) };
    },
  };
}

/** A CronJob keeps only its latest Job. */
export function jobs(topology: Topology): Collection<Workload> {
  const endOfRun = ({ revisions, runsFor }: Workload, time: number) =>
    revisions.startOf(revisions.indexAt(time)) + runsFor;
  return {
    ...workloads(topology, 'CronJob'),
    nextChange(workload, time) {
      const end = endOfRun(workload, time);
      return Math.min(end > time ? end : Infinity, workload.revisions.nextAfter(time));
    },
    objectAt(workload, time) {
      const revision = workload.revisions.indexAt(time);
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
