import { afterAll, beforeAll, expect, test } from '@jest/globals';
import pg from 'pg';
import { LOCKS, takeLock } from '#platform/database';
import { startPostgres } from '../support/database.js';
import { sql } from '../support/sql.js';

const CLUSTER_ID = 7;

/** The keys that running replicas use. One that changed would not exclude them during a rolling update. */
const KEYS = {
  migrations: `hashtext('kubetide migrations')`,
  backups: `hashtext('kubetide backups')`,
  partitions: `hashtext('kubetide partitions')`,
  retention: `hashtext('kubetide retention'), 0`,
  clusters: `hashtext('kubetide clusters')`,
  apiKeys: `hashtext('kubetide keys')`,
  alertRules: `hashtext('kubetide rules')`,
  receivers: `hashtext('kubetide receivers')`,
  prices: `hashtext('kubetide prices')`,
  configFile: `hashtext('kubetide configuration file')`,
  history: `hashtext('kubetide history'), ${CLUSTER_ID}`,
  alerts: `hashtext('kubetide alerts'), ${CLUSTER_ID}`,
  incidents: `hashtext('kubetide incidents'), ${CLUSTER_ID}`,
};

let postgres, databaseUrl, holder;

beforeAll(async () => {
  postgres = await startPostgres();
  databaseUrl = await postgres.createDatabase();
  holder = new pg.Client(databaseUrl);
  await holder.connect();
});

afterAll(async () => {
  await holder.end();
  await postgres.stop();
});

test.each(Object.entries(LOCKS))(
  'the %s lock keeps its key, and ends with its transaction',
  async (name, lock) => {
    const isFree = async () =>
      (await sql(databaseUrl, `SELECT pg_try_advisory_xact_lock(${KEYS[name]}) AS free`))[0].free;
    await holder.query('BEGIN');
    await takeLock(holder, typeof lock === 'function' ? lock(CLUSTER_ID) : lock);
    const whileHeld = await isFree();
    await holder.query('COMMIT');
    expect([whileHeld, await isFree()]).toEqual([false, true]);
  },
);
