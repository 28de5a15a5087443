import type { INestApplicationContext } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { ApiKeyRole, ApiKeys, RoleBindings } from '#features/auth';
import { DAY_MS, Settings } from '#platform/config';
import type { Registration } from './registrations.js';

const KEY_NAME = 'Demo: storefront on-call';
const SIMULATED = 'kubetide.io/simulated=true';

/** Adds examples to the page of role bindings, unless the server has real ones or people can sign in. */
export async function addRoleBindings(app: INestApplicationContext): Promise<void> {
  const { config, oidcIssuer } = app.get(Settings);
  const bindings = app.get(RoleBindings);
  if (config || oidcIssuer || (await bindings.list()).length > 0) return;
  // Nobody can verify an address at example.com, so these give nothing if sign-in is turned on later.
  const emails = ['ada@example.com'];
  await app.get(DataSource).transaction((transaction) =>
    bindings.replaceAll(transaction, [
      { emails, role: ApiKeyRole.VIEWER, clusterSelector: `${SIMULATED},env=staging` },
      { emails, role: ApiKeyRole.OPERATOR, clusterSelector: SIMULATED, namespaces: ['shop'], logs: true },
    ]),
  );
}

/** Prints an operator's key for the namespace shop. It replaces the last one, whose secret cannot be read back. */
export async function printOperatorKey(
  app: INestApplicationContext,
  all: readonly Registration[],
): Promise<void> {
  // A secret must never reach a log.
  if (!process.stdout.isTTY) return;
  const keys = app.get(ApiKeys);
  const earlier = (await keys.list(false)).find(({ name }) => name === KEY_NAME);
  if (earlier) await keys.revoke(String(earlier.id));
  const { secret } = await keys.create({
    name: KEY_NAME,
    role: ApiKeyRole.OPERATOR,
    clusterIds: all.map(({ cluster }) => String(cluster.id)),
    namespaces: ['shop'],
    logs: true,
    expiresIn: 7 * DAY_MS,
  });
  if (secret) process.stdout.write(`\n  To be an operator of the namespace shop, sign in with:  ${secret}\n`);
}
