import { InvalidArgumentError, type Command } from 'commander';
import type { ServerOptions } from '../api/find-server.js';
import { collectNames, parseLimit } from '../arguments.js';
import { clientCommand, openSession, withOutputOptions } from '../client-command.js';
import type { Host } from '../host.js';
import { withRangeOptions } from '../range-options.js';
import { withClusterArgument, withScopeOptions } from '../scope-options.js';
import { alerts, type AlertsOptions } from './alerts.js';

const STATES = ['PENDING', 'FIRING', 'RESOLVED'];

function parseStates(text: string, earlier: string[] = []): string[] {
  const states = collectNames(text.toUpperCase(), earlier);
  if (states.every((state) => STATES.includes(state))) return states;
  throw new InvalidArgumentError('It must be any of pending, firing and resolved, separated by commas.');
}

export function addAlertsCommand(program: Command, host: Host): void {
  const command = clientCommand(
    program,
    'alerts',
    'list the alerts that are firing, or that fired in a time range',
  ).argument('[cluster]', 'the same as --cluster');
  withScopeOptions(command, 'alerts')
    .option('--state <states>', 'only any of pending, firing and resolved, separated by commas', parseStates)
    .option('--limit <rows>', 'print at most this many of the newest rows', parseLimit, 100);
  withRangeOptions(withOutputOptions(command).optionsGroup('Time:')).action(
    (cluster: string | undefined, options: AlertsOptions & ServerOptions) =>
      alerts(openSession(options, host), withClusterArgument(cluster, options)),
  );
}
