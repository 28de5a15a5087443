// The arithmetic of right-sizing. Its defaults are KRR's, with the rule for OOM kills on.
import type { Settings } from '#config';
import { bytesQuantity, coresQuantity } from '#kubernetes';
import type { Evidence } from './evidence.js';

const MIB = 2 ** 20;
const LEAST_HISTORY_SECONDS = 3 * 3600;
const OOM_KILL_FACTOR = 1.25;

export enum Risk {
  CPU_ABOVE_REQUEST = 'CPU_ABOVE_REQUEST',
  MEMORY_ABOVE_REQUEST = 'MEMORY_ABOVE_REQUEST',
  MEMORY_NEAR_LIMIT = 'MEMORY_NEAR_LIMIT',
  OOM_KILLED = 'OOM_KILLED',
}

export type Policy = Pick<Settings, 'cpuPercentile' | 'memoryMargin' | 'minCpuCores' | 'minMemoryBytes'>;

/** An amount is null where there is no advice for it. */
export interface Advice {
  cpuCores: number | null;
  memoryBytes: number | null;
  reason: string;
  risks: Risk[];
}

type Part = [amount: number | null, reason: string];

/** The last digit of a double must not cost a whole unit. */
const roundUp = (units: number): number => Math.ceil(units - 1e-9);
const wholeMillicores = (cores: number): number => roundUp(cores * 1000) / 1000;
const wholeMebibytes = (bytes: number): number => roundUp(bytes / MIB) * MIB;
const memoryText = (bytes: number): string => bytesQuantity(wholeMebibytes(bytes));
const counted = (count: number, unit: string): string => `${count} ${unit}${count === 1 ? '' : 's'}`;

function lengthText(seconds: number): string {
  const [unit, length] =
    seconds < 7200 ? ['minute', 60] : seconds < 2 * 86_400 ? ['hour', 3600] : ['day', 86_400];
  return counted(Math.floor(seconds / length), unit);
}

/** Null unless something forbids advice for the resource. */
function withheld({ autoscaled, pooled }: Evidence, name: 'CPU' | 'memory'): Part | null {
  const because = (cause: string): Part => [null, `No advice for ${name}: ${cause}.`];
  if (autoscaled?.includes(name.toLowerCase()))
    return because('a HorizontalPodAutoscaler scales on its utilisation, which a new request would change');
  return pooled.includes(name.toLowerCase())
    ? because('the pod sets it for all its containers together')
    : null;
}

function cpuPart({ cpuCores }: Evidence, { cpuPercentile, minCpuCores }: Policy): Part {
  if (cpuCores === null) return [null, 'No advice for CPU: it was not measured.'];
  const floor = cpuCores < minCpuCores ? `, raised to the floor of ${coresQuantity(minCpuCores)}` : '';
  const found = `The busiest pod used at most ${coresQuantity(wholeMillicores(cpuCores))} of CPU for ${cpuPercentile}% of the time`;
  return [wholeMillicores(Math.max(cpuCores, minCpuCores)), `${found}${floor}.`];
}

function memoryPart({ peakBytes, oomKill }: Evidence, { memoryMargin, minMemoryBytes }: Policy): Part {
  if (peakBytes === null) return [null, 'No advice for memory: it was not measured.'];
  const killedAt = oomKill?.limitBytes ?? 0;
  const peak = `Memory peaked at ${memoryText(peakBytes)}`;
  const candidates: [number, string][] = [
    [peakBytes * memoryMargin, `${peak}, which is taken ${memoryMargin} times.`],
    [minMemoryBytes, `${peak}, and is raised to the floor of ${memoryText(minMemoryBytes)}.`],
    [
      killedAt * OOM_KILL_FACTOR,
      `It was killed for lack of memory at a limit of ${memoryText(killedAt)}, which is taken ${OOM_KILL_FACTOR} times.`,
    ],
  ];
  const [bytes, reason] = candidates.reduce((most, candidate) => (candidate[0] > most[0] ? candidate : most));
  return [wholeMebibytes(bytes), reason];
}

/** By what was measured, and not by the floors. A request that is not set counts as none. */
function risksOf(
  { cpuCores, peakBytes, oomKill, current: { requests, limits } }: Evidence,
  advised: Pick<Advice, 'cpuCores' | 'memoryBytes'>,
  policy: Policy,
): Risk[] {
  const peak = peakBytes ?? 0;
  const holds: Record<Risk, boolean> = {
    CPU_ABOVE_REQUEST: advised.cpuCores !== null && (cpuCores ?? 0) > (requests.cpuCores ?? 0),
    MEMORY_ABOVE_REQUEST: advised.memoryBytes !== null && peak > (requests.memoryBytes ?? 0),
    MEMORY_NEAR_LIMIT: peak * policy.memoryMargin > (limits.memoryBytes ?? Infinity),
    // A limit that has been raised since is the cure.
    OOM_KILLED:
      oomKill !== null &&
      (oomKill.limitBytes === null ||
        (limits.memoryBytes ?? Infinity) < oomKill.limitBytes * OOM_KILL_FACTOR),
  };
  return Object.values(Risk).filter((risk) => holds[risk]);
}

export function advise(evidence: Evidence, policy: Policy): Advice {
  const { historySeconds, pods, autoscaled } = evidence;
  if (historySeconds < LEAST_HISTORY_SECONDS) {
    const none = { cpuCores: null, memoryBytes: null };
    const reason = `No advice yet: it has ${lengthText(historySeconds)} of history, and needs ${lengthText(LEAST_HISTORY_SECONDS)}.`;
    return { ...none, reason, risks: risksOf(evidence, none, policy) };
  }
  const [[cpuCores, ofCpu], [memoryBytes, ofMemory]] = [
    withheld(evidence, 'CPU') ?? cpuPart(evidence, policy),
    withheld(evidence, 'memory') ?? memoryPart(evidence, policy),
  ];
  const sentences = [
    `From ${lengthText(historySeconds)} of ${counted(pods, 'pod')}.`,
    ofCpu,
    ofMemory,
    ...(autoscaled
      ? []
      : ['HorizontalPodAutoscalers could not be read: check that none scales it by utilisation.']),
  ];
  return {
    cpuCores,
    memoryBytes,
    reason: sentences.join(' '),
    risks: risksOf(evidence, { cpuCores, memoryBytes }, policy),
  };
}
