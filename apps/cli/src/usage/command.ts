import { InvalidArgumentError, Option, type Command } from 'commander';
import type { ServerOptions } from '../api/find-server.js';
import { collectNames, parsePrice } from '../arguments.js';
import { clientCommand, openSession, withOutputOptions } from '../client-command.js';
import type { Host } from '../host.js';
import { withRangeOptions } from '../range-options.js';
import { withScopeOptions } from '../scope-options.js';
import { GROUPINGS, type Grouping, type UsageOptions } from './options.js';
import { usage } from './usage.js';

function parseGroupings(text: string, earlier: Grouping[] = []): Grouping[] {
  const named = text.split(',').map((word) => {
    const grouping = GROUPINGS.find((each) => [each, `${each}s`].includes(word.trim().toLowerCase()));
    if (!grouping)
      throw new InvalidArgumentError(
        `It must be any of ${GROUPINGS.join(', ')}, separated by commas. To group by a label such as team, use --label team.`,
      );
    return grouping;
  });
  return [...earlier, ...named];
}

export function addUsageCommand(program: Command, host: Host): void {
  const command = clientCommand(
    program,
    'usage',
    'report usage, requests and cost for chargeback, by default for this month by namespace',
  )
    .option(
      '--by <groupings>',
      'group by any of cluster, pool, namespace and workload, separated by commas',
      parseGroupings,
    )
    .option('--label <key>', 'group by the value of this label, such as team, alone or with --by');
  withOutputOptions(withScopeOptions(command, 'pods and PVCs'))
    .optionsGroup('Time:')
    .addOption(
      new Option('--month <month>', 'a calendar month, such as 2026-11, or last').conflicts([
        'last',
        'from',
        'to',
      ]),
    );
  withRangeOptions(command)
    .addOption(
      new Option('--period <period>', 'print separate rows for each day or month').choices(['day', 'month']),
    )
    .optionsGroup('Prices, instead of the stored ones:')
    .option('--core-hour-price <price>', 'price of one core allocated for an hour', parsePrice)
    .option('--gib-hour-price <price>', 'price of one GiB of memory allocated for an hour', parsePrice)
    .option('--gpu-hour-price <price>', 'price of one GPU requested for an hour', parsePrice)
    .option('--claim-gib-hour-price <price>', 'price of one GiB of PVC size for an hour', parsePrice)
    .option('--sent-gib-price <price>', 'price of one GiB sent by pods', parsePrice)
    .optionsGroup('Sharing costs out:')
    .option('--share-idle', 'make the pods on each class of nodes pay for its idle part')
    .option(
      '--share-namespace <names>',
      'make the other pods pay for these namespaces, such as kube-system; may be repeated',
      collectNames,
    )
    .action((options: UsageOptions & ServerOptions) => usage(openSession(options, host), options));
}
