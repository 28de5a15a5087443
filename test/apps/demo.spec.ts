import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { BIN, environment, runBuilt, startBuilt } from '../support/built-server.js';
import { startPostgres } from '../support/database.js';
import { eventually } from '../support/fleet.js';
import { sql } from '../support/sql.js';

const DEMO = ['demo', '--history', '2h'];
const home = mkdtempSync(join(tmpdir(), 'kubetide-demo-'));
const servers = [];
let postgres, settings;

const ask = (text) => sql(settings.KUBETIDE_DATABASE_URL, text);
const startOfEach = () => ask('SELECT cluster_id, min(slot) FROM round GROUP BY 1 ORDER BY 1');
const gaps = () =>
  ask(`SELECT * FROM (
         SELECT cluster_id, slot + seconds * interval '1 second' AS ending,
                lead(slot) OVER (PARTITION BY cluster_id ORDER BY slot) AS following FROM round) AS pairs
       WHERE ending <> following`);

async function start(words) {
  servers.push(await startBuilt(settings, [], words));
  return servers.at(-1);
}

beforeAll(async () => {
  postgres = await startPostgres();
  settings = {
    HOME: home,
    XDG_DATA_HOME: home,
    KUBETIDE_DATABASE_URL: await postgres.createDatabase(),
    KUBETIDE_ADMIN_KEY: 'an-admin-key-for-the-demo',
    KUBETIDE_SECRET_KEY: 'a-secret-key-for-the-demo',
    KUBETIDE_INTERVAL: '1m',
  };
});

afterEach(() => Promise.all(servers.splice(0).map((server) => server.stop())));

afterAll(async () => {
  await postgres.stop();
  rmSync(home, { recursive: true });
});

async function interruptLoading() {
  const child = spawn(process.execPath, [BIN, ...DEMO], {
    env: environment(settings),
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const logged = [];
  createInterface(child.stdout).on('line', (line) => {
    logged.push(JSON.parse(line));
    if (logged.at(-1).percent === 30) child.kill('SIGINT');
  });
  const [code] = await once(child, 'close');
  return { code, logged };
}

test('the demo survives Ctrl-C and restarts, with an unbroken history, beside a real cluster', async () => {
  const plain = await startBuilt({ ...settings, KUBETIDE_DATA_DIR: join(home, 'plain') });
  await plain.query(
    'mutation ($input: ClusterCreateInput!) { clusterCreate(input: $input) { cluster { id } } }',
    {
      input: {
        name: 'simulated-staging',
        enabled: false,
        labels: [{ key: 'kubetide.io/simulated', value: 'true' }],
        connection: { server: 'https://real.invalid', token: 'real' },
      },
    },
  );
  await plain.stop();
  const realRow = () => ask('SELECT * FROM cluster WHERE id = 1');
  const real = await realRow();
  expect(real).toHaveLength(1);

  const { code, logged } = await interruptLoading();
  expect(code).toBe(0);
  expect(logged.filter(({ level }) => level !== 'info')).toEqual([]);
  expect(logged.map(({ msg }) => msg)).not.toContain('kubetide is ready');
  const starts = await startOfEach();

  const first = await start(DEMO);
  expect(await gaps()).toEqual([]);
  expect(await startOfEach()).toEqual(expect.arrayContaining(starts));
  const folders = readdirSync(home, { recursive: true }).map((path) => basename(path));
  expect(folders).toContain('kubetide-demo');
  expect(folders).not.toContain('kubetide');
  await first.query('mutation { clusterUpdate(id: 2, input: { name: "renamed" }) { cluster { id } } }');
  expect(await first.stop()).toBe(0);
  expect(await ask('SELECT name FROM cluster WHERE enabled')).toEqual([]);

  const second = await start([...DEMO, '--interval', '10s']);
  const { clusters } = await second.query(`{
    clusters(labelSelector: "kubetide.io/simulated=true,env,region") {
      name
      enabled
      nodes { items { name } }
      totals(range: { last: "2h" }, step: "5m") { cpu { usageCores { values } } gpu { allocatableGpus { max } } }
    }
  }`);
  const fixed = ({ items }) => items.filter(({ name }) => name.includes('-general-'));
  expect(clusters.map(({ totals }) => totals.gpu.allocatableGpus.max)).toEqual([6, 4, null]);
  expect(clusters.map(({ name, enabled, nodes }) => [name, enabled, fixed(nodes).length])).toEqual([
    ['renamed', true, 4],
    ['simulated-prod-us', true, 3],
    ['simulated-staging-2', true, 2],
  ]);
  for (const { totals } of clusters) expect(totals.cpu.usageCores.values.slice(1, -1)).not.toContain(null);
  expect(await realRow()).toEqual(real);
}, 120_000);

test('live rounds carry on from the loaded ones', async () => {
  settings = { ...settings, KUBETIDE_DATABASE_URL: await postgres.createDatabase() };
  const server = await start(['demo', '--history', '1m', '--interval', '10s']);
  // A loaded round takes no time.
  const live = 'SELECT DISTINCT cluster_id FROM round WHERE finished_at > started_at AND nodes_collected > 0';
  await eventually(async () => (await ask(live)).length === 3, { everyMs: 500 });
  expect(await gaps()).toEqual([]);
  const ofTeam = '{ alerts(filter: { labelSelector: "team=storefront,page=never" }) { totalCount } }';
  await eventually(async () => (await server.query(ofTeam)).alerts.totalCount > 0, { everyMs: 500 });
});

test('a history that is no duration is refused', async () => {
  const { code, stderr } = await runBuilt(['demo', '--history', 'long'], settings);
  expect([code, stderr]).toEqual([1, expect.stringContaining('--history must be a duration')]);
});
