// Only what has GPUs gets rows of them, so that a cluster without any stores nothing.
import { countGpus, type GpuDevices } from '#platform/kubernetes';
import type { GroupFacts, NodeFacts } from './facts.js';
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

export function nodeGpuRow(component: ComponentInfo, node: NodeFacts, facts: GroupFacts): Row {
  // A ResourceClaim may be for GPUs, which are not counted, so a node with one cannot be said to have none.
  const count = (devices?: GpuDevices | null): number =>
    countGpus(devices ?? {}, node) || (facts.hasResourceClaims?.(component) ? NaN : 0);
  return gpuRow(
    component,
    node.requests ? count(node.gpuRequests) : NaN,
    node.virtual ? NaN : count(node.gpuAllocatable),
  );
}

/**
 * Gives the cluster, and each namespace and workload, 0 GPUs where a round's totals have none. Without that, an average
 * would skip the time in which GPUs were released or their nodes removed, and the latest value would stay as it was.
 * Those with a ResourceClaim stay unknown.
 */
export function addZeroGpus({ components, rows }: Sample, facts: GroupFacts): void {
  const ofCluster = rows.gpu.find(({ component }) => component.level === Level.CLUSTER);
  if (ofCluster) {
    const requested = fieldValue(ofCluster.values, requestGpus);
    // GPU nodes without a request mean that the pods could not be listed.
    if (Number.isNaN(requested)) return;
    if (requested === 0 && facts.hasResourceClaims?.(ofCluster.component))
      ofCluster.values[requestGpus] = NaN;
  }
  const withGpus = new Set(rows.gpu.map(({ component }) => component));
  for (const component of components) {
    if (withGpus.has(component) || facts.hasResourceClaims?.(component)) continue;
    if (component.level === Level.CLUSTER) rows.gpu.push(gpuRow(component, 0, 0));
    else if (component.level === Level.NAMESPACE || component.level === Level.WORKLOAD)
      rows.gpu.push(gpuRow(component, 0));
  }
}
