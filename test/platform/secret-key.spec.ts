import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { DataSource } from 'typeorm';
import { createLog } from '#platform/config';
import { startPrivatePostgres } from '#platform/database/light';
import { CredentialCipher, blockKeyRotation } from '#platform/secrets';
import { receiverAudience } from '../../libs/features/notifications/src/receivers/receiver.entity.js';
import { adoptSecretKey } from '../../libs/platform/secrets/src/secret-key/adopt-key.js';
import { sealedColumns } from '../../libs/platform/secrets/src/secret-key/sealed-columns.js';
import { startApp } from '../support/app.js';
import { runBuilt, startBuilt } from '../support/built-server.js';
import { eventually } from '../support/fleet.js';
import { sql } from '../support/sql.js';

const [OLD, NEW, THIRD] = ['the-old-secret-key', 'the-new-secret-key', 'the-third-secret-key'];
const ROTATION = { secretKey: NEW, previousSecretKey: OLD };
const SERVER = 'https://prod.invalid:6443';
const SECRETS = [{ token: 'hunter2' }, { url: 'https://hook.invalid/hunter2', token: null }];
const createCluster = (name) => `mutation { clusterCreate(input: {
  name: "${name}", enabled: false, connection: { server: "${name}.invalid:6443", token: "hunter2" } }) { cluster { id } } }`;
const createReceiver = (name) => `mutation { receiverCreate(input: {
  name: "${name}", kind: WEBHOOK, enabled: false, url: "${SECRETS[1].url}" }) { receiver { id } } }`;

// One server stays up with the old key, and each test begins with the database as that server left it.
let dataDir, postgres, app, original, logged;
const run = (text, parameters = []) => sql(app.databaseUrl, text, parameters);
const stored = async () =>
  (await run('SELECT key.*, sealed_credentials, sealed_address FROM secret_key key, cluster, receiver'))[0];

beforeAll(async () => {
  dataDir = mkdtempSync(join(tmpdir(), 'kubetide-rotation-'));
  postgres = await startPrivatePostgres({ dataDir, log: createLog('silent') });
  app = await startApp({ databaseUrl: postgres.url, secretKey: OLD });
  await app.query(createCluster('prod'));
  await app.query(createReceiver('hook'));
  original = await stored();
});
beforeEach(async () => {
  logged = [];
  await run(
    `WITH key AS (UPDATE secret_key SET name = $1, proof = $2), clusters AS (UPDATE cluster SET sealed_credentials = $3)
     UPDATE receiver SET sealed_address = $4`,
    Object.values(original),
  );
});
afterAll(async () => {
  await stop();
  rmSync(dataDir, { recursive: true });
});

async function stop() {
  await app?.stop();
  await postgres?.stop();
  app = postgres = undefined;
}

/** What a starting server does about its key. */
function start(settings) {
  const record = (fields, message) => logged.push({ ...fields, message });
  return adoptSecretKey(app.nest.get(DataSource), settings, { info: record, warn: record });
}

async function openedBy(cipher) {
  const row = await stored();
  return [
    cipher.open(row.sealed_credentials, SERVER),
    cipher.open(row.sealed_address, receiverAudience('https://hook.invalid')),
  ];
}

test('every column of bytes is either re-encrypted by a rotation, or known to hold no envelope', async () => {
  const columns = await run(
    `SELECT relname || '.' || attname AS name FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
     WHERE atttypid IN ('bytea'::regtype, 'bytea[]'::regtype) AND relkind IN ('r', 'p') AND NOT relispartition
       AND relnamespace = current_schema()::regnamespace`,
  );
  const others = ['api_key.digest', 'person_session.digest', 'secret_key.proof'];
  const sealed = sealedColumns(app.nest.get(DataSource)).map(({ table, column }) => `${table}.${column}`);
  const names = columns.map(({ name }) => name).filter((name) => !/_(frame|block|rollup)\.data$/.test(name));
  expect(names.sort()).toEqual([...sealed, ...others].sort());
});

