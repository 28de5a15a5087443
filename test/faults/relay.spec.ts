// On the real clock, since leases run on the database's.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { ADMIN_KEY } from '../support/app.js';
import { startBuilt } from '../support/built-server.js';
import { startPostgres } from '../support/database.js';
import { FakeApiServer } from '../support/fake-api-server.js';
import { FakeKubelet } from '../support/fake-kubelet.js';
import { eventually } from '../support/fleet.js';
import { node, summary } from '../support/objects.js';
import { addRelayCluster, serviceAccount, spawnRelay } from '../support/relay.js';
import { sql } from '../support/sql.js';
import { report } from './support/report.js';

const INTERVAL_MS = 10_000;
const NODES = ['a', 'b', 'c'];
const PATIENT = { timeoutMs: 90_000, everyMs: 100 };
const TEST_MS = 180_000;

const folder = mkdtempSync(join(tmpdir(), 'kubetide-relay-faults-'));
const [servers, kubelets, relays] = [[], [], []];
let postgres, databaseUrl, api, account, token;
const query = (text, values) => sql(databaseUrl, text, values);

/** A load balancer that takes turns among the replicas that it has been given. */
let turn = 0;
const balancer = createServer((client) => {
  const targets = servers.filter(({ isBalanced }) => isBalanced);
  const server = connect(new URL(targets[turn++ % targets.length].url).port, '127.0.0.1');
  for (const [from, to] of [
    [client, server],
    [server, client],
  ])
    from
      .on('error', () => undefined)
      .on('close', () => to.destroy())
      .pipe(to);
});

async function startServer({ isBalanced = true } = {}) {
  const before = (await query('SELECT name FROM replica').catch(() => [])).map(({ name }) => name);
  const server = await startBuilt({
    KUBETIDE_DATABASE_URL: databaseUrl,
    KUBETIDE_DATA_DIR: mkdtempSync(join(folder, 'data-')),
    KUBETIDE_ADMIN_KEY: ADMIN_KEY,
    KUBETIDE_SECRET_KEY: 'secret-key-for-tests-only',
    KUBETIDE_INTERVAL: `${INTERVAL_MS / 1000}s`,
  });
  servers.push(Object.assign(server, { isBalanced }));
  const joined = async () => (await query('SELECT name FROM replica WHERE name <> ALL ($1)', [before]))[0];
  return Object.assign(server, await eventually(joined, PATIENT));
}

function startRelay() {
  const url = `http://127.0.0.1:${balancer.address().port}`;
  relays.push(spawnRelay(url, { ...account.settings, KUBETIDE_RELAY_TOKEN: token }));
}

async function holder() {
  const [lease] = await query('SELECT holder FROM lease');
  return servers.find(({ name }) => name === lease?.holder);
}

function kill(server) {
  servers.splice(servers.indexOf(server), 1);
  return server.stop('SIGKILL');
}

const readsLive = (server) =>
  eventually(async () => {
    const { data } = await server.request(
      '{ clusters { nodes { items { name } } relay { connectedReplicas } } }',
    );
    const { nodes, relay } = data.clusters[0];
    return nodes?.items.length === NODES.length && relay.connectedReplicas === servers.length;
  }, PATIENT);

const WHOLE = `nodes_collected = ${NODES.length} AND finished_at IS NOT NULL`;

async function nextWholeSlot() {
  const sqlText = `SELECT min(slot) AS slot FROM round WHERE started_at > $1 AND ${WHOLE}`;
  const after = new Date();
  return eventually(async () => (await query(sqlText, [after]))[0].slot, PATIENT);
}

/** Causes a fault in the middle of a round, and counts the slots without a whole round until collection has resumed. */
async function expectAtMostTwoLost(name, fault) {
  const [{ slot: before }] = await query(`SELECT max(slot) AS slot FROM round WHERE ${WHOLE}`);
  const [kubelet] = kubelets;
  const answer = kubelet.summary;
  await new Promise((resolve) => (kubelet.summary = () => (resolve(), new Promise(() => undefined))));
  kubelet.summary = answer;
  await fault();
  const after = await nextWholeSlot();
  const whole = await query(`SELECT FROM round WHERE slot > $1 AND slot <= $2 AND ${WHOLE}`, [before, after]);
  const roundsLost = (after - before) / INTERVAL_MS - whole.length;
  report(name, { roundsLost });
  expect(roundsLost).toBeLessThanOrEqual(2);
}

beforeAll(async () => {
  postgres = await startPostgres({ migrated: true });
  databaseUrl = await postgres.createDatabase();
  api = await FakeApiServer.start();
  api.forbid('nodes/proxy');
  for (const name of NODES) {
    const report = () => summary(Date.now(), [], { override: { nodeName: name } });
    kubelets.push(await FakeKubelet.start({ api, summary: report }));
    const object = node(name);
    api.apply({ ...object, status: { ...object.status, ...kubelets.at(-1).nodeStatus } });
  }
  account = serviceAccount(api.connection);
  await once(balancer.listen(0, '127.0.0.1'), 'listening');
  ({ token } = await addRelayCluster(await startServer({ isBalanced: false }), 'edge'));
}, TEST_MS);

afterAll(async () => {
  await Promise.all([...relays, ...servers].map((each) => each.stop('SIGKILL')));
  balancer.close();
  await Promise.all([api, ...kubelets, postgres].map((each) => each.stop()));
  account.remove();
  rmSync(folder, { recursive: true });
});

test(
  'the lease moves to the replica that the relay can reach, and the relay then finds the other',
  async () => {
    const first = await eventually(holder, PATIENT);
    const second = await startServer();
    startRelay();
    await nextWholeSlot();
    expect(await holder()).toBe(second);
    const { errors } = await first.request('{ clusters { nodes { items { name } } } }');
    expect(errors[0].message).toContain('connected to other replicas');
    first.isBalanced = true;
    await readsLive(first);
  },
  TEST_MS,
);

test(
  'killing the relay loses at most two rounds',
  () =>
    expectAtMostTwoLost('Relay killed', async () => {
      await relays.pop().stop('SIGKILL');
      startRelay();
    }),
  TEST_MS,
);

test(
  'a relay that freezes, while another pod replaces it, loses at most two rounds',
  () =>
    expectAtMostTwoLost('Relay frozen', () => {
      process.kill(relays.at(-1).pid, 'SIGSTOP');
      startRelay();
    }),
  TEST_MS,
);

test(
  'killing the replica that collects loses at most two rounds',
  async () => {
    await Promise.all(servers.map(readsLive));
    await expectAtMostTwoLost('Collecting replica killed', async () => kill(await holder()));
  },
  TEST_MS,
);

test(
  'a replica that joins later is found, and killing it loses at most two rounds',
  async () => {
    const later = await startServer();
    await readsLive(later);
    expect(await holder()).not.toBe(later);
    const before = await nextWholeSlot();
    await kill(later);
    const roundsLost = ((await nextWholeSlot()) - before) / INTERVAL_MS - 1;
    report('Other replica killed', { roundsLost });
    expect(roundsLost).toBeLessThanOrEqual(2);
  },
  TEST_MS,
);
