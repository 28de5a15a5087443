// Jest's global setup. The run gets one temporary folder, and each worker gets one PostgreSQL for all of its files.
import { chmodSync, mkdtempSync, readFileSync, rmSync, statfsSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt, noop, once } from 'es-toolkit';
// This is the built file.
import * as database from '#platform/database/light';

/** Durability is turned off, since it matters only if the machine itself fails. */
const THROWAWAY = { fsync: 0, full_page_writes: 0, wal_level: 'minimal', max_wal_senders: 0 };

const MEMORY_FOLDER = '/dev/shm';
const NEEDED_BYTES = 8 * 2 ** 30;

/** Databases are many small files, which are much cheaper in memory. Containers have little of it, or forbid programs. */
function isMemoryUsable() {
  const mounts = readFileSync('/proc/mounts', 'utf8').split('\n');
  const { bavail, bsize } = statfsSync(MEMORY_FOLDER);
  const forbidsPrograms = mounts.some(
    (line) => line.includes(` ${MEMORY_FOLDER} `) && line.includes('noexec'),
  );
  return bavail * bsize >= NEEDED_BYTES && !forbidsPrograms;
}

const startServer = () =>
  database.startPrivatePostgres({
    dataDir: mkdtempSync(join(tmpdir(), 'worker-')),
    log: { info: noop, warn: noop, error: noop },
    settings: THROWAWAY,
  });

/** PostgreSQL has its own process group, so the signal that aborts a run does not reach those that tests started. */
async function endServersIn(folder) {
  for (;;) {
    const servers = await database.findProcesses(`unix_socket_directories=${folder}/`);
    if (servers.length === 0) return;
    for (const { pid } of servers) attempt(() => process.kill(pid, 'SIGQUIT'));
    await sleep(50);
  }
}

export default async function ({ maxWorkers }) {
  const [, inMemory] = attempt(isMemoryUsable);
  const folder = mkdtempSync(join(inMemory ? MEMORY_FOLDER : tmpdir(), 'kubetide-'));
  // These are the permissions of /tmp. Under root, PostgreSQL runs as another user.
  chmodSync(folder, 0o1777);
  process.env.TMPDIR = folder;

  const starts = Array.from({ length: process.env.KUBETIDE_TEST_DATABASE_URL ? 0 : maxWorkers }, startServer);
  const cleanUp = once(async (aborted) => {
    await Promise.allSettled(starts.map(async (start) => (await start).stop()));
    if (aborted) await endServersIn(folder);
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  globalThis.cleanUpRun = cleanUp;
  for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM'])
    process.on(signal, () => cleanUp(true).finally(() => process.exit(128 + constants.signals[signal])));

  const servers = await Promise.all(starts).catch(async (error) => {
    await cleanUp();
    throw error;
  });
  for (const [index, { url }] of servers.entries())
    process.env[`KUBETIDE_TEST_WORKER_DATABASE_${index + 1}`] = url;
}
