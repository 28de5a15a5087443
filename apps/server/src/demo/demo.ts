import {
  Clock,
  DAY_MS,
  demoDataDir,
  duration,
  parseSettings,
  StartupError,
  type SettingName,
} from '#platform/config';
import { startSimulator } from '#simulator';
import { serve, type CreateExtension } from '../serve.js';
import { addRoleBindings, printOperatorKey } from './access.js';
import { createFleet } from './fleet.js';
import { HistoryLoader } from './history-loader.js';
import { addPrices } from './prices.js';
import { startProgress } from './progress.js';
import { recentFault } from './recent-fault.js';
import { Registrations } from './registrations.js';
import { addTeamRule } from './team-rule.js';

const MAX_HISTORY_DAYS = 30;

function parseHistory(text: string): number {
  const { data: ms } = duration.safeParse(text);
  if (ms && ms <= MAX_HISTORY_DAYS * DAY_MS) return ms;
  throw new StartupError(`--history must be a duration of at most ${MAX_HISTORY_DAYS}d, such as 6h or 7d.`);
}

/** Runs the server with simulated clusters, until it is told to stop. */
export async function demo(flags: Partial<Record<SettingName, string>>, history?: string): Promise<void> {
  const historyMs = history === undefined ? undefined : parseHistory(history);
  const dataDir =
    (flags.dataDir ?? process.env.KUBETIDE_DATA_DIR)?.trim() || demoDataDir(parseSettings({}).dataDir);
  const fleet = createFleet();
  const simulator = await startSimulator({ clusters: fleet.map(({ model }) => model) });

  const createExtension: CreateExtension = async (app, log) => {
    const registrations = new Registrations(app);
    for (const cluster of fleet) await registrations.add(cluster, simulator);
    await addPrices(app, registrations.all);
    await addTeamRule(app);
    await addRoleBindings(app);
    return {
      async prepare(signal) {
        const progress = startProgress(log);
        await new HistoryLoader(app, registrations.all, historyMs)
          .load(signal, progress.show)
          .finally(progress.end);
        await registrations.setEnabled(true);
        log.info({ ...recentFault(registrations.all, app.get(Clock).now()) }, 'A recent fault to diagnose');
        await printOperatorKey(app, registrations.all);
      },
      // The simulator ends with this process, so its clusters are paused. Another replica would only record failures
      // for them.
      cleanUp: () => registrations.setEnabled(false),
    };
  };

  await serve({ ...flags, dataDir }, createExtension);
}
