import { clusterNamed, toCommandError } from '../api/clusters.js';
import { updateCluster } from '../api/operations.js';
import type { Session } from '../client-command.js';
import { printable } from '../output/printable.js';

export interface UpdateOptions {
  /** A value of the GraphQL enum CadvisorMode. */
  cadvisor: string;
}

export async function updateRegistered(
  { api, terminal }: Session,
  given: string,
  { cadvisor }: UpdateOptions,
): Promise<void> {
  const { id, name } = await clusterNamed(api, given);
  const { userErrors } = (await api.run(updateCluster, { id, input: { cadvisor } })).result;
  if (userErrors.length > 0) throw toCommandError(userErrors);
  terminal.print(`Updated "${printable(name)}".\n`);
}
