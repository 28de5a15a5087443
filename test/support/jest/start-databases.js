// Jest's global setup. Each worker gets one PostgreSQL, which its test files use one after another.
import { mkdtemp, rm } from 'node:fs/promises';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
// Outside Jest's sandbox, this is the built file.
import { startPrivatePostgres } from '#platform/database/light';

/** Durability is turned off, since it matters only if the machine itself fails. */
const THROWAWAY = { fsync: 0, full_page_writes: 0 };

async function startServer() {
  const dataDir = await mkdtemp(join(tmpdir(), 'kubetide-test-'));
  const quiet = () => {};
  const log = { info: quiet, warn: quiet, error: quiet };
  const server = await startPrivatePostgres({ dataDir, log, settings: THROWAWAY });
  return {
    url: server.url,
    async stop() {
      await server.stop();
      await rm(dataDir, { recursive: true, force: true });
    },
  };
}

export default async function ({ maxWorkers }) {
  if (process.env.KUBETIDE_TEST_DATABASE_URL) return;
  const starting = Promise.all(Array.from({ length: maxWorkers }, startServer));
  globalThis.stopDatabases = async () => Promise.all((await starting).map((server) => server.stop()));
  // PostgreSQL has its own process group, so a signal that aborts the run does not reach it.
  for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM']) {
    process.on(signal, () =>
      globalThis.stopDatabases().finally(() => process.exit(128 + constants.signals[signal])),
    );
  }
  for (const [index, { url }] of (await starting).entries())
    process.env[`KUBETIDE_TEST_WORKER_DATABASE_${index + 1}`] = url;
}
