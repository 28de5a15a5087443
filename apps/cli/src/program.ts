import { Command, CommanderError } from 'commander';
import { version } from '#platform/config/light';
import { addAlertsCommand } from './alerts/command.js';
import { addCapacityCommand } from './capacity/command.js';
import { addClusterCommands } from './cluster/commands.js';
import { EXIT, CommandError } from './command-error.js';
import { addConfigCommands } from './config/commands.js';
import { addDiagnoseCommand } from './diagnose/command.js';
import type { Host } from './host.js';
import { addKeyCommands } from './key/commands.js';
import { printable } from './output/printable.js';
import { addPriceCommands } from './price/commands.js';
import { addPromqlCommand } from './promql/command.js';
import { addRecommendCommand } from './recommend/command.js';
import { addTimelineCommand } from './timeline/command.js';
import { addTopCommands } from './top/commands.js';
import { addUsageCommand } from './usage/command.js';

export function createProgram(host: Host): Command {
  return new Command('kubetide')
    .description('Resource monitoring for many Kubernetes clusters, with nothing installed in any of them.')
    .version(version)
    .showHelpAfterError('See kubetide --help.')
    .configureOutput({
      writeOut: (text) => host.stdout.write(text),
      writeErr: (text) => host.stderr.write(text),
    })
    .exitOverride();
}

export function addClientCommands(program: Command, host: Host): void {
  addClusterCommands(program, host);
  addKeyCommands(program, host);
  addTopCommands(program, host);
  addAlertsCommand(program, host);
  addTimelineCommand(program, host);
  addDiagnoseCommand(program, host);
  addRecommendCommand(program, host);
  addCapacityCommand(program, host);
  addUsageCommand(program, host);
  addPriceCommands(program, host);
  addPromqlCommand(program, host);
  addConfigCommands(program, host);
}

/** Resolves to the exit code. */
export async function runProgram(program: Command, args: string[], host: Host): Promise<number> {
  try {
    await program.parseAsync(args, { from: 'user' });
    return 0;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.usage;
    if (!(error instanceof CommandError)) throw error;
    host.stderr.write(`kubetide: ${printable(error.message)}\n`);
    return error.exitCode;
  }
}
