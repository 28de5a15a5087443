// What a workload's controller asks for, and what scales it.

import {
  plainText,
  records,
  toResources,
  type ContainerResources,
  type KubernetesObject,
  type V1PodTemplateSpec,
  type V2HorizontalPodAutoscaler,
} from '#kubernetes';

const MAX_TEXT_LENGTH = 1000;

export interface ContainerTemplate extends ContainerResources {
  name: string;
  /** It is among the init containers, as a sidecar may be. */
  init: boolean;
  image: string | null;
  /** Which of cpu and memory the pod's own `resources` set, for all its containers together. Absent if neither. */
  pooled?: string[];
}

/** A resource of a workload whose utilisation, which is use over request, sets the number of replicas. */
export interface Autoscaled {
  namespace: string;
  workloadKind: string;
  workload: string;
  /** As Kubernetes names it: cpu or memory. */
  resource: string;
  /** Null for all of them. */
  container: string | null;
}

interface Templated {
  spec?: { template?: V1PodTemplateSpec; jobTemplate?: Templated };
}

const text = (value: string | undefined): string => plainText(value ?? '', MAX_TEXT_LENGTH);

/** Of a Deployment, StatefulSet, DaemonSet or CronJob. */
export function podTemplateOf(object: KubernetesObject): V1PodTemplateSpec | undefined {
  const { spec } = object as Templated;
  return (spec?.jobTemplate?.spec ?? spec)?.template;
}

export function containersOf({ spec }: V1PodTemplateSpec): ContainerTemplate[] {
  const ofPod = { ...spec?.resources?.requests, ...spec?.resources?.limits };
  const pooled = ['cpu', 'memory'].filter((resource) => resource in ofPod);
  return [spec?.initContainers, spec?.containers].flatMap((containers, list) =>
    records(containers).map(({ name, image, resources }) => ({
      name: text(name),
      init: list === 0,
      image: text(image) || null,
      requests: toResources(resources?.requests),
      limits: toResources(resources?.limits),
      ...(pooled.length > 0 && { pooled }),
    })),
  );
}

export function autoscaledBy(object: KubernetesObject): Autoscaled[] {
  const { metadata, spec } = object as V2HorizontalPodAutoscaler;
  return records(spec?.metrics).flatMap(({ resource, containerResource }) => {
    const metric = containerResource ?? resource;
    if (metric?.target.type !== 'Utilization') return [];
    return {
      namespace: text(metadata?.namespace),
      workloadKind: text(spec?.scaleTargetRef.kind),
      workload: text(spec?.scaleTargetRef.name),
      resource: text(metric.name),
      container: text(containerResource?.container) || null,
    };
  });
}
