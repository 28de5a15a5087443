import { afterAll, describe, expect, test } from '@jest/globals';
import pg from 'pg';
import { distribute, placementOf } from '#platform/database';
import { entities } from '../../apps/server/src/entities.js';
import { startApp } from '../support/app.js';
import { backUp, restoreInto } from '../support/backup.js';
import { runBuilt } from '../support/built-server.js';
import { findCitus } from '../support/citus.js';
import { SO_FAR, useFleets } from '../support/fleet.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { pod, podStats } from '../support/objects.js';
import { clusterWithPast, HOUR } from '../support/past.js';
import { sql } from '../support/sql.js';

const DISTRIBUTED_TABLES = placementOf(entities).all;

const serverUrl = process.env.KUBETIDE_TEST_DATABASE_URL;
const citus = serverUrl && (await findCitus(serverUrl));

const run = (url, ...flags) => runBuilt(['db', 'distribute', ...flags], { KUBETIDE_DATABASE_URL: url });
const distributedTables = async (url) =>
  sql(
    url,
    'SELECT logicalrelid::text AS name, colocationid FROM pg_dist_partition WHERE logicalrelid::text = ANY($1)',
    [DISTRIBUTED_TABLES],
  );

const QUESTIONS = `
  collection { state lastSuccessAt }
  metrics(level: POD, range: ${SO_FAR}) { totalCount items { component { name } memory { workingSetBytes { average max latest } } } }
  top: metrics(level: POD, rankBy: { metric: MEMORY_WORKING_SET_BYTES }, range: ${SO_FAR}) { items { component { name } } }
  incidents(range: ${SO_FAR}) { totalCount }
  recommendations { totalCount }
  rollouts(range: ${SO_FAR}) { totalCount }
  timeline(range: ${SO_FAR}) { totalCount }`;

