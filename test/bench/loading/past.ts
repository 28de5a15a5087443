import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { CadvisorMode } from '#core/clusters';
import type { ClusterOptions } from '#simulator';
import { Child } from '../harness/child.js';
import { loadOnce } from '../harness/folders.js';
import { progress } from '../harness/report.js';
import { HOUR, MINUTE, SECOND, type Span } from '../harness/time.js';
import { startKubetide, type Kubetide } from '../systems/kubetide.js';

/**
 * The end of the sealed history. It is fixed so that data from --keep stays valid, and is at midnight so that 24 hours
 * are one day in every system.
 */
export const SEALED_UNTIL = Date.UTC(2025, 11, 15);
export const PAST_ENDS_AT = SEALED_UNTIL + 30 * MINUTE;

/** Returns the last `lengthMs` of the loaded history. */
export const lastOfPast = (lengthMs: number): Span => ({ start: PAST_ENDS_AT - lengthMs, end: PAST_ENDS_AT });

/** The simulated history to load. */
export interface PastJob {
  dataDir: string;
  clusters: ClusterOptions[];
  /** By default, AUTO. */
  cadvisor?: CadvisorMode | undefined;
  /** Oldest first. */
  spans: (Span & { intervalMs: number })[];
  /** The time given to the final maintenance, which seals the hours that are due by then. */
  maintenanceAt: number;
}

export interface PastResult {
  /** The CPU time of Node and PostgreSQL during the final maintenance. */
  maintenanceCpuSeconds: number;
}

/** Stores simulated history through kubetide's own processing and storage code, in a separate process. */
export async function loadPast(name: string, job: PastJob): Promise<PastResult> {
  const script = fileURLToPath(import.meta.resolve('./past-loader.js'));
  const child = Child.start(`The loader of ${name}`, [process.execPath, script, JSON.stringify(job)]);
  const ticker = setInterval(() => progress(`Loading ${name}: ${child.lines.at(-1) ?? '0%'}`), 20 * SECOND);
  try {
    return await child.jsonLine<PastResult>('maintenanceCpuSeconds', 3 * HOUR);
  } finally {
    clearInterval(ticker);
    await child.stop();
  }
}

export const uneventfulCluster = (nodes: number, messy = false): ClusterOptions => ({
  name: 'bench',
  seed: 1,
  nodes,
  eventful: false,
  messy,
});

/**
 * Loads `hours` sealed hours and 30 unsealed minutes of an uneventful cluster, unless the folder already has them.
 * Returns the data folder.
 */
export async function loadDay(folder: string, nodes: number, hours: number, messy = false): Promise<string> {
  const dataDir = join(folder, 'kubetide');
  const spans = [{ start: SEALED_UNTIL - hours * HOUR, end: PAST_ENDS_AT, intervalMs: MINUTE }];
  await loadOnce(dataDir, () =>
    loadPast('kubetide', {
      dataDir,
      clusters: [uneventfulCluster(nodes, messy)],
      spans,
      maintenanceAt: PAST_ENDS_AT,
    }),
  );
  return dataDir;
}

/** Starts kubetide on loaded history. Its clock stops before the unsealed hour ends, so that hour stays unsealed. */
export function servePast(dataDir: string, profile: string | undefined): Promise<Kubetide> {
  const clockStopsAt = SEALED_UNTIL + HOUR - MINUTE;
  return startKubetide({ dataDir, profile, clockStartsAt: PAST_ENDS_AT, clockStopsAt });
}
