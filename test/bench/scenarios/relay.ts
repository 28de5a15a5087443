import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Child } from '../harness/child.js';
import { tempFolder } from '../harness/folders.js';
import { formatNumber, megabytes, NO_TARGET, progress, verdict, type Table } from '../harness/report.js';
import { median } from '../harness/statistics.js';
import { MINUTE, SECOND } from '../harness/time.js';
import { cpuSeconds } from '../harness/usage.js';
import type { Options } from '../options.js';
import { MAIN, startKubetide, startOfThisHour } from '../systems/kubetide.js';
import { runSimulator } from '../systems/simulator.js';

const MAX_BYTES = 100e6;
const CREATE = `mutation {
  clusterCreate(input: { name: "relayed", connection: { relay: true }, cadvisor: EVERY_ROUND }) { relayToken } }`;
const PAGE_CACHE = `{ cluster(name: "relayed") { totals(range: { last: "10m" }) { memory { cacheBytes { max } } } } }`;

/** The most resident memory that the process has ever had, including the pages of Node's own program. */
async function peakBytes(pid: number): Promise<number> {
  return 1024 * Number(/^VmHWM:\s+(\d+)/m.exec(await readFile(`/proc/${pid}/status`, 'utf8'))?.[1]);
}

/** Measures a relay that reads every kubelet directly, with cAdvisor metrics in every round. */
export async function relay(options: Options): Promise<Table[]> {
  const { nodes = 500, rounds = 3, interval: intervalMs = MINUTE, messy, profile } = options;
  const { clusters } = await runSimulator({ nodes, kubelets: true, uneventful: true, messy });
  const { connection } = clusters[0];
  const server = await startKubetide({
    dataDir: tempFolder(),
    intervalMs,
    clockStartsAt: startOfThisHour(),
    profile,
  });
  const { body } = await server.api.ask<{ clusterCreate: { relayToken: string } }>(CREATE);

  const folder = tempFolder();
  await writeFile(join(folder, 'token'), connection.token);
  await writeFile(join(folder, 'ca.crt'), connection.certificateAuthority);
  const child = Child.start('The relay', [process.execPath, MAIN, 'relay', '--url', server.api.url], {
    KUBETIDE_RELAY_TOKEN: body.clusterCreate.relayToken,
    KUBETIDE_IN_CLUSTER_SERVER: connection.server,
    KUBETIDE_IN_CLUSTER_DIR: folder,
  });
  await child.jsonLine('Connected', MINUTE);
  const idleBytes = await peakBytes(child.pid);

  progress(`Collecting ${rounds} rounds after the first`);
  const finished = (count: number) =>
    child.waitFor(`to carry ${count} rounds`, (count + 3) * intervalMs, async () => {
      await server.sleepUntil(server.now() + SECOND);
      const stored = (await server.database.rounds()).filter(({ finishedAt }) => finishedAt !== null);
      return stored.length >= count && stored;
    });
  await finished(1);
  const cpuBefore = await cpuSeconds(child.pid);
  const measured = (await finished(1 + rounds)).slice(1);
  const cpu = (await cpuSeconds(child.pid)).own - cpuBefore.own;
  const peak = await peakBytes(child.pid);
  if (JSON.stringify((await server.api.ask(PAGE_CACHE)).body).includes('null'))
    throw new Error('No cAdvisor metrics were collected.');

  const whole = measured.filter(({ nodesCollected }) => nodesCollected >= nodes).length;
  const seconds = measured.map(
    ({ startedAt, finishedAt }) => ((finishedAt ?? Infinity) - startedAt) / SECOND,
  );
  return [
    {
      caption: `One relay reads ${nodes} kubelets directly, with cAdvisor metrics in every round.`,
      columns: ['Measurement', 'Value', 'Target', 'Result'],
      rows: [
        ['Whole rounds', `${whole} of ${measured.length}`, ...verdict('all', whole === measured.length)],
        ['Median round', `${formatNumber(median(seconds))} s`, ...NO_TARGET],
        ["The relay's resident memory when it connects", `${megabytes(idleBytes)} MB`, ...NO_TARGET],
        ['Its peak', `${megabytes(peak)} MB`, ...verdict('under 100 MB', peak < MAX_BYTES)],
        ['Its CPU per round', `${formatNumber(cpu / measured.length)} s`, ...NO_TARGET],
      ],
    },
  ];
}
