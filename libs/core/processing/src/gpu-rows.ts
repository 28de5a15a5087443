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

/** Null if the node neither advertises GPUs nor has a pod that requests any. */
export function nodeGpuRow(component: ComponentInfo, node: NodeFacts): Row | null {
  const allocatable = node.virtual ? null : node.gpuAllocatable;
  if (!allocatable && !node.gpuRequests) return null;
  return gpuRow(
    component,
    node.requests ? countGpus(node.gpuRequests ?? {}, node) : NaN,
    allocatable ? countGpus(allocatable, node) : NaN,
  );
}

/**
 * Gives the cluster, and each namespace and workload, 0 GPUs where a round's totals have none. Without that, an average
 * would skip the time in which GPUs were released or scaled to zero, and the latest value would stay what it was.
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
