// The child process of `loadPast`. It takes a PastJob as its argument, and prints a PastResult as its last line.
import { randomUUID } from 'node:crypto';
import { DataSource } from 'typeorm';
import { ClusterRegistry } from '#core/clusters';
import { Backfill } from '#core/collection';
import { Maintenance } from '#core/storage';
import { Clock, createLog, parseSettings, readOrCreateKey, secretKeyPath } from '#platform/config';
import { startPrivatePostgres } from '#platform/database/light';
import { createApp } from '#server';
import { SimulatedCluster } from '#simulator';
import { LOOPBACK } from '../harness/http.js';
import { HOUR } from '../harness/time.js';
import { cpuSeconds } from '../harness/usage.js';
import { Api } from '../systems/api.js';
import type { PastJob, PastResult } from './past.js';

const { dataDir, clusters, cadvisor, spans, maintenanceAt } = JSON.parse(process.argv[2] ?? '') as PastJob;
const log = createLog('warn');
const adminKey = randomUUID();
/** The server's clock follows the loaded data, so that its own maintenance seals nothing early. */
let loadedUntil = spans[0]?.start ?? 0;
const clock = Object.assign(new Clock(), { now: () => loadedUntil });

async function load(databaseUrl: string): Promise<PastResult> {
  const settings = { ...parseSettings({}), adminKey, secretKey: readOrCreateKey(secretKeyPath(dataDir)) };
  const app = await createApp({ databaseUrl, settings, log, clock });
  await app.listen(0, LOOPBACK);
  const api = new Api(await app.getUrl(), adminKey);

  const registered = [];
  for (const options of clusters) {
    // A paused cluster is never contacted.
    const connection = { server: `https://${LOOPBACK}:1/${options.name}`, token: randomUUID() };
    const id = await api.register(options.name, connection, false, cadvisor);
    const cluster = await app.get(ClusterRegistry).find(id);
    if (!cluster) throw new Error(`${options.name} was not registered.`);
    registered.push({ cluster, simulated: new SimulatedCluster(options) });
  }

  for (const [index, span] of spans.entries()) {
    const onRound = (time: number) => {
      loadedUntil = time;
      const done = (time - span.start) / (span.end - span.start);
      if (time % HOUR === 0) console.log(`${Math.round(100 * done)}% of ${index + 1}/${spans.length}`);
    };
    // The clusters alternate hour by hour, so that their rows are interleaved as in live collection.
    await Promise.all(
      registered.map(({ cluster, simulated }) => app.get(Backfill).replay(cluster, span, simulated, onRound)),
    );
  }

  const before = await cpuSeconds(process.pid);
  // The first pass marks data as expired, and the second drops it.
  for (let pass = 0; pass < 2; pass++) await app.get(Maintenance).run(maintenanceAt);
  const maintenanceCpuSeconds = (await cpuSeconds(process.pid)).total - before.total;
  // Autovacuum would have done this by now on a real server, and would otherwise run during a measurement.
  await app.get(DataSource).query('VACUUM ANALYZE');
  await app.close();
  return { maintenanceCpuSeconds };
}

const stopped = new Promise<never>((_, reject) => process.on('SIGTERM', () => reject(new Error('Stopped.'))));
stopped.catch(() => undefined);
const database = await startPrivatePostgres({ dataDir, log });
const url = new URL(database.url);
url.searchParams.set('options', `${url.searchParams.get('options') ?? ''} --synchronous_commit=off`);
// A PostgreSQL URL does not treat a plus sign as a space.
url.search = url.search.replaceAll('+', '%20');

const [outcome] = await Promise.allSettled([Promise.race([load(url.href), stopped])]);
process.on('unhandledRejection', () => undefined);
await database.stop();
if (outcome.status === 'fulfilled') console.log(JSON.stringify(outcome.value));
else console.error(outcome.reason);
process.exit(outcome.status === 'fulfilled' ? 0 : 1);
