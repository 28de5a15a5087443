// The arithmetic of right-sizing. The defaults match those of Robusta's KRR, with its rule for OOM kills turned on.
import type { KillCause } from '#features/incidents';
import type { Settings } from '#platform/config';
import type { ContainerEvidence } from '../evidence/evidence.js';
import type { IdealValues } from './fit.js';
import { isThrottled, throttlingNeed } from './throttling.js';
import { CORE, CPU, MEMORY, formatRounded, roundUp, type RequestAndLimit } from './units.js';

export const OOM_KILL_FACTOR = 1.25;
/** A CPU limit stays this factor above the peak usage, because a sample is a mean over its interval. */
const CPU_LIMIT_MARGIN = 1.15;
/** A JVM needs this multiple of its heap size. */
const HEAP_FACTOR = 1.25;

const HPA_SENTENCE = 'Its CPU request is kept, since a HorizontalPodAutoscaler scales on its utilization.';

export type SizingOptions = Pick<
  Settings,
  'cpuPercentile' | 'memoryMargin' | 'minCpuCores' | 'minMemoryBytes'
>;

/** A container's ideal request and limit for one resource, with sentences that explain them. */
export interface Need extends IdealValues {
  sentences: string[];
}

export interface SizingContext {
  /** What the container would have in a new pod. */
  base: RequestAndLimit;
  guaranteed: boolean;
  /** Whether there is enough history to lower a limit. */
  mayLower: boolean;
}

const KILLS: Record<KillCause, string> = {
  OOM: 'it was killed for lack of memory',
  SIGKILL: 'it exited with code 137, as it would after an OOM kill',
  EVICTION: 'it was evicted when its node was low on memory',
};

interface CpuContext extends SizingContext {
  /** Null if the CPU limit may be removed. */
  whyLimitIsKept: string | null;
  /** The request, if it must stay as it is because an HPA scales on utilization. */
  fixedRequest: number | null;
}

function cpuRequest(
  cpuCores: number,
  { cpuPercentile, minCpuCores }: SizingOptions,
  minRequest: number,
): { request: number; sentences: string[] } {
  const floor =
    cpuCores < minCpuCores ? `, raised to the floor of ${formatRounded(CPU, minCpuCores * CORE)}` : '';
  const sentences = [
    `The busiest pod used at most ${formatRounded(CPU, cpuCores * CORE)} of CPU for ${cpuPercentile}% of the time${floor}.`,
  ];
  const request = roundUp(Math.max(cpuCores, minCpuCores) * CORE, CPU.step);
  if (request < minRequest) sentences.push('Its CPU is not cut, since throttled usage understates demand.');
  return { request: Math.max(request, minRequest), sentences };
}

/** Computes the ideal CPU request and limit. */
export function cpuNeed(
  evidence: ContainerEvidence,
  cpuCores: number,
  options: SizingOptions,
  { base, guaranteed, mayLower, whyLimitIsKept, fixedRequest }: CpuContext,
): Need {
  const { peakCores } = evidence;
  const { minRequest, minLimit, isSaturated, limitSentence } = throttlingNeed(evidence, base);
  const { request, sentences } =
    fixedRequest === null
      ? cpuRequest(cpuCores, options, minRequest)
      : { request: fixedRequest, sentences: [HPA_SENTENCE] };
  const whyKept = isSaturated ? 'it uses all the CPU that it is given' : whyLimitIsKept;
  if (base.limit === null || (!guaranteed && whyKept === null)) {
    if (isThrottled(evidence)) sentences.push('Removing its CPU limit ends the throttling.');
    return { request, limit: null, step: CPU.step, sentences };
  }
  if (!guaranteed) sentences.push(`It keeps a CPU limit, since ${whyKept}.`);
  if (limitSentence) sentences.push(limitSentence);
  if (!guaranteed)
    return { request, limit: Math.max(request, base.limit, minLimit), step: CPU.step, sentences };

  // The static CPU manager gives exclusive cores only to a container that requests whole cores.
  const step = base.limit % CORE === 0 ? CORE : CPU.step;
  // Startup can need far more CPU than any sample shows, so the limit is cut gradually. After each cut, the history
  // includes the startup of the new pods.
  const lowest =
    mayLower && peakCores !== null
      ? Math.max(peakCores * CORE * CPU_LIMIT_MARGIN, Math.min(base.limit / 2, CORE))
      : base.limit;
  const limit = roundUp(Math.max(request, minLimit, Math.min(lowest, base.limit)), step);
  const purpose =
    minLimit >= Math.min(lowest, base.limit) ? 'the demand that was throttled' : 'its peak and for startup';
  if (mayLower && limit > request)
    sentences.push(`Its CPU limit leaves room for ${purpose}${step === CORE ? ', in whole cores' : ''}.`);
  return { request: limit, limit, step, sentences };
}

/** Computes the ideal memory request and limit from the peak, any OOM kills and evictions, and the JVM heap size. */
export function memoryNeed(
  { kills, inTemplate }: ContainerEvidence,
  peakBytes: number,
  { memoryMargin, minMemoryBytes }: SizingOptions,
  { base, guaranteed, mayLower }: SizingContext,
): Need {
  const text = (bytes: number): string => formatRounded(MEMORY, bytes);
  const peak = `Memory peaked at ${text(peakBytes)}`;
  const candidates: [number, string][] = [
    [peakBytes * memoryMargin, `${peak}, which is multiplied by ${memoryMargin}.`],
    [minMemoryBytes, `${peak}, and is raised to the floor of ${text(minMemoryBytes)}.`],
  ];
  for (const { cause, limitBytes, usedBytes } of kills) {
    if (usedBytes !== null)
      candidates.push([
        usedBytes * memoryMargin,
        `It was using ${text(usedBytes)} when it was evicted, which is multiplied by ${memoryMargin}.`,
      ]);
    if (limitBytes === null) continue;
    candidates.push(
      cause === 'OOM'
        ? [
            limitBytes * OOM_KILL_FACTOR,
            `It was killed for lack of memory at a limit of ${text(limitBytes)}, which is multiplied by ${OOM_KILL_FACTOR}.`,
          ]
        : [limitBytes, `${peak}, but it may have reached its limit of ${text(limitBytes)} between samples.`],
    );
  }
  const [bytes, sentence] = candidates.reduce((most, candidate) =>
    candidate[0] > most[0] ? candidate : most,
  );
  const { step } = MEMORY;
  const sentences = [sentence];
  let request = roundUp(bytes, step);

  const [kill] = kills;
  if (kill) {
    if (request <= (base.limit ?? Infinity))
      sentences.push(`Its memory is not cut, since ${KILLS[kill.cause]}.`);
    request = Math.max(request, base.request ?? 0);
  }
  const heapBytes = inTemplate?.maxHeapBytes ?? 0;
  const lowest = mayLower && !kill ? roundUp(heapBytes * HEAP_FACTOR, step) : Infinity;
  const limit = Math.max(request, Math.min(lowest, base.limit ?? Infinity));
  if (lowest < Infinity && limit > request)
    sentences.push(`Its memory limit leaves room for a JVM heap of ${text(heapBytes)}.`);
  return { request: guaranteed ? limit : request, limit: limit === Infinity ? null : limit, step, sentences };
}
