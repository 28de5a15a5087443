import { Option, type Command } from 'commander';
import type { ServerOptions } from '../api/find-server.js';
import { collectNames, parseLimit } from '../arguments.js';
import { clientCommand, openSession, withOutputOptions } from '../client-command.js';
import type { Host } from '../host.js';
import { withRangeOptions } from '../range-options.js';
import { withScopeOptions } from '../scope-options.js';
import type { Level } from './metric-columns.js';
import type { TopOptions } from './options.js';
import { topGroups } from './top-groups.js';
import { top } from './top.js';

const SUBCOMMANDS: { level: Level; plural: string; aliases: string[] }[] = [
  { level: 'NODE', plural: 'nodes', aliases: ['no', 'node'] },
  { level: 'POD', plural: 'pods', aliases: ['po', 'pod'] },
  { level: 'CONTAINER', plural: 'containers', aliases: ['container'] },
  { level: 'WORKLOAD', plural: 'workloads', aliases: ['workload'] },
];

function withTopOptions(command: Command, level: Level): Command {
  withScopeOptions(command, 'objects', { namespaced: level !== 'NODE' });
  // A workload's pods may run on many nodes, and only its total is stored.
  if (level !== 'WORKLOAD') command.option('--node <name>', 'only this node, or what runs on it');
  if (level === 'CONTAINER') command.option('--pod <name>', "only this pod's containers");
  command.option(
    '--by <keys>',
    'print totals for each value of a label such as team, or of cluster, namespace, workload or pool; separate keys by commas',
    collectNames,
  );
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
  return withRangeOptions(command);
}

export function addTopCommands(program: Command, host: Host): void {
  const parent = program
    .command('top')
    .description('show the resource usage of nodes, namespaces, workloads, pods or containers')
    .addHelpText('after', '\n`kubetide top --by team` is short for `kubetide top pods --by team`.');

  function run(level: Level, name: string | undefined, options: TopOptions & ServerOptions): Promise<void> {
    const session = openSession(options, host);
    return options.by
      ? topGroups(session, level, name, options.by, options)
      : top(session, level, name, options);
  }

  for (const { level, plural, aliases } of SUBCOMMANDS) {
    const command = clientCommand(
      parent,
      plural,
      `show the resource usage of ${plural}, now or over a time range`,
    )
      .aliases(aliases)
      .argument('[name]', 'only objects with this name');
    withTopOptions(command, level).action((name: string | undefined, options: TopOptions & ServerOptions) =>
      run(level, name, options),
    );
  }

  const namespaces = clientCommand(
    parent,
    'namespaces',
    "show the totals of each namespace's pods, now or over a time range",
  )
    .aliases(['ns', 'namespace'])
    .argument('[name]', 'only this namespace');
  withTopOptions(namespaces, 'POD').action((name: string | undefined, options: TopOptions & ServerOptions) =>
    run('POD', undefined, {
      ...options,
      ...(name !== undefined && { namespace: [name] }),
      by: ['namespace', ...(options.by ?? [])],
    }),
  );

  // This takes whatever names no command. If `pods` were the default, a mistyped command would be read as a pod's name.
  const short = clientCommand(parent, 'totals', 'show totals of pods', { isDefault: true, hidden: true });
  withTopOptions(short.argument('[words...]'), 'POD').action(
    ([word]: string[], options: TopOptions & ServerOptions) => {
      const commands = [...SUBCOMMANDS.map(({ plural }) => plural), namespaces.name()].join(', ');
      if (word !== undefined)
        parent.error(`error: unexpected '${word}'. Right after top, put one of: ${commands}.`);
      return options.by ? run('POD', undefined, options) : parent.help({ error: true });
    },
  );
}
