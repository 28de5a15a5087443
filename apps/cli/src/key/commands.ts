import { Option, type Command } from 'commander';
import type { ServerOptions } from '../api/find-server.js';
import { collectName, collectNames, parseDuration } from '../arguments.js';
import { clientCommand, openSession, withOutputOptions } from '../client-command.js';
import type { Host } from '../host.js';
import { create, type CreateOptions } from './create.js';
import { list, type ListOptions } from './list.js';
import { revoke } from './revoke.js';

export function addKeyCommands(program: Command, host: Host): void {
  const key = program.command('key').alias('keys').description('create, list and revoke API keys');

  clientCommand(key, 'create', 'create an API key, by default a viewer key, and print its secret once')
    .argument('<name>', 'a name that says who or what uses the key')
    .addOption(
      new Option('--admin', 'create an admin key, which has full access').conflicts([
        'operator',
        'cluster',
        'namespace',
      ]),
    )
    .option(
      '--operator',
      'create an operator key, which can also silence alerts, and manage rules and receivers, in its clusters and namespaces',
    )
    .option('--cluster <name>', 'limit the key to this cluster; may be repeated', collectName)
    .option(
      '-n, --namespace <name>',
      'limit the key to this namespace, which also hides nodes; may be repeated',
      collectNames,
    )
    .option('--logs', 'allow the key to read container logs')
    .option(
      '--expires-in <duration>',
      'how long the key is valid, such as 90d (default: no expiry)',
      parseDuration,
    )
    .action((name: string, options: CreateOptions & ServerOptions) =>
      create(openSession(options, host), name, options),
    );

  withOutputOptions(clientCommand(key, 'list', 'list the API keys and when each was last used'))
    .alias('ls')
    .option('--revoked', 'include revoked keys')
    .action((options: ListOptions & ServerOptions) => list(openSession(options, host), options));

  clientCommand(key, 'revoke', 'revoke an API key')
    .argument('<name>', "the key's name")
    .option('-y, --yes', 'do not ask for confirmation')
    .action((name: string, options: { yes?: boolean } & ServerOptions) =>
      revoke(openSession(options, host), name, options),
    );
}
