import { execFile } from 'node:child_process';
import { stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { tempFolder } from '../harness/folders.js';
import { SECOND } from '../harness/time.js';
import { MAIN } from '../systems/kubetide.js';
import type { Fleet } from './fleets.js';
import { BULK_LIMIT_MS, INTERACTIVE_LIMIT_MS, type Task } from './task.js';

/** `top` prints its rows and exits with this code while a simulated node is down. */
const EXIT_INCOMPLETE = 4;

/** Runs the built program, which inherits no settings, proxy or kubeconfig. */
async function runCommand(args: string[], dataDir: string, timeout: number) {
  const { PATH, TMPDIR } = process.env;
  const env = { PATH, TMPDIR, KUBECONFIG: '/dev/null', KUBETIDE_DATA_DIR: dataDir };
  const startedAt = performance.now();
  const { stdout } = await promisify(execFile)(process.execPath, [MAIN, ...args], {
    env,
    timeout,
    maxBuffer: Infinity,
  }).catch((cause: unknown) => {
    const ended = cause as { code: unknown; killed: boolean; stdout: string; stderr: string };
    if (ended.code === EXIT_INCOMPLETE) return ended;
    throw new Error(ended.killed ? 'It did not finish.' : ended.stderr, { cause });
  });
  return { ms: performance.now() - startedAt, bytes: Buffer.byteLength(stdout) };
}

/** The last task removes the first cluster. */
export function commandTasks({ cluster, dataDir }: Fleet): Task[] {
  const interactive = (command: string): Task => ({
    name: `kubetide ${command}`,
    targetMs: 2 * SECOND,
    run: () => runCommand(command.split(' '), dataDir, INTERACTIVE_LIMIT_MS),
  });
  const file = join(tempFolder(), 'backup.tar.gz');
  const onBackup = (command: string, folder: string): Task => ({
    name: `kubetide ${command}`,
    async run() {
      const { ms } = await runCommand([command, file], folder, BULK_LIMIT_MS);
      return { ms, bytes: (await stat(file)).size };
    },
  });
  const configFile = join(tempFolder(), 'kubetide.yaml');
  const checkConfig: Task = {
    name: 'kubetide config check',
    async run() {
      await writeFile(configFile, 'prices: [{ nodeHour: 0.4 }]\n');
      return runCommand(['config', 'check', configFile], dataDir, INTERACTIVE_LIMIT_MS);
    },
  };
  return [
    ...[
      'cluster manifest',
      'cluster list',
      'cluster test',
      `cluster update ${cluster.name} --cadvisor auto`,
      'cluster add --relay --name bench-relay',
      'cluster relay-token bench-relay --yes',
      'cluster remove bench-relay --yes',
      'key create bench',
      'key list',
      'key revoke bench --yes',
      'top nodes',
      'top pods',
      'top pods --last 1h --limit 20',
      'top containers',
      'top workloads',
      'top namespaces',
      'top pods -l team=storefront',
      'top --by team',
      'top --by team --last 24h',
      'top nodes --by pool',
      'alerts',
      'timeline',
      `diagnose deployment/storefront -n shop --cluster ${cluster.name} --last 20m`,
      'recommend',
      'capacity',
      `capacity ${cluster.name} --removable`,
      'price set --gpu-hour 2 -l gpu',
      'price list',
      'price nodes',
      'price end -l gpu',
      'price delete 3 --yes',
      'usage',
      'promql sum(rate(container_cpu_usage_seconds_total[5m]))',
      'config export',
    ].map(interactive),
    checkConfig,
    onBackup('backup', dataDir),
    onBackup('restore', tempFolder()),
    interactive(`cluster remove ${cluster.name} --yes`),
  ];
}
