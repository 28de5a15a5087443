// Only what has GPUs gets rows of them, so that a cluster without any stores nothing.
import { countGpus, type GpuDevices } from '#platform/kubernetes';
import type { NodeFacts } from './facts.js';
import { fieldValue } from './fields.js';
import { Level } from './level.js';
import { gpu } from './resources/index.js';
import { derivedRow, type ComponentInfo, type Row, type Sample } from './sample.js';

const { requestGpus, allocatableGpus } = gpu.indexes('requestGpus', 'allocatableGpus');

function gpuRow(component: ComponentInfo, requested: number, allocatable = NaN): Row<ComponentInfo> {
  const values = gpu.unknown();
  values[requestGpus] = requested;
  values[allocatableGpus] = allocatable;
  return derivedRow(component, values);
}

/** Returns the row of a pod or container. */
export const gpuRequestRow = (component: ComponentInfo, devices: GpuDevices, node: NodeFacts) =>
  gpuRow(component, countGpus(devices, node));

/** Whether the node advertises GPUs, or has a pod that requests any. What a virtual node advertises is not real. */
export const hasGpus = ({ virtual, gpuAllocatable, gpuRequests }: NodeFacts): boolean =>
  Boolean(gpuRequests ?? (!virtual && gpuAllocatable));

export const nodeGpuRow = (component: ComponentInfo, node: NodeFacts): Row =>
  gpuRow(
    component,
    node.requests ? countGpus(node.gpuRequests ?? {}, node) : NaN,
    node.virtual ? NaN : countGpus(node.gpuAllocatable ?? {}, node),
  );

/**
 * Gives the cluster, and each namespace and workload, 0 GPUs where a round's totals have none. Without that, an average
 * would skip the time in which GPUs were released or their nodes removed, and the latest value would stay as it was.
 */
export function addZeroGpus({ components, rows }: Sample): void {
  const ofCluster = rows.gpu.find(({ component }) => component.level === Level.CLUSTER)?.values;
  // GPU nodes without a request mean that the pods could not be listed.
  if (ofCluster && Number.isNaN(fieldValue(ofCluster, requestGpus))) return;
  const withGpus = new Set(rows.gpu.map(({ component }) => component));
  for (const component of components) {
    if (withGpus.has(component)) continue;
    if (component.level === Level.CLUSTER) rows.gpu.push(gpuRow(component, 0, 0));
    else if (component.level === Level.NAMESPACE || component.level === Level.WORKLOAD)
      rows.gpu.push(gpuRow(component, 0));
  }
}
