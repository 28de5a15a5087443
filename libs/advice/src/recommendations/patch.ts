import { stringify } from 'yaml';
import { bytesQuantity, coresQuantity } from '#kubernetes';
import type { Advice } from './advise.js';
import type { Evidence } from './evidence.js';

/**
 * None, unless pods have one that their template lacks. That is a LimitRange's: it would come back, and pods that
 * request more would be refused.
 */
export function cpuLimitFor({ listed, current }: Evidence, { cpuCores }: Advice): number | null {
  const isImposed = listed?.limits.cpuCores === null;
  return isImposed && (cpuCores ?? 0) > (current.limits.cpuCores ?? Infinity) ? cpuCores : null;
}

/** A strategic merge patch, in which null removes a key. Null if there is no advice, or no template to apply it to. */
export function patchFor(evidence: Evidence, advice: Advice): string | null {
  const { workload, container, listed } = evidence;
  const { cpuCores, memoryBytes } = advice;
  if (listed === null || (cpuCores === null && memoryBytes === null)) return null;
  const memory = memoryBytes !== null && { memory: bytesQuantity(memoryBytes) };
  const requests = { ...(cpuCores !== null && { cpu: coresQuantity(cpuCores) }), ...memory };
  const cpuLimit = cpuLimitFor(evidence, advice);
  const changesLimit = cpuCores !== null && (cpuLimit ?? listed.limits.cpuCores) !== null;
  const limits = { ...(changesLimit && { cpu: cpuLimit && coresQuantity(cpuLimit) }), ...memory };
  const resources = { requests, ...(Object.keys(limits).length > 0 && { limits }) };
  const list = listed.init ? 'initContainers' : 'containers';
  const spec = { template: { spec: { [list]: [{ name: container, resources }] } } };
  // kubectl reads YAML 1.1, in which a container named `on` or `no` must be quoted.
  return stringify(
    { spec: workload.workloadKind === 'CronJob' ? { jobTemplate: { spec } } : spec },
    { version: '1.1' },
  );
}
