import { fork } from 'node:child_process';
import { once } from 'node:events';
import { chmod, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach } from '@jest/globals';
import pRetry from 'p-retry';
import { startPrivatePostgres } from '#platform/database/light';
import { findProcesses } from '../../../libs/platform/database/src/private-postgres/process-list.js';
import { sql } from '../sql.js';

export { sql };
export const isRoot = process.geteuid() === 0;

const cleanUps = [];
export const afterThisTest = (cleanUp) => cleanUps.push(cleanUp);
afterEach(async () => {
  while (cleanUps.length > 0) await cleanUps.pop()();
});

export function eventually(check) {
  async function attempt() {
    try {
      return await check();
    } catch (cause) {
      // In Jest's sandbox, Node's own errors are not instances of Error, and p-retry gives up on those.
      throw new Error(cause.message, { cause });
    }
  }
  return pRetry(attempt, { retries: Infinity, factor: 1, minTimeout: 20, maxRetryTime: 45_000 });
}

export async function temporaryFolder(parent = tmpdir()) {
  const folder = await mkdtemp(join(parent, 'kubetide-test-'));
  afterThisTest(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

export async function start(dataDir, options = {}) {
  const logged = [];
  const record = (fields, message) => logged.push({ ...fields, message });
  const log = { info: record, warn: record, error: record };
  const server = await startPrivatePostgres({ dataDir, log, ...options });
  afterThisTest(() => server.stop());
  return { ...server, logged };
}

/** Starts a server from another process, which leads its own process group as a shell's job does. */
export function startOwner(dataDir, env = {}) {
  const child = fork(new URL('owner.js', import.meta.url), [dataDir], {
    env: { ...process.env, ...env },
    execArgv: [],
    detached: true,
  });
  const exited = once(child, 'exit');
  afterThisTest(() => {
    child.kill('SIGINT');
    return exited;
  });
  return { child, exited, started: once(child, 'message').then(([message]) => message) };
}

/** A bin folder of shell scripts that any user can run. */
export async function scriptFolder(scripts) {
  const folder = await temporaryFolder('/tmp');
  await chmod(folder, 0o755);
  for (const [name, body] of Object.entries(scripts)) {
    await writeFile(join(folder, name), `#!/bin/sh\n${body}\n`);
    await chmod(join(folder, name), 0o755);
  }
  return folder;
}

export const pgDataFile = (dataDir, name = '') => join(dataDir, 'postgres', 'data', name);
export const postmasterPid = async (dataDir) =>
  parseInt(await readFile(pgDataFile(dataDir, 'postmaster.pid'), 'utf8'));
export const socketFolderOf = (url) => decodeURIComponent(new URL(url).hostname);
export const processesOf = (url) => findProcesses(/kubetide-pg-\w+/.exec(url)[0]);
export const setting = async (url, name) =>
  (await sql(url, 'SELECT current_setting($1) AS value', [name]))[0].value;

export const keep = (url, note) => sql(url, `CREATE TABLE kept AS SELECT '${note}' AS note`);
export const kept = async (url) => (await sql(url, 'SELECT note FROM kept'))[0].note;
