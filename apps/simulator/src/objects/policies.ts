// The objects that scale pods, or that constrain their requests and limits.
import { sumBy } from 'es-toolkit';
import type { Quirk } from '../model/applications.js';
import type { Topology } from '../model/topology.js';
import { timestamp } from '../model/units.js';
import type { Workload } from '../model/workload.js';
import { metadataOf, type Collection } from './collection.js';
import { amounts } from './pod-spec.js';

const withQuirk = ({ workloads }: Topology, quirk: Quirk) =>
  workloads.filter((workload) => workload.quirk === quirk);

const referenceTo = ({ kind, name }: Workload) => ({ apiVersion: 'apps/v1', kind, name });

/** One object for each of the workloads, with the workload's name. */
function policies(
  kind: string,
  origins: Workload[],
  bodyOf: (workload: Workload, time: number) => object,
): Collection<Workload> {
  return {
    origins,
    namespaceOf: ({ namespace }) => namespace,
    objectAt: (workload, time) => ({
      metadata: metadataOf(workload.world, kind, workload),
      ...bodyOf(workload, time),
    }),
  };
}

function hpaBody(workload: Workload, time: number): object {
  const replicas = workload.replicasAt(time);
  const scaledAt = workload.lastScaling(time);
  return {
    spec: {
      scaleTargetRef: referenceTo(workload),
      minReplicas: workload.replicas - workload.autoscaledCount,
      maxReplicas: workload.replicas,
      metrics: [
        {
          type: 'Resource',
          resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 70 } },
        },
      ],
    },
    status: {
      currentReplicas: replicas,
      desiredReplicas: replicas,
      ...(scaledAt > workload.world.foundedAt && { lastScaleTime: timestamp(scaledAt) }),
    },
  };
}

/** HPAs that scale on CPU. Every eighth Deployment of the shop has one too, with equal minimum and maximum replicas. */
export function hpas(topology: Topology): Collection<Workload> {
  const fixedSize = topology.shop
    .filter(({ kind }) => kind === 'Deployment')
    .filter((_, index) => index % 8 === 7);
  const scaling = topology.workloads.filter(
    ({ quirk, autoscaledCount }) => quirk === 'autoscaled' || autoscaledCount > 0,
  );
  return {
    ...policies('HorizontalPodAutoscaler', [...fixedSize, ...scaling], hpaBody),
    nextChange: (workload, time) => workload.nextChange(time),
  };
}

export function vpas(topology: Topology): Collection<Workload> {
  return policies('VerticalPodAutoscaler', withQuirk(topology, 'hasVpa'), (workload) => ({
    spec: { targetRef: referenceTo(workload), updatePolicy: { updateMode: 'Recreate' } },
    status: { conditions: [{ type: 'RecommendationProvided', status: 'True' }] },
  }));
}

/** A workload under a quota has its namespace to itself, and uses half of the quota. */
export function resourceQuotas(topology: Topology): Collection<Workload> {
  return policies('ResourceQuota', withQuirk(topology, 'underQuota'), ({ containers, replicas }) => {
    const limitsOf = (pods: number) => {
      const total = (limit: 'limitMillicores' | 'limitBytes') =>
        pods * sumBy(containers, (container) => container[limit] ?? 0);
      const { cpu, memory } = amounts(total('limitMillicores'), total('limitBytes'));
      return { 'limits.cpu': cpu, 'limits.memory': memory };
    };
    const hard = limitsOf(2 * replicas);
    return { spec: { hard }, status: { hard, used: limitsOf(replicas) } };
  });
}

export function limitRanges(topology: Topology): Collection<Workload> {
  return policies('LimitRange', withQuirk(topology, 'underQuota'), () => ({
    spec: {
      limits: [
        {
          type: 'Container',
          default: { cpu: '500m', memory: '512Mi' },
          defaultRequest: { cpu: '100m', memory: '128Mi' },
          max: { cpu: '4', memory: '4Gi' },
        },
      ],
    },
  }));
}
