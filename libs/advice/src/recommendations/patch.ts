import { stringify } from 'yaml';
import { bytesQuantity, coresQuantity, type ContainerResources } from '#kubernetes';
import type { Advice } from './advise.js';
import type { Evidence } from './evidence.js';

/** A limit that the template lacks is a LimitRange's. It would come back, and pods that request more would be refused. */
function cpuLimit(cores: number, listed: ContainerResources, current: ContainerResources) {
  if (listed.limits.cpuCores !== null) return { cpu: null };
  return cores > (current.limits.cpuCores ?? Infinity) && { cpu: coresQuantity(cores) };
}

/** A strategic merge patch, in which null removes a key. Null if there is no advice, or no template to apply it to. */
export function patchFor(
  { workload, container, listed, current }: Evidence,
  { cpuCores, memoryBytes }: Advice,
): string | null {
  if (listed === null || (cpuCores === null && memoryBytes === null)) return null;
  const memory = memoryBytes !== null && { memory: bytesQuantity(memoryBytes) };
  const requests = { ...(cpuCores !== null && { cpu: coresQuantity(cpuCores) }), ...memory };
  const limits = { ...(cpuCores !== null && cpuLimit(cpuCores, listed, current)), ...memory };
  const resources = { requests, ...(Object.keys(limits).length > 0 && { limits }) };
  const list = listed.init ? 'initContainers' : 'containers';
  const spec = { template: { spec: { [list]: [{ name: container, resources }] } } };
  // kubectl reads YAML 1.1, in which a container named `on` or `no` must be quoted.
  return stringify(
    { spec: workload.workloadKind === 'CronJob' ? { jobTemplate: { spec } } : spec },
    { version: '1.1' },
  );
}