test('a wrong key is refused with the remedies, and changes nothing', async () => {
  await expect(start({ secretKey: NEW })).rejects.toThrow(
    /restore secret\.key[^]*KUBETIDE_PREVIOUS_SECRET_KEY[^]*KUBETIDE_FORGET_SECRET_KEY=\w{8}\./,
  );
  await expect(start({ secretKey: NEW, previousSecretKey: THIRD })).rejects.toThrow(/nor is KUBETIDE_PREV/);
  await expect(start({ secretKey: NEW, forgetSecretKey: 'true' })).rejects.toThrow(/is not the one/);
  await expect(start({ secretKey: OLD, previousSecretKey: OLD })).rejects.toThrow(/is the same as/);
  expect(await stored()).toEqual(original);
});

test('where no key is on record yet, the stored secrets tell which is right', async () => {
  await run('UPDATE secret_key SET proof = NULL');
  await expect(start({ secretKey: NEW })).rejects.toThrow(/is not the one/);
  await start({ secretKey: OLD });
  expect((await stored()).proof).not.toBeNull();
});

test('servers that start together rotate once, and say that the old key can go', async () => {
  const [cipher] = await Promise.all([start(ROTATION), start(ROTATION)]);
  expect(logged.map(({ reencrypted }) => reencrypted).sort()).toEqual([0, 2]);
  expect(logged[0].message).toMatch(/can be dropped/);
  expect(await openedBy(cipher)).toEqual(SECRETS);
  await start({ secretKey: NEW });
  await expect(start({ secretKey: OLD })).rejects.toThrow(/is not the one/);
});

test('a rotation that fails halfway leaves everything under the old key', async () => {
  await run('ALTER TABLE receiver ADD CONSTRAINT frozen CHECK (false) NOT VALID');
  await expect(start(ROTATION)).rejects.toThrow(/frozen/);
  await run('ALTER TABLE receiver DROP CONSTRAINT frozen');
  expect(await stored()).toEqual(original);
});

test('a rotation waits for a secret that is being stored, and takes it along', async () => {
  const old = app.nest.get(CredentialCipher);
  let rotation;
  await app.nest.get(DataSource).transaction(async (manager) => {
    await blockKeyRotation(manager, old);
    rotation = start(ROTATION);
    await eventually(async () => (await run('SELECT FROM pg_locks WHERE NOT granted')).length > 0);
    const sealed = old.seal({ token: 'late' }, SERVER);
    await manager.query('UPDATE cluster SET sealed_credentials = $1', [sealed]);
  });
  expect(await openedBy(await rotation)).toEqual([{ token: 'late' }, SECRETS[1]]);
});

test('a server that still has the old key stores no secret', async () => {
  await start(ROTATION);
  for (const mutation of [createCluster('late'), createReceiver('late')])
    expect((await app.request(mutation)).errors).toMatchObject([
      { extensions: { code: 'SECRET_KEY_CHANGED' } },
    ]);
  expect(await run('SELECT FROM cluster UNION ALL SELECT FROM receiver')).toHaveLength(2);
});

test('a lost key is forgotten once, and its secrets come back if it turns up', async () => {
  const forgetSecretKey = original.name;
  await start({ secretKey: NEW, forgetSecretKey });
  expect(logged).toContainEqual({ unreadable: 2, message: expect.stringMatching(/Enter them again/) });
  await expect(start({ secretKey: THIRD, forgetSecretKey })).rejects.toThrow(/is not the one/);
  expect(await openedBy(await start(ROTATION))).toEqual(SECRETS);
});

test('an order to forget is spent even by a start that did not need it', async () => {
  await start({ secretKey: OLD, forgetSecretKey: original.name });
  await expect(start({ secretKey: NEW, forgetSecretKey: original.name })).rejects.toThrow(/is not the one/);
});

