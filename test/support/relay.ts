import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { BIN, environment } from './built-server.js';

/** A folder with a ServiceAccount's files, as Kubernetes mounts them, and the relay's settings that lead to it. */
export function serviceAccount({ server, token, certificateAuthority }) {
  const folder = mkdtempSync(join(tmpdir(), 'kubetide-relay-'));
  const setToken = (text) => writeFileSync(join(folder, 'token'), text);
  setToken(token);
  writeFileSync(join(folder, 'ca.crt'), certificateAuthority);
  return {
    settings: { KUBETIDE_IN_CLUSTER_SERVER: server, KUBETIDE_IN_CLUSTER_DIR: folder },
    setToken,
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}

/** Registers a cluster with a relay, and returns its id and the relay's token. */
export async function addRelayCluster(client, name, connection = {}) {
  const { clusterCreate } = await client.query(
    'mutation ($input: ClusterCreateInput!) { clusterCreate(input: $input) { cluster { id } relayToken } }',
    { input: { name, connection: { relay: true, ...connection } } },
  );
  return { id: clusterCreate.cluster.id, token: clusterCreate.relayToken };
}

/** The built relay as a process of its own. It is run behind the command `prefix`. */
export function spawnRelay(url, settings, prefix = []) {
  const [command, ...args] = [...prefix, process.execPath, BIN, 'relay', '--url', url];
  const child = spawn(command, args, { env: environment(settings), stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'close');
  const lines = [];
  createInterface(child.stdout).on('line', (line) => lines.push(line));
  return {
    lines,
    pid: child.pid,
    /** Resolves to the exit code. */
    async stop(signal = 'SIGTERM') {
      child.kill(signal);
      return (await exited)[0];
    },
  };
}
