import { KubeError } from '#kubernetes';
import { MetricSource, type CollectableSource } from '../metric-source.js';
import { apiProxyTest } from './api-proxy-test.js';
import { checkAuthentication } from './check-authentication.js';
import { checkIdentity, type IdentityJudge } from './check-identity.js';
import { checkPermissions } from './check-permissions.js';
import { checkServer } from './check-server.js';
import type { Check, ConnectionReport } from './connection-report.js';
import { inventoryPermissions } from './permissions.js';
import { failed, outcomeOf, type Probe } from './probe.js';
import { findingOf } from './remedies.js';
import { sampleNodes } from './sample-nodes.js';
import { METRICS_CHECK, type SourceTest } from './source-test.js';

const SOURCE_TESTS: Record<CollectableSource, SourceTest> = { [MetricSource.API_PROXY]: apiProxyTest };

async function checkMetrics(probe: Probe, test: SourceTest, nodes: string[] | KubeError): Promise<Check> {
  if (nodes instanceof KubeError) {
    const { message, remedy } = findingOf(nodes);
    return failed(METRICS_CHECK, { message: `The nodes cannot be listed. ${message}`, remedy });
  }
  if (nodes.length > 0) return test.readMetrics(probe, nodes);
  return failed(METRICS_CHECK, {
    message: 'The cluster has no nodes, so there is nothing to measure.',
    remedy: 'Test again once a node has joined. The cluster can be saved meanwhile.',
  });
}

export async function runChecks(
  probe: Probe,
  source: CollectableSource,
  judgeIdentity: IdentityJudge,
): Promise<Readonly<ConnectionReport>> {
  const { checks, version: kubernetesVersion = null } = await checkServer(probe);
  if (checks.some(({ ok }) => !ok)) return { ok: false, kubernetesVersion, checks };

  const nodes = await outcomeOf(sampleNodes(probe));
  const authentication = checkAuthentication(nodes, probe);
  checks.push(authentication);
  if (!authentication.ok) return { ok: false, kubernetesVersion, checks };

  const test = SOURCE_TESTS[source];
  const [identity, permissions, metrics] = await Promise.all([
    checkIdentity(probe, judgeIdentity),
    checkPermissions(probe, [...test.permissions, ...inventoryPermissions]),
    checkMetrics(probe, test, nodes),
  ]);
  checks.push(identity, ...permissions, metrics);
  return { ok: checks.every(({ ok, required }) => ok || !required), kubernetesVersion, checks };
}
