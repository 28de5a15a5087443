// Requests and allocatable amounts, in the scheduler's whole units: millicores for CPU, and otherwise bytes or pieces.
import type { V1Container } from '@kubernetes/client-node';
import { parseQuantity } from '#platform/common';
import { containerSpecs, peakAmount, podResources, type V1Pod } from '#platform/kubernetes';
import type { ContainerRequests } from '../placement.js';

/** The prefix of the resource that stands for a CSI driver's attached volumes. No real resource's name has a space. */
export const VOLUMES_OF = 'volumes of ';

/** Rounding first keeps 0.07 cores from becoming 71 millicores. */
const inUnits = (resource: string, amount: number): number =>
  Math.ceil(resource === 'cpu' ? Number((amount * 1000).toPrecision(12)) : amount);

export function allocatableAmounts(allocatable: Readonly<Record<string, string>>): Map<string, number> {
  return new Map(
    Object.entries(allocatable).map(([name, text]) => [name, inUnits(name, parseQuantity(text) ?? 0)]),
  );
}

/** Returns the pod's request for a resource, given each container's. */
function podAmount(
  pod: V1Pod,
  resource: string,
  amountOf: (container: V1Container) => number | null,
): number {
  const ofContainers = peakAmount(containerSpecs(pod), ({ spec }) => amountOf(spec)) ?? 0;
  // Kubernetes refuses pod-level requests that are below those of the containers, so they would have to be raised.
  const own = parseQuantity(pod.spec?.resources?.requests?.[resource]) ?? 0;
  return Math.max(own, ofContainers) + (parseQuantity(pod.spec?.overhead?.[resource]) ?? 0);
}

/** Returns what the scheduler reserves for a pod. Amounts of zero are left out, since they fit on any node. */
export function requestedAmounts(pod: V1Pod, replacements?: ContainerRequests): Map<string, number> {
  const { requests, containers } = podResources(pod);
  const replaceable = (resource: string, field: 'cpuCores' | 'memoryBytes') =>
    replacements
      ? podAmount(
          pod,
          resource,
          ({ name }) => replacements.get(name)?.[field] ?? containers.get(name)?.requests[field] ?? null,
        )
      : requests[field];
  const amounts = new Map([
    ['cpu', replaceable('cpu', 'cpuCores')],
    ['memory', replaceable('memory', 'memoryBytes')],
    ['ephemeral-storage', requests.ephemeralStorageBytes],
    ['pods', 1],
  ]);
  // The rest are extended resources and huge pages, which cannot be resized.
  const lists = [pod.spec, ...containerSpecs(pod).map(({ spec }) => spec)].map(
    (each) => each?.resources?.requests,
  );
  for (const name of [...lists, pod.spec?.overhead].flatMap((list) => Object.keys(list ?? {}))) {
    if (!amounts.has(name))
      amounts.set(
        name,
        podAmount(pod, name, ({ resources }) => parseQuantity(resources?.requests?.[name])),
      );
  }
  return new Map(
    [...amounts].flatMap(([name, amount]) => (amount && amount > 0 ? [[name, inUnits(name, amount)]] : [])),
  );
}
