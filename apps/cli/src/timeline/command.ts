import { InvalidArgumentError, type Command } from 'commander';
import type { ServerOptions } from '../api/find-server.js';
import { collectNames, parseLimit } from '../arguments.js';
import { clientCommand, openSession, withOutputOptions } from '../client-command.js';
import type { Host } from '../host.js';
import { withRangeOptions } from '../range-options.js';
import { withClusterArgument, withScopeOptions } from '../scope-options.js';
import { timeline, type TimelineOptions } from './timeline.js';

const KINDS = [
  'rollout',
  'scale',
  'resize',
  'node-added',
  'node-removed',
  'node-changed',
  'warning-event',
  'incident',
];

/** Returns values of the API's ChangeKind. The first word of a kind is enough, so `node` selects three. */
function parseKinds(text: string, earlier: string[] = []): string[] {
  const named = collectNames(text.toLowerCase().replaceAll('_', '-')).flatMap((word) => {
    const kinds = KINDS.filter((kind) => `${kind}-`.startsWith(`${word.replace(/s$/, '')}-`));
    if (kinds.length === 0)
      throw new InvalidArgumentError(`It must be any of ${KINDS.join(', ')}, separated by commas.`);
    return kinds;
  });
  return [...earlier, ...named.map((kind) => kind.toUpperCase().replace('-', '_'))];
}

export function addTimelineCommand(program: Command, host: Host): void {
  const command = clientCommand(
    program,
    'timeline',
    'list rollouts, scaling, node changes, Warning events and incidents, by default of the last hour',
  ).argument('[cluster]', 'the same as --cluster');
  withScopeOptions(command, 'objects')
    .option('--workload <name>', 'only the workload with this name, and its pods')
    .option('--pod <name>', 'only the pod with this name')
    .option('--node <name>', 'only the node with this name, and its pods')
    .option(
      '--kind <kinds>',
      'only any of rollout, scale, resize, node, warning and incident, separated by commas',
      parseKinds,
    )
    .option('--search <text>', 'only entries with this text in their names or in what changed')
    .option('--limit <rows>', 'print at most this many of the newest rows', parseLimit, 100);
  withRangeOptions(withOutputOptions(command).optionsGroup('Time:')).action(
    (cluster: string | undefined, options: TimelineOptions & ServerOptions) =>
      timeline(openSession(options, host), withClusterArgument(cluster, options)),
  );
}