(citus ? describe : describe.skip)('on Citus', () => {
  const startFleet = useFleets();
  afterAll(() => citus.stop());

  test('history is moved under a running server, after an interruption, with the same answers', async () => {
    const url = await citus.createUndistributed();
    const fleet = await startFleet({ databaseUrl: url });
    const clusters = [];
    for (const name of ['one', 'two', 'three']) {
      const podsAt = (time) => [{ name, node: 'a', workload: name, memory: 1 + (time - T0) / MINUTE }];
      clusters.push(await clusterWithPast(fleet, { name, podsAt }));
      await clusters.at(-1).live(T0, T0 + 3.5 * HOUR, 15 * MINUTE);
    }
    const answers = () => Promise.all(clusters.map((cluster) => cluster.get(QUESTIONS)));
    const before = await answers();
    expect(before[0].metrics.items[0].memory.workingSetBytes.max).toBe(196);

    const onDistributed = ([table]) => {
      if (table === 'memory_frame') throw new Error('Cut short');
    };
    await expect(distribute(url, { entities, shards: 3, log: { info() {} }, onDistributed })).rejects.toThrow(
      'Cut short',
    );
    expect(await answers()).toEqual(before);
    const live = await fleet.cluster('live');
    await live.register();
    expect(await live.status()).toMatchObject({ nodesCollected: 1, problems: [] });

    expect((await run(url, '--shards', '8')).stderr).toMatch(/have 3 shards already/);
    const { code, stdout } = await run(url);
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/^Distributed memory_block[^]*shards: 2[^]*shards: 1/),
    ]);
    expect(await answers()).toEqual(before);
    await fleet.rounds(2);
    expect(fleet.app.logged.filter(({ level }) => level === 'error')).toEqual([]);

    const tables = await distributedTables(url);
    expect(tables).toHaveLength(DISTRIBUTED_TABLES.length);
    expect(new Set(tables.map(({ colocationid }) => colocationid)).size).toBe(1);
    const stale = 'SELECT logicalrelid FROM pg_dist_partition WHERE pg_relation_size(logicalrelid) > 0';
    expect(await sql(url, stale)).toEqual([]);
    expect((await run(url)).stdout).toMatch(/^The tables are distributed already/);
  }, 180_000);

  test("a cluster's rounds and queries touch no other shard", async () => {
    const fleet = await startFleet();
    const prod = await fleet.cluster();
    await prod.register();
    const others = await sql(
      fleet.databaseUrl,
      `SELECT nodeport, string_agg(shard_name(logicalrelid, shardid), ', ') AS names
       FROM pg_dist_shard JOIN pg_dist_shard_placement USING (shardid)
       WHERE shardid <> get_shard_id_for_distribution_column(logicalrelid, $1::integer) GROUP BY 1`,
      [prod.id],
    );
    const holders = [];
    try {
      for (const url of citus.workerUrls(fleet.databaseUrl)) {
        const holder = new pg.Client(url);
        holders.push(holder);
        await holder.connect();
        const { names } = others.find(({ nodeport }) => nodeport === holder.port);
        await holder.query(
          `BEGIN; SET LOCAL citus.enable_manual_changes_to_shards = on; LOCK TABLE ${names}`,
        );
      }
      // A pod arrives, goes and comes back.
      await prod.change((api) => api.apply(pod('web')));
      for (const present of [true, true, false, true]) {
        prod.pods.a = (time) => (present ? [podStats('web', time)] : []);
        await fleet.rounds();
      }
      expect(await prod.get(QUESTIONS)).toMatchObject({ top: { items: [{ component: { name: 'web' } }] } });
    } finally {
      await Promise.all(holders.map((holder) => holder.end()));
    }
  });

  test('a backup is restored over distributed tables that are empty, and is then distributed again', async () => {
    const source = await startFleet();
    const past = await clusterWithPast(source, { podsAt: () => [{ name: 'web', node: 'a', memory: 7 }] });
    await past.live(T0, T0 + 1.5 * HOUR, 15 * MINUTE);
    const question = `{ clusters { ${QUESTIONS} } }`;

    const databaseUrl = await citus.createDatabase();
    expect(await restoreInto(databaseUrl, await backUp(source.databaseUrl))).toMatchObject({ onCitus: true });
    expect((await run(databaseUrl, '--shards', '2')).stdout).toMatch(/^Distributed cpu_frame[^]*clusters: 1/);
    const copy = await startApp({ databaseUrl, clock: source.clock });
    expect(await copy.query(question).finally(copy.stop)).toEqual(await source.app.query(question));
  }, 180_000);

  test("a later migration's table is distributed when a server starts", async () => {
    const fleet = await startFleet();
    await fleet.app.stop();
    await sql(fleet.databaseUrl, `SELECT undistribute_table('rollout')`);
    await fleet.start();
    expect(await distributedTables(fleet.databaseUrl)).toHaveLength(DISTRIBUTED_TABLES.length);
  });

  test('what is amiss is named, and nothing is changed', async () => {
    const refusal = async (url) => {
      const { code, stderr } = await run(url);
      expect(code).toBe(1);
      return stderr;
    };
    const bare = await citus.createEmpty();
    expect(await refusal(bare)).toMatch(/lacks the Citus extension/);
    await sql(bare, 'CREATE EXTENSION citus');
    expect(await refusal(bare)).toMatch(/has no Citus workers/);

    const url = await citus.createUndistributed();
    expect(await refusal(citus.workerUrls(url)[0])).toMatch(/This is a Citus worker/);
    const username = `${new URL(url).pathname.slice(1)}_user`;
    await sql(url, `CREATE ROLE ${username} LOGIN PASSWORD 'for-tests-only'`);
    const asUser = Object.assign(new URL(url), { username, password: 'for-tests-only' }).href;
    try {
      expect(await refusal(asUser)).toMatch(/may not create tables/);
      expect(await sql(url, `SELECT FROM pg_tables WHERE schemaname = 'public'`)).toEqual([]);
      expect((await run(url, '--shards', '2')).stdout).toMatch(/^Migrated the database/);
      expect(await refusal(asUser)).toMatch(/does not own the tables/);
    } finally {
      await sql(url, `DROP ROLE ${username}`);
    }
  });
});
