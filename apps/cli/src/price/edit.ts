import { chosenClusterId } from '../api/clusters.js';
import type { Session } from '../client-command.js';
import { CommandError } from '../command-error.js';
import { printable } from '../output/printable.js';
import { flagName } from './flag-name.js';
import {
  AMOUNT_NAMES,
  deletePrice,
  endPrice,
  listPrices,
  setPrice,
  type Amounts,
  type Price,
} from './operations.js';

export interface MonthOptions {
  timeZone: string;
  changeFinishedMonths?: boolean;
}

export interface ChangeOptions extends MonthOptions {
  cluster?: string;
  nodeSelector?: string;
  from?: string;
}

/** Names the flags in the server's messages, which name GraphQL fields. */
const reworded = (message: string): string =>
  message
    .replace('set changeFinishedMonths', 'pass --change-finished-months')
    .replace(/^[a-z]\w+(?= )/, (word) => (word === 'input' ? 'This' : `--${flagName(word)}`));

const refusal = (errors: { message: string }[]): CommandError =>
  new CommandError(errors.map(({ message }) => reworded(message)).join(' '));

const describe = ({ nodeSelector, from }: Price, cluster: string | undefined): string =>
  `${nodeSelector ? `nodes with ${nodeSelector}` : 'all nodes'} in ${cluster ?? 'all clusters'} from ${from}`;

async function change(
  { api, terminal }: Session,
  operation: typeof setPrice,
  options: ChangeOptions,
  amounts: Partial<Amounts> = {},
) {
  const { nodeSelector, from, timeZone, changeFinishedMonths } = options;
  const input = {
    ...{ nodeSelector, from, timeZone, changeFinishedMonths },
    ...amounts,
    clusterId: await chosenClusterId(api, options),
  };
  const { price, replaced, userErrors } = (await api.run(operation, { input })).result;
  if (!price) throw refusal(userErrors);
  if (price.until) terminal.note(`A later price replaces it at ${price.until}.`);
  return { price, replaced, description: printable(describe(price, options.cluster)) };
}

export async function set(session: Session, options: ChangeOptions & Partial<Amounts>): Promise<void> {
  const { terminal } = session;
  const amounts = Object.fromEntries(AMOUNT_NAMES.map((name) => [name, options[name]]));
  const { price, replaced, description } = await change(session, setPrice, options, amounts);
  terminal.print(`Price ${price.id} applies to ${description}.\n`);
  const dropped = AMOUNT_NAMES.flatMap((name) =>
    price[name] === null && replaced?.[name] != null ? `--${flagName(name)} ${replaced[name]}` : [],
  );
  if (dropped.length > 0)
    terminal.note(`The price before it also had ${dropped.join(' ')}. To keep that, run this again with it.`);
  if (!replaced && options.from === undefined)
    terminal.note('Earlier hours do not get this price. To cover them, run this again with --from.');
}

export async function end(session: Session, options: ChangeOptions): Promise<void> {
  const { description } = await change(session, endPrice, options);
  session.terminal.print(`Ended the price of ${description}.\n`);
}

export async function remove(
  { api, terminal }: Session,
  given: string,
  options: MonthOptions & { yes?: boolean },
): Promise<void> {
  const { prices, clusters } = await api.run(listPrices);
  const price = prices.find(({ id }) => id === given.trim());
  if (!price) throw new CommandError('No price has that id. See `kubetide price list --all`.');
  const cluster = clusters.find(({ id }) => id === price.clusterId)?.name;
  terminal.note(`Price ${price.id} is for ${describe(price, cluster)}. Its hours will be priced without it.`);
  await terminal.confirm('Delete it?', options);

  const { timeZone, changeFinishedMonths } = options;
  const variables = { id: price.id, timeZone, changeFinishedMonths };
  const { userErrors } = (await api.run(deletePrice, variables)).result;
  if (userErrors.length > 0) throw refusal(userErrors);
  terminal.print(`Deleted price ${printable(price.id)}.\n`);
}
