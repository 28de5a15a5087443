import { chosenClusters, whyNoCluster } from '../api/clusters.js';
import type { Session } from '../client-command.js';
import { render, type Column, type OutputOptions } from '../output/render.js';
import { flagName } from './flag-name.js';
import {
  AMOUNT_NAMES,
  listNodePrices,
  listPrices,
  type Amounts,
  type NodePrice,
  type Price,
} from './operations.js';

export interface ListOptions extends OutputOptions {
  all?: boolean;
}

/** Marks a price for all clusters or nodes. Null would read as unknown, and a dash as none. */
const ALL = '*';

/** A table omits the amounts that no row has. */
const amountColumns = (rows: Amounts[], format?: (value: number) => string): Column<Amounts>[] =>
  AMOUNT_NAMES.map((key) => ({
    key,
    header: rows.some((row) => row[key] !== null) ? flagName(key).toUpperCase() : undefined,
    format,
    value: (row) => row[key],
  }));

export async function list({ api, terminal }: Session, options: ListOptions): Promise<void> {
  const { prices, clusters } = await api.run(listPrices);
  const names = new Map(clusters.map(({ id, name }) => [id, name]));
  const isCurrentOrFuture = (price: Price): boolean =>
    (price.until === null || Date.parse(price.until) > Date.now()) &&
    AMOUNT_NAMES.some((name) => price[name] !== null);
  const rows = options.all ? prices : prices.filter(isCurrentOrFuture);
  const columns: Column<Price>[] = [
    { key: 'id', header: 'ID', value: ({ id }) => id },
    {
      key: 'cluster',
      header: 'CLUSTER',
      value: ({ clusterId }) => (clusterId === null ? ALL : (names.get(clusterId) ?? '(removed)')),
    },
    { key: 'nodeSelector', header: 'NODES', value: ({ nodeSelector }) => nodeSelector ?? ALL },
    { key: 'from', header: 'FROM', value: ({ from }) => from },
    { key: 'until', header: 'UNTIL', value: ({ until }) => until },
    ...amountColumns(rows),
  ];
  terminal.print(await render(columns, rows, options));
  if (options.output === 'table' && rows.length === 0)
    terminal.note('No price applies. Run `kubetide price set`.');
}

export async function listNodes(
  { api, terminal }: Session,
  cluster: string | undefined,
  options: OutputOptions,
): Promise<void> {
  const clusters = await chosenClusters(api, { cluster });
  const rows: (NodePrice & { cluster: string })[] = [];
  for (const { id, name } of clusters) {
    const { nodePrices } = (await api.run(listNodePrices, { id })).cluster;
    rows.push(...nodePrices.map((each) => ({ ...each, cluster: name })));
  }
  const columns: Column<(typeof rows)[number]>[] = [
    { key: 'cluster', header: 'CLUSTER', value: (row) => row.cluster },
    { key: 'instanceType', header: 'INSTANCE-TYPE', value: (row) => row.instanceType },
    { key: 'nodeCount', header: 'NODES', value: (row) => row.nodeCount },
    { key: 'exampleNode', header: 'EXAMPLE', value: (row) => row.exampleNode },
    { key: 'priceIds', header: 'PRICES', value: (row) => row.priceIds.join(',') },
    ...amountColumns(rows, (value) => String(Number(value.toPrecision(4)))),
  ];
  terminal.print(await render(columns, rows, options));
  if (clusters.length === 0) terminal.note(whyNoCluster({}));
}
