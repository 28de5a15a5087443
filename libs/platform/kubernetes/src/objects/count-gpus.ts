// A resource's name rarely says how much of a GPU one device is. The rest is in the labels of the node.
import { sumBy } from 'es-toolkit';
import type { GpuDevices } from './gpu-devices.js';

/** What is needed of the node that has the devices. */
export interface GpuNode {
  labels: Readonly<Record<string, string>>;
  gpuCapacity?: GpuDevices | null;
}

const SHARED = '.shared';
/** In a MIG profile such as 3g.20gb or 1c.3g.20gb, the first number is its compute slices. */
const MIG_PROFILE = /(?:^|\/mig-|-MIG-)(\d+)[cg]\./;
/** Other models have 7 compute slices. */
const MIG_SLICES: [model: RegExp, slices: number][] = [
  [/\bA30\b|RTX-PRO-6000/i, 4],
  [/RTX-PRO-(?:4500|5000)/i, 2],
];
const AMD_PARTITIONS: Record<string, number> = { spx: 1, dpx: 2, tpx: 3, qpx: 4, cpx: 8 };

const toCount = (label: string | undefined): number => (/^\d{1,6}$/.test(label ?? '') ? Number(label) : 0);

/** How many devices share each GPU, if the node advertises a multiple of the GPUs that it has. */
const multipleOf = (capacity: number, gpus: number): number =>
  gpus > 0 && capacity > gpus && capacity % gpus === 0 ? capacity / gpus : 1;

/** Under the mixed strategy, the resource's name has the profile. Under the single one and on GKE, a label has it. */
function migFraction(name: string, { labels }: GpuNode): number {
  const product = labels['nvidia.com/gpu.product'] ?? '';
  const profile = [name, product, labels['cloud.google.com/gke-gpu-partition-size'] ?? '']
    .map((text) => MIG_PROFILE.exec(text))
    .find(Boolean);
  if (!profile) return 1;
  const model = `${product} ${labels['cloud.google.com/gke-accelerator'] ?? ''}`;
  const [, slices = 7] = MIG_SLICES.find(([pattern]) => pattern.test(model)) ?? [];
  return Math.min(1, Number(profile[1]) / slices);
}

/** How many devices share one GPU or MIG instance, by time-slicing or MPS. */
function nvidiaReplicas(name: string, { labels, gpuCapacity }: GpuNode): number {
  const original = name.endsWith(SHARED) ? name.slice(0, -SHARED.length) : name;
  if (name === original && gpuCapacity?.[name + SHARED]) return 1;
  const capacity = gpuCapacity?.[name] ?? 0;
  const labeled = Math.max(
    toCount(labels[`${original}.replicas`]),
    toCount(labels['cloud.google.com/gke-max-shared-clients-per-gpu']),
  );
  // The labels come from another program than the capacity, and can describe another configuration.
  if (labeled > 1 && capacity % labeled === 0) return labeled;
  return multipleOf(capacity, toCount(labels[`${original}.count`]));
}

/** Under the mixed naming strategy, the resource's name has the partition mode. Otherwise a label has it. */
function amdPartitions(name: string, { labels }: GpuNode): number {
  const labeled =
    labels['amd.com/gpu.compute-memory-partition'] ?? labels['amd.com/compute-memory-partition'] ?? '';
  const mode = /\b([a-z]px)_/.exec(`${name} ${labeled}`)?.[1] ?? '';
  // CPX makes a partition of each compute die, and the MI300A has fewer.
  if (mode === 'cpx' && labels['amd.com/gpu.product-name']?.includes('MI300A')) return 6;
  return AMD_PARTITIONS[mode] ?? 1;
}

/** The plugin's `shared-dev-num` is not in any label, but the number of cards is. */
function intelReplicas({ labels, gpuCapacity }: GpuNode): number {
  const cards = sumBy(Object.entries(labels), ([key, value]) =>
    /^gpu\.intel\.com\/device-id\..*\.count$/.test(key) ? toCount(value) : 0,
  );
  const capacity = (gpuCapacity?.['gpu.intel.com/i915'] ?? 0) + (gpuCapacity?.['gpu.intel.com/xe'] ?? 0);
  return multipleOf(capacity, cards || toCount(labels['gpu.intel.com/device.count']));
}

function gpusPerDevice(name: string, node: GpuNode): number {
  if (name.startsWith('nvidia.com/')) return migFraction(name, node) / nvidiaReplicas(name, node);
  return 1 / (name.startsWith('amd.com/') ? amdPartitions(name, node) : intelReplicas(node));
}

/** Converts devices on a node to physical GPUs. A device that the labels say nothing about counts as one. */
export const countGpus = (devices: GpuDevices, node: GpuNode): number =>
  sumBy(Object.entries(devices), ([name, count]) => count * gpusPerDevice(name, node));
