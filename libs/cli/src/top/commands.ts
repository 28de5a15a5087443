import { Option, type Command } from 'commander';
import type { ServerOptions } from '../api/find-server.js';
import { parseDuration, parseLimit } from '../arguments.js';
import { clientCommand, openSession, withOutputOptions } from '../client-command.js';
import type { Host } from '../host.js';
import type { Level } from './figures.js';
import { top, type TopOptions } from './top.js';

const SUBJECTS: { level: Level; plural: string; aliases: string[] }[] = [
  { level: 'NODE', plural: 'nodes', aliases: ['no', 'node'] },
  { level: 'POD', plural: 'pods', aliases: ['po', 'pod'] },
  { level: 'WORKLOAD', plural: 'workloads', aliases: ['workload'] },
];

export function addTopCommands(program: Command, host: Host): void {
  const parent = program.command('top').description('show what nodes, pods or workloads use');

  for (const { level, plural, aliases } of SUBJECTS) {
    const command = clientCommand(parent, plural, `show what ${plural} use, now or over a time`)
      .aliases(aliases)
      .argument('[name]', 'only the one with this name')
      .option('--cluster <name>', 'only this cluster (default: all)');
    if (level !== 'NODE') {
      command
        .option('-n, --namespace <name>', 'only this namespace')
        .option('-A, --all-namespaces', 'every namespace, which is the default');
    }
    withOutputOptions(command)
      .option('-l, --selector <selector>', 'only those with these labels, such as app=web')
      .option(
        '--last <duration>',
        'average and peak over this time, such as 24h, with those that have gone',
        parseDuration,
      )
      .option('--sort <column>', 'name, or a column of figures, highest first', 'cpu')
      .addOption(new Option('--sort-by <column>').hideHelp())
      .option('--limit <rows>', 'at most this many rows (default: all)', parseLimit)
      .action((name: string | undefined, options: TopOptions & ServerOptions) =>
        top(openSession(options, host), level, name, options),
      );
  }
}
