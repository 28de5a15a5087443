import { stringify } from 'yaml';
import { bytesQuantity, coresQuantity } from '#kubernetes';
import type { Advice } from './advise.js';
import type { Evidence } from './evidence.js';

/** A strategic merge patch, in which null removes a key. Null if there is no advice, or no template to apply it to. */
export function patchFor(
  { workload, container, list, current }: Evidence,
  { cpuCores, memoryBytes }: Advice,
): string | null {
  if (list === null || (cpuCores === null && memoryBytes === null)) return null;
  const memory = memoryBytes !== null && { memory: bytesQuantity(memoryBytes) };
  const requests = { ...(cpuCores !== null && { cpu: coresQuantity(cpuCores) }), ...memory };
  const limits = { ...(cpuCores !== null && current.limits.cpuCores !== null && { cpu: null }), ...memory };
  const resources = { requests, ...(Object.keys(limits).length > 0 && { limits }) };
  const spec = { template: { spec: { [list]: [{ name: container, resources }] } } };
  // kubectl reads YAML 1.1, in which a container named `on` or `no` must be quoted.
  return stringify(
    { spec: workload.workloadKind === 'CronJob' ? { jobTemplate: { spec } } : spec },
    { version: '1.1' },
  );
}
