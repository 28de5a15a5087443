import type { ContextCredentials } from '#platform/kubernetes';
import { connectionReport } from '../api/clusters.js';
import type { Check, ConnectionReport } from '../api/operations.js';
import type { Session } from '../client-command.js';
import { CommandError } from '../command-error.js';
import type { AddOptions } from './add-options.js';
import type { Registration } from './registration.js';
import { showFailedChecks } from './failed-checks.js';
import { poll } from './poll.js';

/** How long to wait for a new ClusterRole to reach every API server of a cluster. */
const GRANT_WAIT_SECONDS = 3;

const ROUTE_CHECKS = ['Reachability', 'TLS'];

export const testRegistration = (
  { api }: Session,
  { existing, endpoint }: Registration,
  credentials: ContextCredentials,
): Promise<ConnectionReport> =>
  connectionReport(api, { id: existing?.id, connection: { ...endpoint, ...credentials } });

async function routeFailures(session: Session, registration: Registration): Promise<Check[]> {
  const { checks } = await session.terminal.step(
    `Checking that kubetide can reach ${registration.endpoint.server}`,
    () => testRegistration(session, registration, { token: 'kubetide-reachability-check' }),
  );
  return checks.filter(({ name, ok }) => !ok && ROUTE_CHECKS.includes(name));
}

/**
 * Checks that the kubetide server, which may be on a different network from the operator, can reach the cluster. This
 * needs no real credentials. A kubeconfig's proxy may serve only the operator's machine, so the registration that is
 * returned lacks it if the server can connect only without it.
 */
export async function reachableRegistration(
  session: Session,
  registration: Registration,
  options: AddOptions,
): Promise<Registration> {
  const failed = await routeFailures(session, registration);
  if (failed.length === 0) return registration;
  const { proxyUrl, ...endpoint } = registration.endpoint;
  if (proxyUrl && !options.proxyUrl) {
    const withoutProxy = { ...registration, endpoint };
    if ((await routeFailures(session, withoutProxy)).length === 0) return withoutProxy;
  }
  showFailedChecks(session.terminal, failed);
  const hint = options.proxyUrl ? '' : ' If it needs a proxy, give one in --proxy-url.';
  throw new CommandError(
    `The kubetide server cannot reach ${endpoint.server}, so nothing was changed.${hint}`,
  );
}

const isRefused = ({ name, ok }: Check): boolean => !ok && /^(Authentication|Permission)/.test(name);

export async function testNewServiceAccount(
  session: Session,
  registration: Registration,
  token: string,
): Promise<ConnectionReport> {
  const granted = async (): Promise<ConnectionReport | undefined> => {
    const report = await testRegistration(session, registration, { token });
    return report.checks.some(isRefused) ? undefined : report;
  };
  return (await poll(granted, GRANT_WAIT_SECONDS)) ?? testRegistration(session, registration, { token });
}

/**
 * Tests an existing ServiceAccount, to find out whether its cluster is already registered. No kubelet is contacted,
 * because the ClusterRole is still the old one: the kubelet would receive a token that may have nodes/proxy, and it
 * caches a refusal for 30 s.
 */
export function testExistingServiceAccount(
  session: Session,
  registration: Registration,
  token: string,
): Promise<ConnectionReport> {
  return testRegistration(
    session,
    { ...registration, endpoint: { ...registration.endpoint, source: 'API_PROXY' } },
    { token },
  );
}
