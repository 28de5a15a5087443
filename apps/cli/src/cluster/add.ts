import { ContextError, readContext } from '#platform/kubernetes';
import { requireAdmin } from '../api/permissions.js';
import type { Session } from '../client-command.js';
import { EXIT, CommandError } from '../command-error.js';
import { chooseContexts, loadKubeconfig } from '../kubeconfig/load.js';
import { printable } from '../output/printable.js';
import { counted } from '../output/units.js';
import { addContext } from './add-context.js';
import type { AddOptions } from './add-options.js';

function asCommandError(error: unknown): never {
  throw error instanceof ContextError ? new CommandError(error.message) : error;
}

async function addEach(session: Session, options: AddOptions): Promise<void> {
  const { terminal, host } = session;
  const files = loadKubeconfig(options.kubeconfig, host.env);
  const contexts = chooseContexts(files, options);
  await requireAdmin(session.api);
  const namesByServer = new Map<string, string>();

  async function add(contextName: string): Promise<string> {
    const context = readContext(files, contextName);
    const done = namesByServer.get(context.server);
    if (done && options.dryRun) return `${contextName} is the same cluster as "${done}".`;
    if (done) return `${contextName} is already registered, as "${done}".`;
    const { name, outcome } = await addContext(session, context, options);
    namesByServer.set(context.server, name);
    return outcome;
  }

  const failed: string[] = [];
  for (const context of contexts) {
    try {
      terminal.print(`${printable(await add(context).catch(asCommandError))}\n`);
    } catch (error) {
      // Any other kind of failure would be the same for every context.
      if (!options.allContexts || !(error instanceof CommandError) || error.exitCode !== EXIT.failed)
        throw error;
      terminal.note(`${context}: ${error.message}`);
      failed.push(context);
    }
  }
  if (failed.length === 0) return;
  throw new CommandError(
    `Not added, of ${counted(contexts.length, 'context')}: ${failed.join(', ')}.`,
    failed.length < contexts.length ? EXIT.incomplete : EXIT.failed,
  );
}

export const addClusters = (session: Session, options: AddOptions): Promise<void> =>
  addEach(session, options).catch(asCommandError);
