import { setTimeout as sleep } from 'node:timers/promises';
import { costOfRounds } from '../harness/cost.js';
import { tempFolder } from '../harness/folders.js';
import { figure, progress, verdict, type Table } from '../harness/report.js';
import { SECOND } from '../harness/time.js';
import type { Options } from '../options.js';
import type { Api } from '../systems/api.js';
import { startKubetide, startOfThisHour } from '../systems/kubetide.js';
import { runSimulator } from '../systems/simulator.js';

const WARM_UP_ROUNDS = 3;

export async function alerts(options: Options): Promise<Table[]> {
  const { nodes = 300, rounds = 6, interval: intervalMs = 15 * SECOND, messy, profile } = options;
  const launch = () =>
    startKubetide({ dataDir: tempFolder(), intervalMs, clockStartsAt: startOfThisHour(), profile });
  const [{ clusters }, watchful, idle] = await Promise.all([
    runSimulator({ nodes, messy }),
    launch(),
    launch(),
  ]);
  await deleteRules(idle.api);
  for (const { api } of [watchful, idle]) await api.register(clusters[0].name, clusters[0].connection);
  progress(`Warming up for ${WARM_UP_ROUNDS} rounds, then measuring ${rounds}`);
  await sleep(WARM_UP_ROUNDS * intervalMs);

  const [on, off] = await Promise.all([
    costOfRounds(watchful.child.pid, rounds, intervalMs),
    costOfRounds(idle.child.pid, rounds, intervalMs),
  ]);
  const { body } = await watchful.api.ask<{ alerts: { totalCount: number } }>(
    '{ alerts(states: [PENDING, FIRING]) { totalCount } }',
  );
  const added = on.cpu.total / off.cpu.total - 1;
  return [
    {
      caption: `CPU seconds a round at ${nodes} nodes, over ${rounds} rounds. ${body.alerts.totalCount} alerts were pending or firing at the end.`,
      columns: ['With the built-in rules', 'With none', 'Added', 'Target', 'Result'],
      rows: [
        [
          figure(on.cpu.total),
          figure(off.cpu.total),
          `${figure(100 * added)}%`,
          ...verdict('< 20%', added < 0.2),
        ],
      ],
    },
  ];
}

async function deleteRules(api: Api): Promise<void> {
  const { body } = await api.ask<{ alertRules: { id: string }[] }>('{ alertRules { id } }');
  for (const { id } of body.alertRules)
    await api.ask('mutation ($id: ID!) { alertRuleDelete(id: $id) { deletedId } }', { id });
}
