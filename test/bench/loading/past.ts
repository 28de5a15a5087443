import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ClusterOptions } from '#simulator';
import { Child } from '../harness/child.js';
import { loadOnce } from '../harness/folders.js';
import { progress } from '../harness/report.js';
import { HOUR, MINUTE, SECOND, type Span } from '../harness/time.js';
import { startKubetide, type Kubetide } from '../systems/kubetide.js';

/** Fixed, so that kept data stays valid; and at midnight, so that 24 hours are one day in every system. */
export const SEALED_UNTIL = Date.UTC(2025, 11, 15);
export const PAST_ENDS_AT = SEALED_UNTIL + 30 * MINUTE;

export const lastOfPast = (lengthMs: number): Span => ({ start: PAST_ENDS_AT - lengthMs, end: PAST_ENDS_AT });

export interface PastJob {
  dataDir: string;
  clusters: ClusterOptions[];
  /** Oldest first. */
  spans: (Span & { intervalMs: number })[];
  /** The time of the last upkeep, which seals the hours that are due by then. */
  upkeepAt: number;
}

export interface PastResult {
  /** Node's and PostgreSQL's, for that last upkeep. */
  upkeepCpuSeconds: number;
}

/** Stores history through the product's own processing and storage, in a process of its own. */
export async function loadPast(name: string, job: PastJob): Promise<PastResult> {
  const script = fileURLToPath(import.meta.resolve('./past-loader.js'));
  const child = Child.start(`The loader of ${name}`, [process.execPath, script, JSON.stringify(job)]);
  const ticker = setInterval(() => progress(`Loading ${name}: ${child.lines.at(-1) ?? '0%'}`), 20 * SECOND);
  try {
    return await child.jsonLine<PastResult>('upkeepCpuSeconds', 3 * HOUR);
  } finally {
    clearInterval(ticker);
    await child.stop();
  }
}

export const calmCluster = (nodes: number, messy = false): ClusterOptions => ({
  name: 'bench',
  seed: 1,
  nodes,
  eventful: false,
  messy,
});

/** Sealed hours and half an unsealed one of a calm cluster, unless the folder has them. Returns the data folder. */
export async function loadDay(folder: string, nodes: number, hours: number, messy = false): Promise<string> {
  const dataDir = join(folder, 'kubetide');
  const spans = [{ start: SEALED_UNTIL - hours * HOUR, end: PAST_ENDS_AT, intervalMs: MINUTE }];
  await loadOnce(dataDir, () =>
    loadPast('kubetide', { dataDir, clusters: [calmCluster(nodes, messy)], spans, upkeepAt: PAST_ENDS_AT }),
  );
  return dataDir;
}

/** Its clock stops short of the end of the unsealed hour, which therefore stays so. */
export function servePast(dataDir: string, profile: string | undefined): Promise<Kubetide> {
  const clockStopsAt = SEALED_UNTIL + HOUR - MINUTE;
  return startKubetide({ dataDir, profile, clockStartsAt: PAST_ENDS_AT, clockStopsAt });
}
