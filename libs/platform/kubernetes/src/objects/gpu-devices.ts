// A device is one unit of an extended resource such as nvidia.com/gpu. It can be a whole GPU, or only a part of one.
import type { V1Container, V1Pod } from '@kubernetes/client-node';
import { isRecord, parseQuantity } from '#platform/common';
import { containerSpecs, peakAmount } from './pod-resources.js';

/** Numbers of devices, by the name of their extended resource. */
export type GpuDevices = Readonly<Record<string, number>>;

/** The devices that a pod requests. */
export interface PodGpuDevices {
  /** What the scheduler reserves. */
  pod: GpuDevices;
  /** Only the containers that request any, by name. */
  containers: ReadonlyMap<string, GpuDevices>;
}

/** The same vendors have resources for memory, cores and monitoring, which are not devices. */
const GPU_RESOURCE =
  /^(?:nvidia\.com\/(?:gpu(?:\.shared)?$|mig-\d)|amd\.com\/(?:gpu|[sdtqc]px_nps\d+)$|gpu\.intel\.com\/(?:i915|xe)$)/;
/** Nothing real has more, and sums of far larger numbers could not be stored exactly. */
const MAX_DEVICES = 1e6;

/** Reads a list such as a node's `capacity` or a container's `limits`. Null if it names no GPU. */
export function toGpuDevices(resourceList: unknown): GpuDevices | null {
  const devices = Object.entries(isRecord(resourceList) ? resourceList : {}).flatMap(([name, quantity]) => {
    const count = GPU_RESOURCE.test(name) ? parseQuantity(quantity) : null;
    return count !== null && count >= 0 && count <= MAX_DEVICES ? [[name, count] as const] : [];
  });
  return devices.length > 0 ? Object.fromEntries(devices) : null;
}

/** Null if every term is. */
export function sumGpuDevices(terms: Iterable<GpuDevices | undefined>): GpuDevices | null {
  let sum: Record<string, number> | null = null;
  for (const devices of terms) {
    if (!devices) continue;
    sum ??= {};
    for (const [name, count] of Object.entries(devices)) sum[name] = (sum[name] ?? 0) + count;
  }
  return sum;
}

/** A limit without a request is also the request. Helm charts often ask for 0 devices, which is the same as none. */
function requestedBy({ resources }: V1Container): GpuDevices {
  const devices = { ...toGpuDevices(resources?.limits), ...toGpuDevices(resources?.requests) };
  return Object.fromEntries(Object.entries(devices).filter(([, count]) => count > 0));
}

/** Null if the pod requests none. Devices cannot be resized or set for a whole pod, so only containers' specs count. */
export function podGpuDevices(pod: V1Pod): PodGpuDevices | null {
  const containers = containerSpecs(pod)
    .map(({ spec, role }) => ({ name: spec.name, role, devices: requestedBy(spec) }))
    .filter(({ devices }) => Object.keys(devices).length > 0);
  if (containers.length === 0) return null;
  const names = containers.flatMap(({ devices }) => Object.keys(devices));
  const peakOf = (name: string): number =>
    peakAmount(containers, ({ devices }) => devices[name] ?? null) ?? 0;
  return {
    pod: Object.fromEntries(names.map((name) => [name, peakOf(name)])),
    containers: new Map(containers.map(({ name, devices }) => [name, devices])),
  };
}
