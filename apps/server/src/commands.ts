import type { Command } from 'commander';
import { addClientCommands, addConfigCheckCommand, createProgram } from '#cli';
import { settingSources } from '#platform/config/light';
import { addRelayCommand } from '#relay';
import { addBackupCommands } from './backup-commands.js';
import { addSettingFlags } from './setting-flags.js';

function addServerCommands(program: Command): void {
  const serveCommand = program
    .command('serve')
    .description('collect metrics from the registered clusters, and serve the API and the dashboard');
  const serveFlags = addSettingFlags(serveCommand);
  serveCommand.action(async () => {
    // Loaded here, so that --help and the client commands start without the server's modules.
    const { serve } = await import('./serve.js');
    await serve(serveFlags());
  });

  const demoCommand = program
    .command('demo')
    .description('run the server with three simulated clusters that already have history')
    .option(
      '--history <duration>',
      'how much history to simulate, up to 30d (default: 25h, and 7d for staging)',
    );
  const demoFlags = addSettingFlags(demoCommand, {
    ...settingSources,
    dataDir: { ...settingSources.dataDir, ifUnset: 'kubetide-demo, beside the usual data folder' },
  });
  demoCommand.action(async ({ history }: { history?: string }) => {
    const { demo } = await import('./demo/demo.js');
    await demo(demoFlags(), history);
  });

  // Otherwise graphql-js and Express run their slower development checks.
  for (const command of [serveCommand, demoCommand])
    command.hook('preAction', () => void (process.env.NODE_ENV ??= 'production'));
}

function addDatabaseCommands(program: Command): void {
  program
    .command('db')
    .description('manage the database')
    .command('distribute')
    .description("distribute the clusters' history across the workers of a Citus database")
    .option('--database-url <url>', 'URL of the Citus coordinator [KUBETIDE_DATABASE_URL]')
    .option('--shards <count>', 'number of Citus shards; only the first run sets it (default: 32)')
    .action(async (flags: { databaseUrl?: string; shards?: string }) => {
      const { distributeCommand } = await import('./distribute.js');
      await distributeCommand(flags);
    });
}

/** The whole `kubetide` command. Its help and docs/reference/cli.md both come from here; see `npm run docs`. */
export function createCommands(): Command {
  const program = createProgram(process);
  addServerCommands(program);
  addRelayCommand(program);
  addDatabaseCommands(program);
  addBackupCommands(program);
  addClientCommands(program, process);
  addConfigCheckCommand(program, process, async (path) =>
    (await import('#features/config-file')).checkConfigFile(path),
  );
  return program;
}
