import type { Command } from 'commander';
import { z } from 'zod';
import type { ServerOptions } from '../api/find-server.js';
import { clientCommand, openSession } from '../client-command.js';
import { CommandError, EXIT } from '../command-error.js';
import type { Host } from '../host.js';
import { printable } from '../output/printable.js';
import { Terminal } from '../output/terminal.js';

/** The server's own check, which the command line does not import. */
type CheckConfigFile = (path: string) => Promise<{ problems: string[]; summary: string }>;

const exportConfig = { query: '{ configFileExport }', data: z.object({ configFileExport: z.string() }) };

export function addConfigCommands(program: Command, host: Host): void {
  const config = program.command('config').description('check or export the configuration file');
  clientCommand(config, 'export', "print the server's present configuration, without secrets").action(
    async (options: ServerOptions) => {
      const { api, terminal } = openSession(options, host);
      const { configFileExport } = await api.run(exportConfig);
      terminal.print(configFileExport.replace(/[^\P{Cc}\n\t]/gu, ''));
    },
  );
}

/** Call this after the client commands have been added. */
export function addConfigCheckCommand(program: Command, host: Host, check: CheckConfigFile): void {
  program.commands
    .find((command) => command.name() === 'config')
    ?.command('check')
    .description('list the problems of a configuration file, without a server or a database')
    .argument('[file]', 'the YAML file [KUBETIDE_CONFIG]')
    .action(async (given: string | undefined) => {
      const path = given ?? host.env.KUBETIDE_CONFIG?.trim();
      if (!path) throw new CommandError('Name the file, or set KUBETIDE_CONFIG.', EXIT.usage);
      const { problems, summary } = await check(path);
      const terminal = new Terminal(host);
      for (const problem of problems) terminal.note(problem);
      if (problems.length > 0)
        throw new CommandError(`Found ${problems.length} ${problems.length === 1 ? 'problem' : 'problems'}.`);
      terminal.print(`The file is valid (${printable(summary)}).\n`);
    });
}
