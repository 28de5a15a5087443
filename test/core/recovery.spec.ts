import { expect, test } from '@jest/globals';
import { iso, SO_FAR, useFleets } from '../support/fleet.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { disk, MIB, pod, podStats } from '../support/objects.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();
const RECEIVED = 'network { receiveBytesPerSecond { values } }';

async function collecting(options = {}) {
  const fleet = await startFleet(options);
  const prod = await fleet.cluster('prod', { nodes: ['a', 'b'] });
  prod.api.apply(pod('web', { owner: 'StatefulSet/web', limits: { cpu: '1' } }));
  prod.api.apply(pod('done', { owner: 'StatefulSet/web', phase: 'Succeeded' }));
  prod.pods.a = (time) => [
    podStats('web', time, {
      override: { volume: [{ ...disk(time, MIB), name: 'v', pvcRef: { name: 'data' } }] },
    }),
    podStats('done', time, { cores: 0, received: 0 }),
  ];
  await prod.register();
  const received = async () => (await prod.metrics('POD', RECEIVED)).web.network.receiveBytesPerSecond.values;
  return { fleet, prod, received };
}

test('after a restart, history is whole and rates continue', async () => {
  const { fleet, prod, received } = await collecting();
  await fleet.rounds();
  const before = await prod.get('components(level: CONTAINER) { items { id firstSeenAt } }');

  await fleet.app.stop();
  fleet.clock.advance(MINUTE);
  await fleet.start();

  expect(await received()).toEqual([null, 100, 100]);
  expect(await prod.get('components(level: CONTAINER) { items { id firstSeenAt } }')).toEqual(before);
});

test('a node that is down over a restart keeps its baselines, its claims and when they were last seen', async () => {
  const { fleet, prod, received } = await collecting();
  prod.pods.b = (time) => [podStats('other', time, { namespace: 'elsewhere' })];
  const mend = prod.api.intercept(/nodes\/a\/proxy/, (_, response) => response.writeHead(503).end());
  await fleet.rounds(5);
  await fleet.app.stop();
  await fleet.start();
  await fleet.rounds();
  const seen = async (level) =>
    Object.values(await prod.metrics(level, 'component { alive lastSeenAt }')).at(-1).component;
  for (const level of ['CLAIM', 'NAMESPACE'])
    expect(await seen(level)).toMatchObject({ alive: true, lastSeenAt: iso(0) });

  mend();
  await fleet.rounds();
  expect(await received()).toEqual([...Array(7).fill(null), 100]);
  expect(await seen('NAMESPACE')).toMatchObject({ alive: true, lastSeenAt: iso(7) });
});

test('a database that answers but takes no writes shows as a failure, which is logged once', async () => {
  const { fleet, prod } = await collecting();
  await sql(fleet.databaseUrl, 'ALTER TABLE round ADD CONSTRAINT never CHECK (false) NOT VALID');
  await fleet.rounds(3);
  expect(await prod.status()).toMatchObject({
    state: 'FAILING',
    nodesFailed: 2,
    problems: [{ node: null, message: expect.stringMatching(/could not be stored.*never/), since: iso(1.5) }],
  });
  expect(fleet.app.logged.filter(({ level }) => level === 'error')).toHaveLength(1);

  await sql(fleet.databaseUrl, 'ALTER TABLE round DROP CONSTRAINT never');
  await fleet.rounds();
  expect((await prod.status()).state).toBe('HEALTHY');
});

test('a restart within a slot does not scrape it again', async () => {
  const { fleet, prod } = await collecting();
  await fleet.app.stop();
  fleet.clock.advance(5000);
  await fleet.start();

  expect(prod.api.requests.filter(({ path }) => path.endsWith('/summary'))).toHaveLength(2);
  expect((await prod.status()).state).toBe('HEALTHY');
});

test("a node's first scrape after a restart closes what has gone, as of when it was last seen", async () => {
  const { fleet, prod } = await collecting();
  await fleet.rounds();
  await fleet.app.stop();
  prod.api.remove('Pod', 'shop', 'web');
  prod.pods.a = () => [];
  fleet.clock.advance(10 * MINUTE);
  await fleet.start();

  for (const level of ['POD', 'WORKLOAD', 'NAMESPACE', 'CLAIM']) {
    const [item] = Object.values(await prod.metrics(level, 'component { alive lastSeenAt }'));
    expect(item.component).toMatchObject({ alive: false, lastSeenAt: iso(1) });
  }
});

