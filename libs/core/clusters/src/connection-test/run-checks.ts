import pTimeout from 'p-timeout';
import { sources } from '#platform/kubernetes';
import type { MetricSource } from '../metric-source.js';
import { checkAuthentication } from './check-authentication.js';
import { currentConnection } from './check-credentials.js';
import { checkIdentity, type FindIdentityProblem } from './check-identity.js';
import { checkCadvisor, checkMetrics } from './check-metrics.js';
import { checkPermissions } from './check-permissions.js';
import { checkServer } from './check-server.js';
import type { ConnectionReport } from './connection-report.js';
import { outcomeOf, type TestContext } from './test-context.js';
import { sampleNodes } from './sample-nodes.js';

/** Checks take turns on one connection, because opening another costs more than they do. A slow one is not waited for. */
const TURN = { milliseconds: 250, message: false } as const;
const FAILED = { ok: false, kubernetesVersion: null, allowedSources: null, duplicateOf: null };

/** Runs the checks of a connection test. It stops early if the server check or authentication fails. */
export async function runChecks(
  given: TestContext,
  source: MetricSource,
  findIdentityProblem: FindIdentityProblem,
): Promise<Readonly<ConnectionReport>> {
  const current = await currentConnection(given);
  if ('check' in current) return { ...FAILED, checks: [current.check] };
  const context = { ...given, ...current };

  const { checks, version: kubernetesVersion = null } = await checkServer(context);
  const earlyFailure = { ...FAILED, kubernetesVersion, checks };
  if (checks.some(({ ok }) => !ok)) return earlyFailure;

  const nodes = await outcomeOf(sampleNodes(context));
  const authentication = checkAuthentication(nodes, context);
  checks.push(authentication);
  if (!authentication.ok) return earlyFailure;

  const identifying = checkIdentity(context, findIdentityProblem);
  await pTimeout(identifying, TURN);
  const reviewing = checkPermissions(context, source);
  await pTimeout(reviewing, TURN);
  const [identity, { checks: permissions, allowedSources }, metrics] = await Promise.all([
    identifying,
    reviewing,
    checkMetrics(context, sources[source], nodes),
  ]);
  checks.push(identity.check, ...permissions, metrics);
  if (metrics.ok && Array.isArray(nodes)) checks.push(...(await checkCadvisor(context, nodes)));
  return {
    ok: checks.every(({ ok, required }) => ok || !required),
    kubernetesVersion,
    allowedSources,
    duplicateOf: identity.duplicateOf ?? null,
    checks,
  };
}
