import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fetchThrough } from './fetch-through.js';
import { graphqlClient } from './graphql-client.js';

export const BIN = JSON.parse(readFileSync('package.json', 'utf8')).bin.kubetide;

/** Ours, less any setting of the person who runs the tests. */
export function environment(settings = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^KUBE(TIDE_|CONFIG)/.test(name));
  return {
    ...Object.fromEntries(inherited),
    KUBECONFIG: '/dev/null',
    KUBETIDE_LISTEN: '127.0.0.1:0',
    ...settings,
  };
}

/** Runs the built command to its end. */
export async function runBuilt(args, settings = {}) {
  const child = spawn(process.execPath, [BIN, ...args], {
    env: environment(settings),
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output))
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  const [code] = await once(child, 'close');
  return { code, ...output };
}

/** The built server as a process of its own, once it is ready. It is run and reached behind the command `prefix`. */
export async function startBuilt(settings, prefix = [], words = ['serve']) {
  const [command, ...args] = [...prefix, process.execPath, BIN, ...words];
  const child = spawn(command, args, {
    env: environment(settings),
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'close');
  const lines = [];
  const { url } = await new Promise((resolve, reject) => {
    createInterface(child.stdout).on('line', (line) => {
      lines.push(line);
      if (line.includes('kubetide is ready')) resolve(JSON.parse(line));
    });
    exited.then(() => reject(new Error(`The server ended before it was ready:\n${lines.join('\n')}`)));
  });

  const key =
    settings.KUBETIDE_ADMIN_KEY ?? readFileSync(join(settings.KUBETIDE_DATA_DIR, 'admin.key'), 'utf8').trim();
  return {
    url,
    key,
    lines,
    pid: child.pid,
    ...graphqlClient(url, key, prefix.length > 0 ? fetchThrough(prefix) : fetch),
    /** Resolves to the exit code. */
    async stop(signal = 'SIGTERM') {
      child.kill(signal);
      return (await exited)[0];
    },
  };
}
