import { figure } from './report.js';
import { median, quantile } from './statistics.js';
import { SECOND } from './time.js';

/** One run: a request to each contender, always in the same order. */
export type Race = () => (() => Promise<{ ms: number }>)[];

const WARM_UP = { leastRuns: 1, mostRuns: 200, limitMs: 2 * SECOND };
const MEASUREMENT = { leastRuns: 10, mostRuns: 400, limitMs: 5 * SECOND };

/** The contenders take turns, and a different one goes first each time, so that drift falls on all alike. */
async function repeat(race: Race, { leastRuns, mostRuns, limitMs }: typeof WARM_UP): Promise<number[][]> {
  const deadline = performance.now() + limitMs;
  const latencies: number[][] = [];
  for (let run = 0; run < leastRuns || (run < mostRuns && performance.now() < deadline); run++) {
    const turns = [...race().entries()];
    const first = run % turns.length;
    for (const [index, ask] of [...turns.slice(first), ...turns.slice(0, first)]) {
      (latencies[index] ??= []).push((await ask()).ms);
    }
  }
  return latencies;
}

export const warmUp = (race: Race) => repeat(race, WARM_UP);

export interface Latencies {
  /** In ms, for each contender. */
  medians: number[];
  /** "Median (p95)" for each contender, and then the number of runs. */
  cells: string[];
}

export async function measure(race: Race): Promise<Latencies> {
  const latencies = await repeat(race, MEASUREMENT);
  const spreads = latencies.map((runs) => `${figure(median(runs))} (${figure(quantile(runs, 0.95))})`);
  return { medians: latencies.map(median), cells: [...spreads, String(latencies[0]?.length)] };
}
