import { randomUUID } from 'node:crypto';
import { findCitus } from './citus.js';
import { sql } from './sql.js';

const givenUrl = process.env.KUBETIDE_TEST_DATABASE_URL;
const serverUrl = givenUrl || process.env[`KUBETIDE_TEST_WORKER_DATABASE_${process.env.JEST_WORKER_ID}`];
const TEMPLATE = 'migrated';

const newName = () => `test_${randomUUID().replaceAll('-', '')}`;
const urlOf = (name) => Object.assign(new URL(serverUrl), { pathname: `/${name}` }).href;

/** The first file of each worker makes the template. It gets its name last, so that half of one is never copied. */
async function ensureTemplate() {
  if ((await sql(serverUrl, 'SELECT FROM pg_database WHERE datname = $1', [TEMPLATE])).length > 0) return;
  const [{ DataSource }, { migrations }] = await Promise.all([import('typeorm'), import('#migrations')]);
  const draft = newName();
  await sql(serverUrl, `CREATE DATABASE ${draft}`);
  const dataSource = new DataSource({
    type: 'postgres',
    extra: { connectionString: urlOf(draft) },
    installExtensions: false,
    migrations,
  });
  await dataSource.initialize();
  await dataSource.runMigrations({ transaction: 'each' });
  await dataSource.destroy();
  await sql(serverUrl, `ALTER DATABASE ${draft} RENAME TO ${TEMPLATE}`);
}

/**
 * Gives one test file databases on a real PostgreSQL. On Citus, they are distributed, unless `bare` is set. With
 * `migrated`, they may be copies of a migrated one, which is quicker than migrating each.
 */
export async function startPostgres({ bare = false, migrated = false } = {}) {
  const citus = !bare && givenUrl && (await findCitus(givenUrl));
  if (citus) return citus;
  // A given server outlives the run, so a template there would become stale.
  const copies = migrated && !givenUrl;
  if (copies) await ensureTemplate();
  const names = [];
  return {
    async createDatabase() {
      const name = newName();
      await sql(serverUrl, `CREATE DATABASE ${name} ${copies ? `TEMPLATE ${TEMPLATE}` : ''}`);
      names.push(name);
      return urlOf(name);
    },
    async stop() {
      for (const name of names) await sql(serverUrl, `DROP DATABASE ${name} WITH (FORCE)`);
    },
  };
}
