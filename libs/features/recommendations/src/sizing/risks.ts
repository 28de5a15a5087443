import type { KillCause } from '#features/incidents';
import type { ContainerEvidence } from '../evidence/evidence.js';
import { OOM_KILL_FACTOR, type SizingOptions } from './needs.js';
import { isThrottled } from './throttling.js';

export enum Risk {
  CPU_ABOVE_REQUEST = 'CPU_ABOVE_REQUEST',
  MEMORY_ABOVE_REQUEST = 'MEMORY_ABOVE_REQUEST',
  MEMORY_NEAR_LIMIT = 'MEMORY_NEAR_LIMIT',
  OOM_KILLED = 'OOM_KILLED',
  POSSIBLY_OOM_KILLED = 'POSSIBLY_OOM_KILLED',
  CPU_THROTTLED = 'CPU_THROTTLED',
}

/** Returns a container's risks, judged by measured usage and not by the minimum sizes. An unset request counts as 0. */
export function risksOf(
  evidence: ContainerEvidence,
  recommended: { cpu?: unknown; memory?: unknown },
  policy: SizingOptions,
): Risk[] {
  const { cpuCores, peakBytes, kills } = evidence;
  const { requests, limits } = evidence.current;
  const peak = Math.max(peakBytes ?? 0, ...kills.map(({ usedBytes }) => usedBytes ?? 0));
  const limit = limits.memoryBytes ?? Infinity;
  // A kill is no longer a risk once the limit has been raised enough.
  const wasKilled = (by: KillCause): boolean =>
    kills.some(
      ({ cause, limitBytes }) =>
        cause === by && (limitBytes === null || limit < limitBytes * OOM_KILL_FACTOR),
    );
  const holds: Record<Risk, boolean> = {
    CPU_ABOVE_REQUEST: recommended.cpu !== undefined && (cpuCores ?? 0) > (requests.cpuCores ?? 0),
    MEMORY_ABOVE_REQUEST: recommended.memory !== undefined && peak > (requests.memoryBytes ?? 0),
    MEMORY_NEAR_LIMIT: peak * policy.memoryMargin > limit,
    OOM_KILLED: wasKilled('OOM'),
    POSSIBLY_OOM_KILLED: wasKilled('SIGKILL') && !wasKilled('OOM'),
    CPU_THROTTLED: isThrottled(evidence),
  };
  return Object.values(Risk).filter((risk) => holds[risk]);
}