test('a database that a newer server has migrated is refused, and left as it is', async () => {
  await run(`UPDATE migrations SET name = 'Later1999999999999' WHERE name LIKE 'SecretKey%'`);
  const before = await run('SELECT * FROM migrations ORDER BY id');
  await expect(startApp({ databaseUrl: app.databaseUrl, ...ROTATION })).rejects.toThrow(
    /does not know: Later1999999999999\. Nothing was changed/,
  );
  expect(await run('SELECT * FROM migrations ORDER BY id')).toEqual(before);
  expect(await stored()).toEqual(original);
  await run(`UPDATE migrations SET name = 'SecretKey1767140100000' WHERE name LIKE 'Later%'`);
});

test('a newer server with a wrong key does not migrate, which would stop the others', async () => {
  const [{ name }] = await run('DELETE FROM migrations WHERE timestamp = 1767484810000 RETURNING name');
  const settings = { KUBETIDE_DATABASE_URL: app.databaseUrl, KUBETIDE_ADMIN_KEY: THIRD };
  const wrong = await runBuilt(['serve'], { ...settings, KUBETIDE_SECRET_KEY: NEW });
  // With the right key it tries, and fails since the migration's work is there already.
  const right = await runBuilt(['serve'], { ...settings, KUBETIDE_SECRET_KEY: OLD });
  await run('INSERT INTO migrations (timestamp, name) VALUES ($1, $2)', [name.slice(-13), name]);
  expect(wrong).toMatchObject({ stdout: '', stderr: expect.stringMatching(/is not the one/) });
  expect(JSON.parse(right.stdout).msg).toContain(`"${name}" failed`);
});

test('a start that is refused for another reason leaves the key alone', async () => {
  const settings = {
    KUBETIDE_DATABASE_URL: app.databaseUrl,
    KUBETIDE_ADMIN_KEY: THIRD,
    KUBETIDE_SECRET_KEY: NEW,
    KUBETIDE_PREVIOUS_SECRET_KEY: OLD,
  };
  const slips = [
    { KUBETIDE_LISTEN: new URL(app.url).host },
    { KUBETIDE_IN_CLUSTER: 'home', KUBETIDE_IN_CLUSTER_SERVER: SERVER, KUBETIDE_IN_CLUSTER_DIR: dataDir },
  ];
  for (const slip of slips) {
    const { code, stderr } = await runBuilt(['serve'], { ...settings, ...slip });
    expect([code, stderr]).toEqual([1, expect.stringContaining(Object.keys(slip)[0])]);
  }
  expect(await stored()).toEqual(original);
});

test('a user who may not create tables is told how to mend that', async () => {
  await run('CREATE ROLE stranger LOGIN');
  await run('CREATE DATABASE theirs');
  const url = Object.assign(new URL(app.databaseUrl), { pathname: '/theirs' });
  url.search += `${url.search ? '&' : ''}options=${encodeURIComponent('-c role=stranger')}`;
  const settings = { KUBETIDE_DATABASE_URL: url.href, KUBETIDE_ADMIN_KEY: THIRD, KUBETIDE_SECRET_KEY: NEW };
  expect((await runBuilt(['serve'], settings)).stderr).toMatch(/^kubetide: .*permission denied.*OWNER TO/);
});

// Last, because the built command takes over the data folder.
test('a missing secret.key stops the start, and is made anew only to replace the previous key', async () => {
  await stop();
  const [settings, path] = [{ KUBETIDE_DATA_DIR: dataDir }, join(dataDir, 'secret.key')];
  expect(await runBuilt(['serve'], settings)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^kubetide: The secret key .* is not the one/),
  });
  expect(existsSync(path)).toBe(false);

  const server = await startBuilt({ ...settings, KUBETIDE_PREVIOUS_SECRET_KEY: `${OLD}\n` });
  await server.stop();
  expect(server.lines.join()).toContain('"reencrypted":2');
  expect(readFileSync(path, 'utf8')).toMatch(/^[0-9a-f]{64}\n$/);
});
