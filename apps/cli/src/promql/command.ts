import type { Command } from 'commander';
import type { ServerOptions } from '../api/find-server.js';
import { clientCommand, openSession, withOutputOptions } from '../client-command.js';
import type { Host } from '../host.js';
import { promql, type PromqlOptions } from './promql.js';

export function addPromqlCommand(program: Command, host: Host): void {
  const command = clientCommand(program, 'promql', 'evaluate a PromQL query at one time')
    .argument('<query>', 'the expression, in quotes')
    .option('--time <time>', 'an RFC 3339 time, or seconds since the epoch; by default, now');
  withOutputOptions(command).action((query: string, options: PromqlOptions & ServerOptions) =>
    promql(openSession(options, host), query, options),
  );
}
