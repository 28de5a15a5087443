// The GPU nodes that a cluster can have, and what runs on each.
import { deployment, ofKind, statefulSet, type Application } from './applications.js';

export const GPU_POOL_NAMES = ['gpu', 'mig', 'shared-gpu'] as const;
export type GpuPoolName = (typeof GPU_POOL_NAMES)[number];

export interface GpuPool {
  instanceType: string;
  /** The labels of NVIDIA's GPU feature discovery. */
  labels: Record<string, string>;
  /** What the device plugin advertises. */
  devices: Record<string, string>;
  /** Each node gets `replicas` of each. */
  applications: Application[];
}

export const GPU_TAINT = { key: 'nvidia.com/gpu', value: 'present', effect: 'NoSchedule' };
const GPU_NODE_LABEL = { 'nvidia.com/gpu.present': 'true' };

export const DEVICE_PLUGIN: Application = {
  ...ofKind('DaemonSet')('kube-system/nvidia-device-plugin', 'idle', 1, 25),
  gpu: { nodeSelector: GPU_NODE_LABEL, devices: {} },
};

function pool(
  instanceType: string,
  { product, count, replicas = 1 }: { product: string; count: number; replicas?: number },
  devices: Record<string, string>,
  users: [application: Application, resource: string, devices: number][],
): GpuPool {
  const nodeSelector = { 'node.kubernetes.io/instance-type': instanceType };
  return {
    instanceType,
    labels: {
      ...GPU_NODE_LABEL,
      'nvidia.com/gpu.product': product,
      'nvidia.com/gpu.count': String(count),
      'nvidia.com/gpu.replicas': String(replicas),
    },
    devices,
    applications: users.map(([application, resource, amount]) => ({
      ...application,
      gpu: { nodeSelector, devices: { [resource]: String(amount) } },
    })),
  };
}

export const GPU_POOLS: Record<GpuPoolName, GpuPool> = {
  gpu: pool('a100-4', { product: 'NVIDIA-A100-SXM4-40GB', count: 4 }, { 'nvidia.com/gpu': '4' }, [
    [statefulSet('research/trainer', 'quiet', 1, 2400), 'nvidia.com/gpu', 2],
    [ofKind('CronJob')('research/fine-tune', 'busy', 1, 900), 'nvidia.com/gpu', 1],
  ]),
  mig: pool(
    'a100-1',
    { product: 'NVIDIA-A100-SXM4-40GB', count: 1 },
    { 'nvidia.com/gpu': '0', 'nvidia.com/mig-1g.5gb': '4', 'nvidia.com/mig-3g.20gb': '1' },
    [
      [deployment('search/embedder', 'quiet', 2, 700), 'nvidia.com/mig-1g.5gb', 1],
      [deployment('payments/fraud-model', 'busy', 1, 1100), 'nvidia.com/mig-3g.20gb', 1],
    ],
  ),
  'shared-gpu': pool(
    't4-1',
    { product: 'Tesla-T4-SHARED', count: 1, replicas: 4 },
    { 'nvidia.com/gpu': '4' },
    [[deployment('analytics/gpu-notebooks', 'idle', 3, 500), 'nvidia.com/gpu', 1]],
  ),
};
