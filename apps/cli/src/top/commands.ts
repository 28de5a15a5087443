import { Option, type Command } from 'commander';
import type { ServerOptions } from '../api/find-server.js';
import { parseLimit } from '../arguments.js';
import { clientCommand, openSession, withOutputOptions } from '../client-command.js';
import type { Host } from '../host.js';
import { withRangeOptions } from '../range-options.js';
import { withScopeOptions } from '../scope-options.js';
import type { Level } from './metric-columns.js';
import { top, type TopOptions } from './top.js';

const SUBCOMMANDS: { level: Level; plural: string; aliases: string[] }[] = [
  { level: 'NODE', plural: 'nodes', aliases: ['no', 'node'] },
  { level: 'POD', plural: 'pods', aliases: ['po', 'pod'] },
  { level: 'CONTAINER', plural: 'containers', aliases: ['container'] },
  { level: 'WORKLOAD', plural: 'workloads', aliases: ['workload'] },
];

export function addTopCommands(program: Command, host: Host): void {
  const parent = program
    .command('top')
    .description('show the resource usage of nodes, workloads, pods or containers');

  for (const { level, plural, aliases } of SUBCOMMANDS) {
    const command = clientCommand(
      parent,
      plural,
      `show the resource usage of ${plural}, now or over a time range`,
    )
      .aliases(aliases)
      .argument('[name]', 'only objects with this name');
    withScopeOptions(command, 'objects', { namespaced: level !== 'NODE' });
    // A workload's pods may run on many nodes, and only its total is stored.
    if (level !== 'WORKLOAD') command.option('--node <name>', 'only this node, or what runs on it');
    if (level === 'CONTAINER') command.option('--pod <name>', "only this pod's containers");
    withOutputOptions(command)
      .option(
        '--wide',
        "add columns for CPU throttling, disk IO, requested GPUs and nodes' requests of allocatable",
      )
      .option(
        '--sort <column>',
        'sort by name, or by a numeric column such as memory, throttled or gpu, highest first',
        'cpu',
      )
      .addOption(new Option('--sort-by <column>').hideHelp())
      .option('--limit <rows>', 'print at most this many rows (default: all)', parseLimit)
      .optionsGroup('Time range, for averages and peaks that include what has stopped:');
    withRangeOptions(command).action((name: string | undefined, options: TopOptions & ServerOptions) =>
      top(openSession(options, host), level, name, options),
    );
  }
}
