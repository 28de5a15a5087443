import { clusterNamed, toCommandError } from '../api/clusters.js';
import { createKey } from '../api/operations.js';
import type { Session } from '../client-command.js';
import { printable } from '../output/printable.js';

export interface CreateOptions {
  admin?: boolean;
  operator?: boolean;
  cluster?: string[];
  namespace?: string[];
  logs?: boolean;
  expiresIn?: string;
}

export async function create(
  { api, terminal }: Session,
  name: string,
  options: CreateOptions,
): Promise<void> {
  const clusters =
    options.cluster && (await Promise.all(options.cluster.map((each) => clusterNamed(api, each))));
  const input = {
    name,
    role: options.admin ? 'ADMIN' : options.operator ? 'OPERATOR' : 'VIEWER',
    clusterIds: clusters?.map(({ id }) => id),
    namespaces: options.namespace,
    logs: options.logs,
    expiresIn: options.expiresIn,
  };
  const { apiKey, secret, userErrors } = (await api.run(createKey, { input })).result;
  if (!apiKey || !secret) throw toCommandError(userErrors);

  terminal.print(`${printable(secret)}\n`);
  const expiry = apiKey.expiresAt ? `expires at ${apiKey.expiresAt}` : 'does not expire';
  terminal.note(
    `Created the ${apiKey.role.toLowerCase()} key "${apiKey.name}", which ${expiry}. Its secret cannot be shown again.`,
  );
  if (apiKey.role === 'ADMIN') return;
  const names = clusters?.map((cluster) => cluster.name).join(', ');
  terminal.note(
    `Clusters: ${names ?? 'all'}. Namespaces: ${apiKey.namespaces?.join(', ') ?? 'all'}. Logs: ${apiKey.logs ? 'yes' : 'no'}.`,
  );
}
