import { Duplex, PassThrough, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync, gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { extract, pack } from 'tar-stream';
import { DataSource } from 'typeorm';
import { Maintenance } from '#core/storage';
import { openArchive, restore, takeSnapshot, writeArchive } from '#features/backup';
import { migrations } from '#migrations';
import { answersTo, readFixtures } from '../stored-data/fixtures.js';
import { startApp } from '../support/app.js';
import { backUp, bytesOf, restoreInto } from '../support/backup.js';
import { startPostgres } from '../support/database.js';
import { eventually, SO_FAR, useFleets } from '../support/fleet.js';
import { createKey } from '../support/keys.js';
import { ManualClock, MINUTE } from '../support/manual-clock.js';
import { podStats } from '../support/objects.js';
import { startSilentProxy } from '../support/silent-proxy.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();
const [fixture] = readFixtures();

const nameOf = (url) => new URL(url).pathname.slice(1);
const OUR_RELATIONS = `pg_class WHERE relnamespace = 'public'::regnamespace`;
const relations = (url) => sql(url, `SELECT relname FROM ${OUR_RELATIONS}`);

/** Every row, sequence and partition. */
async function contents(url) {
  const tables = await sql(
    url,
    `SELECT relname, reloptions, pg_get_expr(relpartbound, oid) AS bounds,
       ARRAY(SELECT attstorage::text FROM pg_attribute WHERE attrelid = oid AND attnum > 0 ORDER BY attnum) AS storage,
       query_to_xml(format('SELECT t::text FROM %I t ORDER BY 1', relname), false, false, '') AS rows
     FROM ${OUR_RELATIONS} AND relkind = 'r' AND relname NOT IN ('migrations', 'lease', 'replica', 'person_session') ORDER BY 1`,
  );
  const sequences = await sql(
    url,
    `SELECT sequencename, last_value FROM pg_sequences
     WHERE schemaname = 'public' AND sequencename <> 'migrations_id_seq' ORDER BY 1`,
  );
  return { tables, sequences };
}

/** The backup again, with a sound checksum, once `edit` has had its members by name and its manifest. */
async function edited(backup, edit) {
  const members = new Map();
  const source = extract();
  source.end(gunzipSync(backup));
  for await (const entry of source) members.set(entry.header.name, (await buffer(entry)).toString());
  const manifest = JSON.parse(members.get('manifest.json'));
  edit({ members, manifest, table: (wanted) => manifest.tables.find(({ name }) => name === wanted) });
  members.set('manifest.json', JSON.stringify(manifest));
  const tar = pack();
  for (const [name, content] of members) tar.entry({ name }, content);
  tar.finalize();
  return gzipSync(await buffer(tar));
}

let postgres;
beforeAll(async () => {
  postgres = await startPostgres({ bare: true });
});
afterAll(() => postgres.stop());

describe('a round trip', () => {
  let source, backup;

  beforeAll(async () => {
    source = await postgres.createDatabase();
    await restoreInto(source, fixture.backup);
    // Several parts' worth, in rows that end anywhere; and defaults under which values would be spelled otherwise.
    await sql(
      source,
      `INSERT INTO autoscaling SELECT id, to_jsonb(repeat(E'a\\n\\\\.', id * 10)) FROM generate_series(100, 300) AS id;
       UPDATE alert SET value = 0.1::float8 + 0.2;
       ALTER DATABASE ${nameOf(source)} SET extra_float_digits = -5;
       ALTER DATABASE ${nameOf(source)} SET DateStyle = 'SQL, DMY';
       ALTER DATABASE ${nameOf(source)} SET TimeZone = 'Asia/Kolkata'`,
    );
    backup = await backUp(source);
    await sql(source, `ALTER DATABASE ${nameOf(source)} RESET ALL`);
  });

  test('keeps every row, partition and sequence', async () => {
    const target = await postgres.createDatabase();
    await restoreInto(target, backup);
    expect(await contents(target)).toEqual(await contents(source));
    expect(gunzipSync(backup).includes('tables/autoscaling/00000002')).toBe(true);
  });

  test("counts a table's rows even if PostgreSQL's count arrives after them", async () => {
    const copyDone = Buffer.from('c\0\0\0\x04');
    async function* pauseAfterRows(chunks) {
      for await (const chunk of chunks) {
        const end = chunk.indexOf(copyDone) + copyDone.length;
        yield chunk.subarray(0, end);
        if (chunk.includes(copyDone)) await sleep(20);
        yield chunk.subarray(end);
      }
    }
    const proxy = await startSilentProxy(source, () => Duplex.from(pauseAfterRows).on('error', () => {}));
    const delayed = await backUp(proxy.url).finally(proxy.stop);
    expect((await restoreInto(await postgres.createDatabase(), delayed)).totals.cluster).toBe(2);
  });

  test('holds no credential and no key', () => {
    const text = gunzipSync(backup).toString();
    for (const secret of [
      'prod-token',
      'hook-token',
      fixture.settings.secretKey,
      fixture.questions.viewer.key,
    ]) {
      expect(text).not.toContain(secret);
      expect(text).not.toContain(Buffer.from(secret).toString('hex'));
    }
  });

  test('takes the place of a first start, once that server has stopped, but never of data', async () => {
    const databaseUrl = await postgres.createDatabase();
    const first = await startApp({ databaseUrl });
    await expect(restoreInto(databaseUrl, backup)).rejects.toThrow('A kubetide server is using the database');
    await first.stop();
    await restoreInto(databaseUrl, backup);
    await expect(restoreInto(databaseUrl, backup)).rejects.toThrow('already holds data');

    const clock = new ManualClock(Date.parse(fixture.now));
    const app = await startApp({ databaseUrl, clock, ...fixture.settings });
    try {
      expect(await answersTo(app, fixture.questions)).toEqual(fixture.answers);
      expect((await createKey({ app }, { name: 'Next' })).apiKey.id).toBe('3');
    } finally {
      await app.stop();
    }
  });

  test('finds a table by itself, and a restore leaves out one that no migration makes', async () => {
    await sql(source, `CREATE TABLE "my ""notes""/x" AS SELECT 'a' AS note`);
    const { skippedTables } = await restoreInto(await postgres.createDatabase(), await backUp(source));
    expect(skippedTables).toEqual(['my "notes"/x']);
  });

  test('a backup fails if its output does, or its connection', async () => {
    const full = new PassThrough({ write: (_chunk, _encoding, done) => done(new Error('no space left')) });
    const snapshot = await takeSnapshot(source);
    await expect(writeArchive(snapshot, full)).rejects.toThrow('no space left');
    await snapshot.close();

    const doomed = await takeSnapshot(source);
    await sql(
      source,
      `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
       WHERE application_name = 'kubetide backup' AND datname = current_database()`,
    );
    await expect(bytesOf(doomed)).rejects.toThrow(/connection/i);
  });
});

test('an older backup gets the schema of its time, and a server then migrates it', async () => {
  const [first] = migrations;
  const old = await edited(fixture.backup, ({ members, manifest, table }) => {
    const columns = table('cluster').columns.filter((column) => column !== 'capture_logs');
    Object.assign(manifest, { migrations: [first.name], tables: [{ ...table('cluster'), columns }] });
    const rows = members.get('tables/cluster/00000001').replace(/\tt$/gm, '');
    for (const name of [...members.keys()].slice(1)) members.delete(name);
    members.set('tables/cluster/00000001', rows).set('totals.json', '{ "cluster": 2 }');
  });
  const databaseUrl = await postgres.createDatabase();
  await restoreInto(databaseUrl, old);
  expect(await sql(databaseUrl, 'SELECT name FROM migrations')).toEqual([{ name: first.name }]);

  const app = await startApp({ databaseUrl, ...fixture.settings });
  const { clusters } = await app.query('{ clusters { name captureLogs } }').finally(app.stop);
  expect(clusters).toEqual(['prod', 'staging'].map((name) => ({ name, captureLogs: true })));
});

test('a migration waits for a backup without holding up a table, and a start with nothing to migrate does not wait', async () => {
  const databaseUrl = await postgres.createDatabase();
  await restoreInto(databaseUrl, fixture.backup);
  const start = () => startApp({ databaseUrl, ...fixture.settings });
  await (await start()).stop();
  const current = await takeSnapshot(databaseUrl);
  await (await start()).stop();
  await current.close();

  const dataSource = await new DataSource({ type: 'postgres', url: databaseUrl, migrations }).initialize();
  await dataSource.undoLastMigration().finally(() => dataSource.destroy());
  const outdated = await takeSnapshot(databaseUrl);
  const starting = start();
  const waits = () =>
    sql(
      databaseUrl,
      `SELECT wait_event FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`,
    );
  await eventually(async () => (await waits()).length > 0);
  expect(await waits()).toEqual([{ wait_event: 'advisory' }]);
  await outdated.close();
  const app = await starting;
  await app.stop();
  expect(app.logged.filter(({ level }) => level === 'info').slice(0, 2)).toMatchObject([
    { message: expect.stringMatching(/^Waiting for a backup/) },
    { migrations: [migrations.at(-1).name] },
  ]);
});

test('rounds and sealing go on during a backup, which holds its moment, with the partitions that were then due to go', async () => {
  const fleet = await startFleet({ intervalMs: 30 * MINUTE });
  const prod = await fleet.cluster();
  prod.pods.a = (time) => [podStats('web', time, { memory: time % 1_000_003 })];
  await prod.register();
  await fleet.rounds(1);
  const question = `{ clusters { totals(range: ${SO_FAR}, step: "30m") { memory { workingSetBytes { values } } }
    metrics(level: POD, range: ${SO_FAR}, step: "30m") { items { memory { workingSetBytes { values } } } } } }`;
  const [then, answer] = [fleet.clock.now(), await fleet.app.query(question)];
  const before = await contents(fleet.databaseUrl);
  const snapshot = await takeSnapshot(fleet.databaseUrl);

  const pass = () => fleet.app.nest.get(Maintenance).run(fleet.clock.now());
  await fleet.rounds(3);
  await pass();
  const dropping = pass().then(pass);
  const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'DROP TABLE%'`;
  await eventually(async () => (await sql(fleet.databaseUrl, waiting)).length > 0);
  await fleet.rounds(1);
  expect(await prod.status()).toMatchObject({ state: 'HEALTHY' });
  expect(await sql(fleet.databaseUrl, 'SELECT FROM round WHERE nodes_collected = 1')).toHaveLength(6);
  const backup = await bytesOf(snapshot);
  await dropping;
  expect(await relations(fleet.databaseUrl)).not.toContainEqual({ relname: 'cpu_frame_2026030210' });

  const databaseUrl = await postgres.createDatabase();
  await restoreInto(databaseUrl, backup);
  expect(await contents(databaseUrl)).toEqual(before);
  const servers = 'SELECT FROM lease UNION ALL SELECT FROM replica';
  expect(await sql(fleet.databaseUrl, servers)).toHaveLength(2);
  expect(await sql(databaseUrl, servers)).toEqual([]);
  const app = await startApp({ databaseUrl, clock: new ManualClock(then), intervalMs: 30 * MINUTE });
  expect(await app.query(question).finally(app.stop)).toEqual(answer);
});

describe('a restore that fails leaves nothing behind', () => {
  const { backup } = fixture;
  const flipped = (at) => backup.map((byte, index) => (index === at ? byte ^ 1 : byte));
  const editing = (edit) => () => edited(backup, edit);
  const partition = (change) =>
    editing(({ table }) => Object.assign(table('cpu_frame').partitions[0], change));
  const withManyRows = (firstRows) =>
    editing(({ members }) => {
      const totals = members.get('totals.json');
      members.delete('totals.json');
      for (let part = 100; part < 116; part++)
        members.set(`tables/autoscaling/${part}`, `${firstRows}${part}\t"${'a'.repeat(2 ** 20)}"\n`);
      members.set('totals.json', totals);
    });
  let target;

  beforeAll(async () => {
    target = await postgres.createDatabase();
  });

  test.each([
    ['an empty file', () => Buffer.alloc(0), 'it is empty'],
    ['text', () => Buffer.from('-- PostgreSQL database dump\n'), 'not a kubetide backup'],
    ['another gzip file', () => gzipSync('SELECT 1;\n'.repeat(100)), 'not a kubetide backup'],
    [
      "another program's archive",
      editing(({ manifest }) => delete manifest.program),
      'not a kubetide backup',
    ],
    ['all but its last byte', () => backup.subarray(0, -1), 'ends early'],
    ['a changed bit', () => flipped(backup.length >> 1), 'damaged'],
    ['a wrong checksum', () => flipped(backup.length - 6), 'damaged'],
    ['two backups in one', () => Buffer.concat([backup, backup]), 'more follows its end'],
    ['a missing part', editing(({ members }) => members.delete('tables/round/00000001')), '0 rows of round'],
    ['a newer format', editing(({ manifest }) => (manifest.format = 99)), 'newer kubetide'],
    [
      'a newer migration',
      editing(({ manifest }) => manifest.migrations.push('Next1')),
      /newer kubetide.*Next1/,
    ],
    ['SQL for a column', editing(({ table }) => table('day').columns.push('a); --')), 'lacks the columns'],
    ['SQL for a name', partition({ name: 'cpu_frame_1"; --' }), 'bad value'],
    ['SQL for an option', partition({ options: ['fillfactor=50); --'] }), 'bad value'],
    ['SQL for bounds', partition({ bounds: 'FOR VALUES FROM (now()) TO (true)' }), 'bad value'],
    ['a bad row early in a large table', withManyRows('bad\n'), 'in autoscaling, invalid input'],
    [
      'a large table that is cut short',
      async () => (await withManyRows('')()).subarray(0, -30_000),
      'ends early',
    ],
    [
      'a row that would steer a terminal',
      editing(({ members }) => members.set('tables/alert/00000001', '\x1b[2J\n')),
      /^The backup is damaged\P{C}*$/u,
    ],
  ])('%s', async (_, make, message) => {
    await expect(restoreInto(target, await make())).rejects.toThrow(message);
    expect(await relations(target)).toEqual([]);
  });

  test('nor does one that is cut off in the middle, and the next succeeds', async () => {
    // Its own, since the last test's connection may not have ended yet.
    const target = await postgres.createDatabase();
    const input = new Readable({ read() {} });
    input.push(backup.subarray(0, backup.length / 2));
    const failure = restore(await openArchive(input), target).catch((error) => error);
    const cutOff = `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
      WHERE datname = current_database() AND query LIKE 'COPY%'`;
    await eventually(async () => (await sql(target, cutOff)).length > 0);
    input.push(backup.subarray(backup.length / 2));
    input.push(null);
    expect((await failure).message).toMatch(/connection/i);
    expect(await relations(target)).toEqual([]);
    expect((await restoreInto(target, backup)).totals.cluster).toBe(2);
  });
});
