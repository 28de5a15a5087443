// Each metric is declared once, in its resource's file. Parsing, rates, totals, storage, the GraphQL schema, exports,
// alert messages and the reference page all follow from that declaration. Reported fields have the kubelet's names.
import type { Resource, ResourceName } from '../fields.js';
import { cpu } from './cpu.js';
import { gpu } from './gpu.js';
import { memory } from './memory.js';
import { network } from './network.js';
import { status } from './status.js';
import { storage } from './storage.js';

export { cpu, gpu, memory, network, status, storage };

/** The resources that each node's sample has. Status is collected for a whole cluster instead. */
export const nodeResources: readonly Resource[] = [cpu, memory, network, storage, gpu];

export const resources: readonly Resource[] = [...nodeResources, status];

export function perResource<Value>(make: (resource: Resource) => Value): Record<ResourceName, Value> {
  return {
    cpu: make(cpu),
    memory: make(memory),
    network: make(network),
    storage: make(storage),
    gpu: make(gpu),
    status: make(status),
  };
}
