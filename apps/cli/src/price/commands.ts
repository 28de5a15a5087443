import type { Command } from 'commander';
import type { ServerOptions } from '../api/find-server.js';
import { parseText, parsePrice } from '../arguments.js';
import { clientCommand, openSession, withOutputOptions } from '../client-command.js';
import type { Host } from '../host.js';
import type { OutputOptions } from '../output/render.js';
import { end, remove, set, type ChangeOptions, type MonthOptions } from './edit.js';
import { list, listNodes, type ListOptions } from './list.js';

const withMonthOptions = (command: Command): Command =>
  command
    .option('--time-zone <name>', 'time zone in which days and months begin, such as Europe/Berlin', 'UTC')
    .option('--change-finished-months', 'allow a change to the cost of a month that has ended');

const withChangeOptions = (command: Command): Command =>
  withMonthOptions(
    command
      .option('--cluster <name>', 'only this cluster (default: all)', parseText)
      .option('-l, --node-selector <selector>', 'only nodes with these labels (default: all)', parseText)
      .option(
        '--from <time>',
        'a month, day or time, such as 2026-11 or 2026-11-15T08:00 (default: this hour)',
        parseText,
      ),
  );

export function addPriceCommands(program: Command, host: Host): void {
  const price = program.command('price').alias('prices').description('set, end and list stored prices');

  withChangeOptions(clientCommand(price, 'set', 'set the price of some or all nodes from an hour on'))
    .optionsGroup('Amounts, in any one currency:')
    .option('--node-hour <price>', 'price of one node for an hour', parsePrice)
    .option('--core-hour <price>', 'price of one core allocated for an hour', parsePrice)
    .option('--gib-hour <price>', 'price of one GiB of memory allocated for an hour', parsePrice)
    .option('--gpu-hour <price>', 'price of one GPU allocated for an hour', parsePrice)
    .option('--claim-gib-hour <price>', 'price of one GiB of PVC size for an hour', parsePrice)
    .option('--sent-gib <price>', 'price of one GiB sent by pods', parsePrice)
    .action((options: ChangeOptions & ServerOptions) => set(openSession(options, host), options));

  withChangeOptions(clientCommand(price, 'end', 'stop applying a price from an hour on')).action(
    (options: ChangeOptions & ServerOptions) => end(openSession(options, host), options),
  );

  withOutputOptions(
    clientCommand(price, 'list', 'list the current and future prices, in order of precedence'),
  )
    .alias('ls')
    .option('--all', 'include past prices, and the entries that end them')
    .action((options: ListOptions & ServerOptions) => list(openSession(options, host), options));

  withOutputOptions(clientCommand(price, 'nodes', 'show what nodes cost now, and by which prices'))
    .argument('[cluster]', "the cluster's name (default: all)")
    .action((cluster: string | undefined, options: OutputOptions & ServerOptions) =>
      listNodes(openSession(options, host), cluster, options),
    );

  withMonthOptions(clientCommand(price, 'delete', 'delete a price that was a mistake'))
    .argument('<id>', "the price's id")
    .option('-y, --yes', 'do not ask for confirmation')
    .action((id: string, options: MonthOptions & { yes?: boolean } & ServerOptions) =>
      remove(openSession(options, host), id, options),
    );
}
