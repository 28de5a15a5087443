import type { Container } from '../model/container.js';
import { MIB } from '../model/units.js';
import type { Workload } from '../model/workload.js';

export const PORT = 8080;

function amounts(millicores: number | undefined, bytes: number | undefined): Record<string, string> {
  return {
    ...(millicores !== undefined && { cpu: `${millicores}m` }),
    ...(bytes !== undefined && { memory: `${bytes / MIB}Mi` }),
  };
}

export function imageOf({ name, position }: Container, revision: number): string {
  return `registry.example/${name}:1.${position === 0 ? revision : 4}.0`;
}

export function podSpec({ containers, hostNetwork, kind, quirk }: Workload, revision: number) {
  return {
    containers: containers.map((container) => ({
      name: container.name,
      image: imageOf(container, revision),
      ports: [{ containerPort: PORT + container.position, protocol: 'TCP' }],
      resources: {
        requests: amounts(container.requestMillicores, container.requestBytes),
        limits: amounts(container.limitMillicores, container.limitBytes),
      },
    })),
    restartPolicy: kind === 'CronJob' ? 'Never' : 'Always',
    serviceAccountName: 'default',
    ...(hostNetwork && { hostNetwork }),
    ...(quirk === 'unschedulable' && { nodeSelector: { accelerator: 'gpu' } }),
  };
}
