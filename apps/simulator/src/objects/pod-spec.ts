import type { Container } from '../model/container.js';
import { GPU_TAINT } from '../model/gpu-pools.js';
import { MIB, timestamp } from '../model/units.js';
import type { Workload } from '../model/workload.js';

export const PORT = 8080;
export const VIRTUAL_NODE_LABEL = { type: 'virtual-kubelet' };
export const VIRTUAL_NODE_TAINT = 'virtual-kubelet.io/provider';

export function amounts(millicores: number | undefined, bytes: number | undefined): Record<string, string> {
  return {
    ...(millicores !== undefined && { cpu: `${millicores}m` }),
    ...(bytes !== undefined && { memory: `${bytes / MIB}Mi` }),
  };
}

export function imageOf(workload: Workload, { name, position }: Container, revision: number): string {
  // In a messy cluster, every run has the same image, so that hourly Jobs do not crowd out the real rollouts.
  const release =
    workload.runsToCompletion && workload.world.messy ? 0 : workload.lastRollout('image', revision);
  return `registry.example/${name}:1.${position === 0 ? release : 4}.0`;
}

/** The annotation that `kubectl rollout restart` puts on a pod template, if it has been run. */
export function restartAnnotation(
  workload: Workload,
  revision: number,
): { annotations?: Record<string, string> } {
  const restart = workload.lastRollout('restart', revision);
  if (restart === 0) return {};
  return {
    annotations: { 'kubectl.kubernetes.io/restartedAt': timestamp(workload.revisions.startOf(restart)) },
  };
}

export function podSpec(workload: Workload, revision: number) {
  const { containers, hostNetwork, runsToCompletion, quirk, gpu } = workload;
  const poolSize = String(8 + (workload.lastRollout('env', revision) % 24));
  return {
    containers: containers.map((container) => ({
      name: container.name,
      image: imageOf(workload, container, revision),
      ...(container.position === 0 && { env: [{ name: 'POOL_SIZE', value: poolSize }] }),
      ports: [{ containerPort: PORT + container.position, protocol: 'TCP' }],
      resources: {
        requests: {
          ...amounts(container.requestMillicores, container.requestBytesIn(revision)),
          ...(container.position === 0 && gpu?.devices),
        },
        limits: {
          ...amounts(container.limitMillicores, container.limitBytes),
          ...(container.position === 0 && gpu?.devices),
        },
      },
    })),
    restartPolicy: runsToCompletion ? 'Never' : 'Always',
    serviceAccountName: 'default',
    ...(hostNetwork && { hostNetwork }),
    ...(quirk === 'unschedulable' && { nodeSelector: { accelerator: 'gpu' } }),
    ...(gpu && { nodeSelector: gpu.nodeSelector, tolerations: [{ key: GPU_TAINT.key, operator: 'Exists' }] }),
    ...(quirk === 'virtual' && {
      nodeSelector: VIRTUAL_NODE_LABEL,
      tolerations: [{ key: VIRTUAL_NODE_TAINT, operator: 'Exists' }],
    }),
  };
}
