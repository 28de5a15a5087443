import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { migrations } from '#migrations';
import { placementOf } from '#platform/database';
import { entities } from '../../apps/server/src/entities.js';
import { startApp } from '../support/app.js';
import { runBuilt } from '../support/built-server.js';
import { startPostgres } from '../support/database.js';
import { sql } from '../support/sql.js';

// These need no Citus. Those that do are in citus.spec.ts.

/** Up to this one, migrations run before a database is distributed. */
const BEFORE_CITUS = 1767140500000;

const DISTRIBUTED_TABLES = placementOf(entities).all;

/** The tables that are meant to stay on the coordinator. List a new table here, or mark its entity `@Distributed`. */
const LOCAL_TABLES = [
  // Workers never see credentials or keys.
  'cluster',
  'secret_key',
  'api_key',
  'person_session',
  'role_binding',
  'audit_entry',
  // An alert commits together with its messages, and a receiver's messages are ordered across clusters.
  'alert',
  'alert_rule',
  'silence',
  'receiver',
  'outbox_group',
  'outbox_entry',
  // Replicas read these across clusters. A lease's row lock lasts until the worker has committed.
  'lease',
  'replica',
  'remote_write_cursor',
  'price',
  'config_file',
  'config_file_replica',
  'migrations',
];

let postgres, databaseUrl;
const namesFrom = async (text, values) => (await sql(databaseUrl, text, values)).map(({ name }) => name);

beforeAll(async () => {
  postgres = await startPostgres();
  databaseUrl = await postgres.createDatabase();
  await (await startApp({ databaseUrl })).stop();
});

afterAll(() => postgres.stop());

test('every table is either distributed or local', async () => {
  const tables = await namesFrom(
    `SELECT relname AS name FROM pg_class
     WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition`,
  );
  const placed = [...DISTRIBUTED_TABLES, ...LOCAL_TABLES];
  expect(tables.filter((table) => placed.filter((name) => name === table).length !== 1)).toEqual([]);
  expect(tables).toEqual(expect.arrayContaining(DISTRIBUTED_TABLES));
});

test('a distributed table has a primary key, and all of its keys begin with an integer cluster_id', async () => {
  const fit = await namesFrom(
    `SELECT name FROM unnest($1::text[]) AS name
       JOIN pg_index ON indrelid = name::regclass AND (indisunique OR indisexclusion)
       LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
         AND attname = 'cluster_id' AND atttypid = 'integer'::regtype
     GROUP BY name HAVING bool_or(indisprimary) AND bool_and(attname IS NOT NULL)`,
    [DISTRIBUTED_TABLES],
  );
  expect(fit.sort()).toEqual(DISTRIBUTED_TABLES.toSorted());
});

test('a distributed table has no foreign key, identity column or trigger', async () => {
  const unfit = await namesFrom(
    `SELECT name FROM unnest($1::text[]) AS name
     WHERE EXISTS (SELECT FROM pg_constraint WHERE contype = 'f' AND name::regclass IN (conrelid, confrelid))
        OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = name::regclass AND attidentity <> '')
        OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = name::regclass)`,
    [DISTRIBUTED_TABLES],
  );
  expect(unfit).toEqual([]);
});

test('a later migration alters or indexes a distributed table in a query of its own, as Citus demands', async () => {
  const altersOne = new RegExp(
    `\\b(ALTER|DROP)\\s+INDEX|\\b(ALTER\\s+TABLE|INDEX\\b[^;]*\\bON)\\s+(${DISTRIBUTED_TABLES.join('|')})\\b`,
    'i',
  );
  const refused = [];
  for (const Migration of migrations) {
    const query = (text) => {
      if (altersOne.test(text) && /;\s*\S/.test(text)) refused.push(Number(Migration.name.slice(-13)));
      return [];
    };
    await new Migration().up({ query, manager: { query } });
  }
  // One from before shows that the check sees such a query.
  expect(refused).toContain(1767139300000);
  expect(refused.filter((number) => number > BEFORE_CITUS)).toEqual([]);
});

test.each([
  [[], /The private database cannot be distributed/],
  [['--database-url', 'mysql://u:hunter2@h/d'], /KUBETIDE_DATABASE_URL \(--database-url\) must be a URL/],
  [['--shards', '2.5'], /--shards must be a whole number from 1 to 256/],
])('db distribute %j is refused', async (flags, message) => {
  const { code, stderr } = await runBuilt(['db', 'distribute', ...flags]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect(stderr).not.toContain('hunter2');
});

test('db distribute refuses a database without Citus, and leaves it empty', async () => {
  const url = Object.assign(new URL(databaseUrl), { pathname: `${new URL(databaseUrl).pathname}_bare` });
  const name = url.pathname.slice(1);
  await sql(databaseUrl, `CREATE DATABASE ${name}`);
  try {
    const { code, stderr } = await runBuilt(['db', 'distribute'], { KUBETIDE_DATABASE_URL: url.href });
    expect([code, stderr]).toEqual([
      1,
      expect.stringMatching(/Citus is not installed|lacks the Citus extension/),
    ]);
    expect(await sql(url.href, `SELECT FROM pg_tables WHERE schemaname = 'public'`)).toEqual([]);
  } finally {
    await sql(databaseUrl, `DROP DATABASE ${name}`);
  }
});
