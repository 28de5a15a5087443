import { clusterNamed, toCommandError } from '../api/clusters.js';
import { deleteCluster } from '../api/operations.js';
import type { Session } from '../client-command.js';
import { printable } from '../output/printable.js';

export const DELETE_RBAC_COMMAND = 'kubectl delete namespace,clusterrole,clusterrolebinding kubetide';

export async function removeCluster(
  { api, terminal }: Session,
  given: string,
  options: { yes?: boolean },
): Promise<void> {
  const { id, name, server } = await clusterNamed(api, given);
  terminal.note(`Removing "${name}" (${server}) permanently erases its credentials and all its history.`);
  await terminal.confirm('Remove it?', options);

  const { userErrors } = (await api.run(deleteCluster, { id })).result;
  if (userErrors.length > 0) throw toCommandError(userErrors);
  terminal.print(`Removed "${printable(name)}".\n`);
  if (server === 'relay') {
    terminal.note(
      'Its relay can no longer connect. To delete that, run `kubectl delete -f` on its manifest.',
    );
    return;
  }
  terminal.note(
    'If kubetide has a ServiceAccount in that cluster, its token still works. To delete it, run there:',
  );
  terminal.note(DELETE_RBAC_COMMAND, 1);
  terminal.note('That deletes the namespace kubetide and everything in it.');
}