test('an interrupted round gets the totals that it would have had, from its stored frames', async () => {
  const { fleet, prod } = await collecting();
  await fleet.rounds();
  await sql(
    fleet.databaseUrl,
    `ALTER TABLE round ADD CONSTRAINT never CHECK (finished_at IS NULL) NOT VALID`,
  );
  await fleet.rounds();
  await fleet.app.stop();
  await sql(fleet.databaseUrl, 'ALTER TABLE round DROP CONSTRAINT never');
  await fleet.start();

  const selection = `window { coverage } cpu { usageCores { values } limitCores { values } } ${RECEIVED} storage { usedBytes { values } }`;
  expect((await prod.metrics('WORKLOAD', selection)).web).toMatchObject({
    window: { coverage: [1, 1, 1] },
    cpu: { usageCores: { values: [0.1, 0.1, 0.1] }, limitCores: { values: [1, 1, 1] } },
    network: { receiveBytesPerSecond: { values: [null, 100, 100] } },
    storage: { usedBytes: { values: [10 * MIB, 10 * MIB, 10 * MIB] } },
  });
  expect((await prod.metrics('CLAIM', selection)).data.storage.usedBytes.values).toEqual([MIB, MIB, MIB]);
  expect((await prod.metrics('CLUSTER', selection)).prod.cpu.usageCores.values).toEqual([2, 2, 2]);
  expect(prod.api.requests.filter(({ path }) => path.endsWith('/summary'))).toHaveLength(6);
});

test("a node's four frames commit together, or not at all", async () => {
  const { fleet, prod, received } = await collecting();
  await sql(fleet.databaseUrl, `ALTER TABLE storage_frame ADD CONSTRAINT never CHECK (start < '${iso(1)}')`);
  prod.pods.b = (time) => [podStats('late', time)];
  await fleet.rounds();
  await sql(fleet.databaseUrl, 'ALTER TABLE storage_frame DROP CONSTRAINT never');
  await fleet.rounds();

  expect(await received()).toEqual([null, null, 100]);
  expect((await prod.metrics('POD', 'component { firstSeenAt }')).late.component.firstSeenAt).toBe(iso(2));
  expect((await prod.get(`totals(range: ${SO_FAR}) { window { coverage } }`)).totals.window.coverage).toEqual(
    [1, 0, 1],
  );
});

test('while the database is down, rounds are gaps, baselines are kept and /healthz stays up', async () => {
  const { fleet, prod, received } = await collecting();
  const url = new URL(fleet.databaseUrl);
  const name = url.pathname.slice(1);
  url.pathname = '/postgres';
  await sql(url.href, `ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
  await sql(url.href, 'SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1', [
    name,
  ]);

  await fleet.rounds();
  expect((await fetch(`${fleet.app.url}/healthz`)).status).toBe(200);
  expect((await fetch(`${fleet.app.url}/readyz`)).status).toBe(503);

  await sql(url.href, `ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);
  await fleet.rounds();
  expect(await received()).toEqual([null, null, 100]);
  expect((await prod.status()).state).toBe('HEALTHY');
  expect((await fetch(`${fleet.app.url}/readyz`)).status).toBe(200);
});

test('after the interval changes, no moment counts twice, and steps and averages suit both intervals', async () => {
  const fleet = await startFleet({ intervalMs: 20_000 });
  const prod = await fleet.cluster();
  prod.pods.a = (time) => [podStats('web', time, { memory: time < T0 + MINUTE ? 100 : 400 })];
  await prod.register();
  await fleet.rounds();
  await fleet.app.stop();
  // At 0:45, the slot from 0:30 to 1:00 overlaps the stored round from 0:20 to 0:40.
  fleet.clock.advance(15_000);
  await fleet.start({ intervalMs: 30_000 });
  await fleet.rounds(2);

  const { web } = await prod.metrics(
    'POD',
    'window { stepSeconds } memory { workingSetBytes { values average measuredSeconds } }',
  );
  expect(web.window.stepSeconds).toBe(60);
  expect(web.memory.workingSetBytes).toEqual({ values: [100, 400], average: 280, measuredSeconds: 100 });
});

