import type { KubeContext, ContextCredentials } from '#platform/kubernetes';
import type { ConnectionReport } from '../api/operations.js';
import type { Session } from '../client-command.js';
import { CommandError } from '../command-error.js';
import { connect } from '../kubeconfig/connect.js';
import { ServiceAccountInstaller } from './service-account.js';
import type { AddOptions } from './add-options.js';
import {
  reachableRegistration,
  testExistingServiceAccount,
  testRegistration,
  testNewServiceAccount,
} from './checks.js';
import { describeAccess } from './describe-access.js';
import { planRegistration, saveRegistration, type Registration } from './registration.js';
import { showFailedChecks } from './failed-checks.js';
import { awaitFirstRound } from './first-round.js';
import { fetchManifest } from './manifest.js';
import { ownCredentials } from './own-credentials.js';
import { DELETE_RBAC_COMMAND } from './remove.js';
import { describeAllowedSources } from './sources.js';

interface Tested {
  credentials: ContextCredentials;
  report: ConnectionReport;
}

/** Tests the operator's own credentials. Returns null after a dry run. */
async function withOwnCredentials(
  session: Session,
  context: KubeContext,
  registration: Registration,
  options: AddOptions,
): Promise<Tested | null> {
  const { api, terminal } = session;
  const credentials = ownCredentials(context);
  describeAccess(terminal, { context, registration, manifest: null, url: api.url });
  if (options.dryRun) return null;
  await terminal.confirm('Store your credentials?', options);
  return {
    credentials,
    report: await terminal.step('Testing the connection', () =>
      testRegistration(session, registration, credentials),
    ),
  };
}

async function grantAccess(
  session: Session,
  account: ServiceAccountInstaller,
  registration: Registration,
): Promise<Tested> {
  const { terminal } = session;
  // If the cluster is registered under another address, applying would change the ClusterRole that it depends on.
  const earlier = await account.token();
  if (earlier) {
    const report = await terminal.step('Testing the existing ServiceAccount', () =>
      testExistingServiceAccount(session, registration, earlier),
    );
    if (report.duplicateOf) return { credentials: { token: earlier }, report };
  }
  const earlierRules = earlier ? await account.rules() : undefined;

  let usable = false;
  try {
    await terminal.step('Applying the RBAC manifest', () => account.apply());
    const token = await terminal.step('Waiting for its token', () => account.awaitToken());
    const report = await terminal.step('Testing the connection', () =>
      testNewServiceAccount(session, registration, token),
    );
    usable = report.ok;
    return { credentials: { token }, report };
  } finally {
    // A registered cluster keeps its source after a failure, so it still needs that source's ClusterRole.
    if (!usable && earlierRules)
      await terminal.step('Restoring the previous ClusterRole', () => account.restoreRules(earlierRules));
    if (!usable && !earlier)
      terminal.note(
        `The objects that were created are kept for the next attempt. To delete them: ${DELETE_RBAC_COMMAND}`,
      );
  }
}

/** Creates the ServiceAccount and tests its token. Returns null after a dry run. */
async function withServiceAccount(
  session: Session,
  context: KubeContext,
  registration: Registration,
  options: AddOptions,
): Promise<Tested | null> {
  const { api, terminal, host } = session;
  const manifest = await fetchManifest(api, { source: registration.endpoint.source, logs: options.logs });
  const account = new ServiceAccountInstaller(await connect(context, host), manifest);
  try {
    await terminal.step('Checking your permissions in the cluster', () => account.requirePermissions());
    describeAccess(terminal, { context, registration, manifest, url: api.url });
    if (options.dryRun) return null;
    await terminal.confirm('Grant this access?', options);
    return await grantAccess(session, account, registration);
  } finally {
    account.close();
  }
}

/** Registers one context. Resolves to the cluster's name in kubetide, and a sentence that says what was done. */
export async function addContext(
  session: Session,
  context: KubeContext,
  options: AddOptions,
): Promise<{ name: string; outcome: string }> {
  // Credentials that the server cannot keep are reported before anything is tested.
  if (options.useMyCredentials) ownCredentials(context);
  const planned = await planRegistration(session.api, context, options);
  const registration = await reachableRegistration(session, planned, options);
  const obtain = options.useMyCredentials ? withOwnCredentials : withServiceAccount;
  const tested = await obtain(session, context, registration, options);
  if (!tested) {
    const outcome = `Would ${registration.existing ? 'update' : 'add'} "${registration.name}". This was a dry run, so nothing was changed.`;
    return { name: registration.name, outcome };
  }
  const { credentials, report } = tested;

  const duplicate = report.duplicateOf?.name;
  if (duplicate)
    return { name: duplicate, outcome: `${context.name} is already registered, as "${duplicate}".` };
  showFailedChecks(session.terminal, report.checks);
  const allowed = describeAllowedSources(report);
  if (allowed) session.terminal.note(allowed);
  if (!report.ok)
    throw new CommandError(`The connection test failed, so "${registration.name}" was not saved.`);

  const cluster = await saveRegistration(session.api, registration, {
    ...registration.endpoint,
    ...credentials,
  });
  const { name } = cluster;
  if (!registration.existing)
    return { name, outcome: `Added "${name}": ${await awaitFirstRound(session, cluster)}.` };
  return {
    name,
    outcome: `Updated "${name}"${cluster.collection.state === 'PAUSED' ? ', which stays paused' : ''}.`,
  };
}
