// A throttled container would have used more CPU than it did, so its usage alone would size it too small.
import { clamp, round } from 'es-toolkit';
import type { ContainerEvidence, PodEvidence, Throttling } from '../evidence/evidence.js';
import { CORE, CPU, formatRounded, roundUp, type RequestAndLimit } from './units.js';

/** Throttling does not show how much more CPU was wanted, so a limit rises in steps between these factors. */
const MIN_FACTOR = 1.25;
const MAX_FACTOR = 2;
/** A container that is throttled in this fraction of its periods uses all the CPU that it is given. */
const SATURATED_FRACTION = 0.9;

/** What throttling requires of a container's CPU. The minimums are in millicores. */
export interface ThrottlingNeed {
  minRequest: number;
  minLimit: number;
  /** Whether the container could take a whole node if its limit were removed. */
  isSaturated: boolean;
  /** Explains `minLimit`, or is null if that asks for no change. */
  limitSentence: string | null;
}

const isSaturated = ({ fraction }: Throttling): boolean => fraction >= SATURATED_FRACTION;
const formatLimit = ({ limitCores }: Throttling): string => formatRounded(CPU, limitCores * CORE);

/** Whether the container was throttled at its current limit, and not only at a lower one. */
export const isThrottled = ({ throttling: [worst], current }: ContainerEvidence): boolean =>
  worst !== undefined && worst.limitCores >= (current.limits.cpuCores ?? Infinity);

/** Returns a sentence that says how much the container was throttled, or none if it was not. */
export function throttlingSentences({ batch }: PodEvidence, evidence: ContainerEvidence): string[] {
  const [worst] = evidence.throttling;
  if (!worst) return [];
  const when = batch ? 'Over all its runs' : 'On its worst day';
  const limit = `${isThrottled(evidence) ? 'a' : 'an earlier'} limit of ${formatLimit(worst)}`;
  return [
    `${when}, it was throttled in ${Math.round(worst.fraction * 100)}% of its CPU periods, at ${limit}.`,
  ];
}

/** `base` is what the container would have in a new pod. */
export function throttlingNeed(evidence: ContainerEvidence, base: RequestAndLimit): ThrottlingNeed {
  const none = { minRequest: 0, minLimit: 0, isSaturated: false, limitSentence: null };
  const [worst] = evidence.throttling;
  if (!worst || base.limit === null) return none;
  const factor = round(clamp(1 / (1 - worst.fraction), MIN_FACTOR, MAX_FACTOR), 2);
  const raised = roundUp(worst.limitCores * CORE * factor, CPU.step);
  // The limit has been raised since, and a cut must not bring the throttling back.
  if (!isThrottled(evidence)) return { ...none, minLimit: Math.min(raised, base.limit) };

  const kept = { minRequest: base.request ?? 0, minLimit: base.limit, isSaturated: isSaturated(worst) };
  const lower = evidence.throttling.findLast(
    (each) => isSaturated(each) && each.limitCores < worst.limitCores,
  );
  if (kept.isSaturated && lower) {
    const limitSentence = `It also used all of a limit of ${formatLimit(lower)}, and may use any limit, as a busy loop does: raise it yourself if it should run faster.`;
    return { ...kept, limitSentence };
  }
  return raised > base.limit
    ? { ...kept, minLimit: raised, limitSentence: `Its CPU limit is multiplied by ${factor}.` }
    : { ...kept, limitSentence: null };
}
