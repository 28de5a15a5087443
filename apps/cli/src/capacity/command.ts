import type { Command } from 'commander';
import type { ServerOptions } from '../api/find-server.js';
import { clientCommand, openSession, withOutputOptions } from '../client-command.js';
import type { Host } from '../host.js';
import { withClusterArgument, withClusterOptions } from '../scope-options.js';
import { capacity, type CapacityOptions } from './capacity.js';

export function addCapacityCommand(program: Command, host: Host): void {
  const command = clientCommand(
    program,
    'capacity',
    'show how full each node pool is, and how many of its nodes could be removed',
  ).argument('[cluster]', 'the same as --cluster');
  withClusterOptions(command)
    .option('--pool <name>', 'only the pools with this name')
    .option('--removable', 'also count the nodes that could be removed, which reads each cluster');
  withOutputOptions(command).action((cluster: string | undefined, options: CapacityOptions & ServerOptions) =>
    capacity(openSession(options, host), withClusterArgument(cluster, options)),
  );
}
