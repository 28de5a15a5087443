import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { CadvisorMode } from '#core/clusters';
import { resources } from '#core/processing';
import { dataFolder, loadOnce, tempFolder } from '../harness/folders.js';
import { measure, warmUp } from '../harness/interleave.js';
import { formatNumber, NO_TARGET, verdict, type Table } from '../harness/report.js';
import { median } from '../harness/statistics.js';
import { HOUR, MINUTE } from '../harness/time.js';
import { loadPast, PAST_ENDS_AT, SEALED_UNTIL, servePast, uneventfulCluster } from '../loading/past.js';
import type { Options } from '../options.js';
import type { Database } from '../systems/database.js';
import type { Kubetide } from '../systems/kubetide.js';

const NODES = 1000;
const TARGET_MS = 100;
/** The window moves on by this many rounds, and so many requests are made with nothing cached. */
const RUNS = 5;
const DAY_START = SEALED_UNTIL - 24 * HOUR;

const USAGE = 'cpu { usageCores { average values } } memory { workingSetBytes { average values } }';
const CASES = [
  { name: 'CPU and memory by team', by: 'label:team', selection: USAGE, hasTarget: true },
  { name: 'CPU and memory by pool', by: 'pool', selection: USAGE },
  { name: 'CPU and memory by workload', by: 'workload', selection: USAGE },
  { name: 'RSS by team', by: 'label:team', selection: 'memory { rssBytes { average values } }' },
];

interface Answer {
  groups: { totalCount: number; items: { memory: Record<string, { values: unknown[] }> }[] };
}

/** Sealing a day takes long, so this loads only its first hour and the open hour, with a round each minute. */
async function loadEnds({ nodes = NODES, messy, keep }: Options): Promise<string> {
  const dataDir = join(dataFolder(keep, `groups-${nodes}-nodes`, messy), 'kubetide');
  const clusters = [{ ...uneventfulCluster(nodes, messy), inheritedTeams: true }];
  const spans = [
    { start: PAST_ENDS_AT - 24 * HOUR - RUNS * MINUTE, end: DAY_START + HOUR, intervalMs: MINUTE },
    { start: SEALED_UNTIL, end: PAST_ENDS_AT, intervalMs: MINUTE },
  ];
  await loadOnce(dataDir, () =>
    loadPast('kubetide', {
      dataDir,
      clusters,
      cadvisor: CadvisorMode.OFF,
      spans,
      maintenanceAt: PAST_ENDS_AT,
    }),
  );
  return dataDir;
}

/** The hours between are read only from rollups, so they get copies of the first hour's. */
async function repeatHour(database: Database): Promise<void> {
  const later = 'generate_series(1, 23) AS hours';
  const shifted = `start + hours * interval '1 hour'`;
  const copies = resources.map(
    ({
      name,
    }) => `INSERT INTO ${name}_rollup SELECT cluster_id, shard, ${shifted}, seconds, lasting, offsets, data
      FROM ${name}_rollup, ${later} WHERE seconds = 3600;`,
  );
  await database.rows(`${copies.join('\n')}
    INSERT INTO hour SELECT cluster_id, ${shifted}, state, false, covered_seconds FROM hour, ${later} WHERE state = 'sealed'`);
  await database.rows('VACUUM ANALYZE');
}

async function timeCase({ api, database }: Kubetide, by: string, selection: string) {
  function ask(roundsAgo = 0) {
    const end = PAST_ENDS_AT - roundsAgo * MINUTE;
    const [from, to] = [end - 24 * HOUR, end].map((time) => new Date(time).toISOString());
    return api.ask<Answer>(`{ groups(level: POD, by: ["${by}"], range: { start: "${from}", end: "${to}" }, step: "1h",
      rankBy: { metric: CPU_USAGE_CORES }) { totalCount items { values ${selection} } } }`);
  }
  const [uncached, afterRound]: [number[], number[]] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    // A new revision makes the server forget what it has cached.
    await database.rows('UPDATE day SET revision = gen_random_uuid()');
    uncached.push((await ask(RUNS)).ms);
  }
  for (let roundsAgo = RUNS - 1; roundsAgo >= 0; roundsAgo--) afterRound.push((await ask(roundsAgo)).ms);
  const { totalCount, items } = (await ask()).body.groups;
  const steps = Object.values(items[0]?.memory ?? {})[0]?.values ?? [];
  if (steps.length < 24 || steps.includes(null))
    throw new Error(`The largest group by ${by} lacks some hours.`);
  const requests = () => [() => ask()];
  await warmUp(requests);
  const [repeated = NaN] = (await measure(requests)).medians;
  return { totalCount, times: [median(uncached), median(afterRound), repeated] };
}

/** Measures a day of one large cluster in groups. */
export async function groups(options: Options): Promise<Table[]> {
  const dataDir = tempFolder();
  execFileSync('cp', ['-a', `${await loadEnds(options)}/.`, dataDir]);
  const server = await servePast(dataDir, options.profile);
  await repeatHour(server.database);
  const rows = [];
  for (const { name, by, selection, hasTarget } of CASES) {
    const { totalCount, times } = await timeCase(server, by, selection);
    const result = hasTarget ? verdict(`< ${TARGET_MS}`, Math.max(...times) < TARGET_MS) : NO_TARGET;
    rows.push([name, ...[totalCount, ...times].map(formatNumber), ...result]);
  }
  return [
    {
      caption: `Median latency in ms for the last 24 hours of ${options.nodes ?? NODES} nodes, in hourly steps. The target is for all three times.`,
      columns: ['Query', 'Groups', 'Nothing cached', 'One round later', 'Repeated', 'Target', 'Result'],
      rows,
    },
  ];
}
