import type { Node } from '../model/node.js';
import type { Topology } from '../model/topology.js';
import { timestamp } from '../model/units.js';
import type { Collection } from './collection.js';

export const KUBERNETES_VERSION = { major: '1', minor: '34', gitVersion: 'v1.34.1-simulated' };

export function nodeLabels({ name, index, machine }: Node): Record<string, string> {
  return {
    'kubernetes.io/arch': 'amd64',
    'kubernetes.io/hostname': name,
    'kubernetes.io/os': 'linux',
    'node.kubernetes.io/instance-type': `standard-${machine.cores}`,
    'topology.kubernetes.io/zone': `zone-${'abc'.charAt(index % 3)}`,
  };
}

export function nodeResources({ machine, diskBytes, replicas }: Node) {
  const pods = String(Math.max(110, replicas.length));
  return {
    capacity: {
      cpu: String(machine.cores),
      memory: `${machine.memoryBytes / 1024}Ki`,
      'ephemeral-storage': `${diskBytes / 1024}Ki`,
      pods,
    },
    allocatable: {
      cpu: `${machine.allocatableMillicores}m`,
      memory: `${machine.allocatableBytes / 1024}Ki`,
      'ephemeral-storage': String(Math.floor(diskBytes * 0.9)),
      pods,
    },
  };
}

function conditionsOf(node: Node, time: number): object[] {
  const outage = node.lastOutage(time);
  const failing = node.isFailing(time);
  const lastTransitionTime = timestamp((failing ? outage?.start : outage?.end) ?? node.world.foundedAt);
  const silence = {
    status: 'Unknown',
    reason: 'NodeStatusUnknown',
    message: 'Kubelet stopped posting node status.',
  };
  return [
    { type: 'MemoryPressure', status: 'False', reason: 'KubeletHasSufficientMemory' },
    { type: 'DiskPressure', status: 'False', reason: 'KubeletHasNoDiskPressure' },
    { type: 'PIDPressure', status: 'False', reason: 'KubeletHasSufficientPID' },
    { type: 'Ready', status: 'True', reason: 'KubeletReady' },
  ].map((condition) => ({ ...condition, ...(failing && silence), lastTransitionTime }));
}

export function nodes({ nodes, world }: Topology): Collection<Node> {
  return {
    places: nodes,
    nextChange: (node, time) => node.nextChange(time),
    objectAt: (node, time) => ({
      metadata: {
        name: node.name,
        uid: node.uid,
        creationTimestamp: timestamp(world.foundedAt),
        labels: nodeLabels(node),
      },
      spec: {},
      status: {
        ...nodeResources(node),
        conditions: conditionsOf(node, time),
        addresses: [
          { type: 'InternalIP', address: node.address },
          { type: 'Hostname', address: node.name },
        ],
        nodeInfo: {
          architecture: 'amd64',
          operatingSystem: 'linux',
          osImage: 'Simulated Linux',
          kernelVersion: '6.12.0',
          containerRuntimeVersion: 'containerd://2.1.4',
          kubeletVersion: KUBERNETES_VERSION.gitVersion,
        },
      },
    }),
  };
}
