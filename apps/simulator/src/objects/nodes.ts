import { GPU_TAINT } from '../model/gpu-pools.js';
import type { Node } from '../model/node.js';
import { POOL_LABELS } from '../model/providers.js';
import type { Topology } from '../model/topology.js';
import { SECOND, timestamp } from '../model/units.js';
import type { ApiObject, Collection } from './collection.js';
import { VIRTUAL_NODE_LABEL, VIRTUAL_NODE_TAINT } from './pod-spec.js';

export const KUBERNETES_VERSION = { major: '1', minor: '34', gitVersion: 'v1.34.1-simulated' };

const VIRTUAL_RESOURCES = { cpu: '10k', memory: '4Ti', pods: '5k' };

export const ZONE_LABEL = 'topology.kubernetes.io/zone';
export const zoneOf = (nodeIndex: number): string => `zone-${'abc'.charAt(nodeIndex % 3)}`;

function nodeLabels(
  { pool, index, machine, gpus, world: { provider } }: Node,
  name: string,
): Record<string, string> {
  const common = {
    'kubernetes.io/arch': 'amd64',
    'kubernetes.io/hostname': name,
    'kubernetes.io/os': 'linux',
  };
  if (pool === 'virtual') return { ...common, ...VIRTUAL_NODE_LABEL };
  return {
    ...common,
    'node.kubernetes.io/instance-type': gpus?.instanceType ?? `standard-${machine.cores}`,
    [ZONE_LABEL]: zoneOf(index),
    ...(provider ? POOL_LABELS[provider](pool ?? 'general', pool === 'spot') : pool && { agentpool: pool }),
    ...gpus?.labels,
  };
}

function nodeSpec(node: Node, time: number): object {
  const effect = 'NoSchedule';
  if (node.pool === 'virtual') return { taints: [{ key: VIRTUAL_NODE_TAINT, value: 'simulated', effect }] };
  if (node.gpus) return { taints: [GPU_TAINT] };
  const { drainedAt } = node.instanceAt(time);
  if (time < drainedAt) return {};
  return { taints: [{ key: 'ToBeDeletedByClusterAutoscaler', value: String(drainedAt / SECOND), effect }] };
}

function nodeResources({ pool, machine, diskBytes, replicas, gpus }: Node): object {
  if (pool === 'virtual') return { capacity: VIRTUAL_RESOURCES, allocatable: VIRTUAL_RESOURCES };
  const pods = String(Math.max(110, replicas.length));
  return {
    capacity: {
      cpu: String(machine.cores),
      memory: `${machine.memoryBytes / 1024}Ki`,
      'ephemeral-storage': `${diskBytes / 1024}Ki`,
      pods,
      ...gpus?.devices,
    },
    allocatable: {
      cpu: `${machine.allocatableMillicores}m`,
      memory: `${machine.allocatableBytes / 1024}Ki`,
      'ephemeral-storage': String(Math.floor(diskBytes * 0.9)),
      pods,
      ...gpus?.devices,
    },
  };
}

function conditionsOf(node: Node, time: number): object[] {
  const outage = node.lastOutage(time);
  const failing = node.isFailing(time);
  const lastTransitionTime = timestamp(
    (failing ? outage?.start : outage?.end) ?? node.instanceAt(time).createdAt,
  );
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

function nodeObject(node: Node, time: number): ApiObject {
  const { name, uid, createdAt } = node.instanceAt(time);
  return {
    metadata: { name, uid, creationTimestamp: timestamp(createdAt), labels: nodeLabels(node, name) },
    spec: nodeSpec(node, time),
    status: {
      ...nodeResources(node),
      conditions: conditionsOf(node, time),
      addresses: [
        { type: 'InternalIP', address: node.kubeletEndpoint?.host ?? node.address },
        { type: 'Hostname', address: name },
      ],
      ...(node.kubeletEndpoint && {
        daemonEndpoints: { kubeletEndpoint: { Port: node.kubeletEndpoint.port } },
      }),
      nodeInfo: {
        architecture: 'amd64',
        operatingSystem: 'linux',
        osImage: 'Simulated Linux',
        kernelVersion: '6.12.0',
        containerRuntimeVersion: 'containerd://2.1.4',
        kubeletVersion: KUBERNETES_VERSION.gitVersion,
      },
    },
  };
}

export function nodes({ nodes }: Topology): Collection<Node> {
  return {
    origins: nodes,
    nextChange: (node, time) => node.nextChange(time),
    objectAt: (node, time) => (node.existsAt(time) ? nodeObject(node, time) : null),
  };
}