test('a clock that jumps far ahead and back again does not stop collection', async () => {
  const { fleet, prod } = await collecting();
  const year = 365 * 1440 * MINUTE;
  fleet.clock.advance(year);
  await fleet.rounds();
  fleet.clock.advance(-year);
  await fleet.rounds(2);

  expect(await prod.status()).toMatchObject({ state: 'HEALTHY', lastRoundAt: iso(3.5) });
  expect((await prod.metrics('NODE', 'cpu { usageCores { values } }')).a.cpu.usageCores.values).toEqual([
    1,
    null,
    1,
    1,
  ]);
});

test('a damaged frame is an error for its range, and stops neither other ranges nor collection', async () => {
  const { fleet, prod, received } = await collecting();
  await fleet.rounds();
  await fleet.app.stop();
  await sql(
    fleet.databaseUrl,
    `UPDATE cpu_frame SET data = set_byte(data, 9, get_byte(data, 9) # 1) WHERE start = $1`,
    [iso(0)],
  );
  await fleet.start();
  await fleet.rounds();

  const cores = (start) =>
    prod.request(`totals(range: { start: "${start}" }) { cpu { usageCores { values } } }`);
  expect((await cores(iso(0))).errors).toMatchObject([{ extensions: { code: 'DATA_DAMAGED' } }]);
  expect((await cores(iso(1))).data.cluster.totals.cpu.usageCores.values).toEqual([2, 2]);
  expect(await received()).toEqual([null, 100, 100]);
});

test('a damaged page and a full disk, as PostgreSQL reports them, are named, and the page does not stop collection', async () => {
  const { fleet, prod } = await collecting();
  await fleet.app.stop();
  // A view stands in for the partitions, and fails on reading the first round.
  await sql(
    fleet.databaseUrl,
    `CREATE FUNCTION fail(state text) RETURNS bytea LANGUAGE plpgsql AS $$ BEGIN RAISE 'invalid page' USING ERRCODE = state; END $$;
     ALTER TABLE cpu_frame RENAME TO stored;
     CREATE VIEW cpu_frame AS SELECT * FROM stored WHERE start > '${iso(0)}' OR fail('XX00' || sign(seconds)) IS NULL;
     ALTER TABLE audit_entry ADD CHECK (fail('53100') IS NULL) NOT VALID;
     ALTER TABLE round ADD CHECK (CASE WHEN slot > '${iso(1)}' THEN fail('53100') IS NULL END) NOT VALID`,
  );
  await fleet.start();
  await fleet.rounds();
  expect((await prod.status()).state).toBe('HEALTHY');

  expect(
    (await prod.request(`totals(range: ${SO_FAR}) { cpu { usageCores { values } } }`)).errors,
  ).toMatchObject([
    { message: expect.stringContaining('invalid page'), extensions: { code: 'DATA_DAMAGED' } },
  ]);
  expect(
    (await fleet.app.request(`mutation { clusterDelete(id: "${prod.id}") { deletedId } }`)).errors,
  ).toMatchObject([
    { message: expect.stringContaining('disk is full'), extensions: { code: 'DATABASE_UNAVAILABLE' } },
  ]);
  await fleet.rounds();
  expect((await prod.status()).problems).toMatchObject([
    { message: expect.stringContaining('disk is full') },
  ]);
});

test('credentials under a forgotten secret key are a stated problem', async () => {
  const { fleet, prod } = await collecting();
  await fleet.app.stop();
  const [{ name }] = await sql(fleet.databaseUrl, 'SELECT name FROM secret_key');
  await fleet.start({ secretKey: 'some-other-secret-key', forgetSecretKey: name });
  await fleet.rounds();

  expect(await prod.status()).toMatchObject({
    state: 'FAILING',
    problems: [{ node: null, message: expect.stringMatching(/KUBETIDE_SECRET_KEY/) }],
  });
});
