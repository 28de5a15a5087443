import { tempFolder } from '../harness/folders.js';
import { HOUR, MINUTE } from '../harness/time.js';
import { loadPast, SEALED_UNTIL } from './past.js';

/** CPU seconds for each node and round, from sealing an hour of rounds a minute apart. */
export async function sealingCost(nodes: number): Promise<number> {
  // Early in a day, which is then not rolled up; and just short of the hour, which loading then cannot seal.
  const [start, end] = [SEALED_UNTIL, SEALED_UNTIL + HOUR - 1];
  const { upkeepCpuSeconds } = await loadPast('an hour to seal', {
    dataDir: tempFolder(),
    clusters: [{ name: 'bench', seed: 1, nodes, eventful: false }],
    spans: [{ start, end, intervalMs: MINUTE }],
    upkeepAt: end + 30 * MINUTE,
  });
  return upkeepCpuSeconds / nodes / (HOUR / MINUTE);
}
