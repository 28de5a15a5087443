import type { CadvisorMode } from '#core/clusters';
import { tempFolder } from '../harness/folders.js';
import { HOUR, MINUTE } from '../harness/time.js';
import { loadPast, SEALED_UNTIL } from './past.js';

/** Returns the CPU seconds, per round, of sealing an hour of one-minute rounds. */
export async function sealingCost(nodes: number, cadvisor?: CadvisorMode): Promise<number> {
  // The hour is the first of a day, so no daily rollup is due. It ends 1 ms early, so that loading cannot seal it.
  const [start, end] = [SEALED_UNTIL, SEALED_UNTIL + HOUR - 1];
  const { maintenanceCpuSeconds } = await loadPast('an hour to seal', {
    dataDir: tempFolder(),
    clusters: [{ name: 'bench', seed: 1, nodes, eventful: false }],
    cadvisor,
    spans: [{ start, end, intervalMs: MINUTE }],
    maintenanceAt: end + 30 * MINUTE,
  });
  return maintenanceCpuSeconds / (HOUR / MINUTE);
}
