import { CADVISOR_PATH, readCadvisor } from '../cadvisor/read-cadvisor.js';
import type { KubeClient } from '../client/kube-client.js';
import { KubeError } from '../client/kube-error.js';
import { APPLY_RBAC_MANIFEST } from '../rbac/rbac-rule.js';
import type {
  NodeFailure,
  ReadCadvisor,
  ReadNode,
  SourceClient,
  SourceDescriptor,
  SourceRound,
} from './source.js';
import {
  describeSummary,
  MAX_SUMMARY_BYTES,
  noSummaryRemedy,
  proxyPath,
  SUMMARY_MEASURES,
  summaryPath,
} from './summary.js';

const GRANT_PROXY = `${APPLY_RBAC_MANIFEST} A cluster that forbids nodes/proxy needs the source KUBELET or, as on GKE Autopilot, METRICS_API.`;

export const apiProxy: SourceDescriptor = {
  description: "Each kubelet's stats/summary and cAdvisor metrics through the API server. Needs nodes/proxy.",
  measures: SUMMARY_MEASURES,
  rbac: {
    group: '',
    resources: ['nodes/proxy'],
    verbs: ['get'],
    requiredVerb: 'get',
    explanation: [
      "- get nodes/proxy, to read each kubelet's statistics through the API server. This also permits",
      '  running commands in any container, so the token is close to cluster admin: guard it as such.',
    ],
    remedy: GRANT_PROXY,
  },
  needsPodList: false,
  sendsCredentialsToNodes: false,
  create: (apiServer) => new ApiProxySource(apiServer),
  describeRead: describeSummary,
  remedyFor: proxyRemedy,
};

function proxyRemedy(error: KubeError): string {
  const { kind, fromApiServer, message } = error;
  if (kind === 'forbidden' && /GKE Warden|autopilot/i.test(message)) {
    return 'GKE Autopilot forbids nodes/proxy to every ServiceAccount. Use the source METRICS_API.';
  }
  if (kind === 'forbidden' && fromApiServer) return GRANT_PROXY;
  if (kind === 'forbidden' || kind === 'unauthorized') {
    return (
      "The kubelet refused the API server, so kubetide's credentials are not at fault. Check the API " +
      "server's --kubelet-client-certificate, and that its user has the ClusterRole system:kubelet-api-admin."
    );
  }
  return (
    noSummaryRemedy(error) ??
    'Check that the nodes are Ready, and that the API server can reach their kubelets on port 10250.'
  );
}

/** A kubelet's own 401 or 403 is passed through as plain text, and says nothing about kubetide's credentials. */
function concernsApiServer({ error }: NodeFailure): boolean {
  if (!(error instanceof KubeError)) return false;
  if (error.kind === 'unauthorized' || error.kind === 'forbidden') return error.fromApiServer;
  return error.kind === 'unreachable' || error.kind === 'tls' || error.kind === 'refused-address';
}

/** Each kubelet's stats/summary, through the API server. */
class ApiProxySource implements SourceClient {
  constructor(private readonly client: KubeClient) {}

  startRound({ timeoutMs, signal }: SourceRound): ReadNode {
    const options = { timeoutMs, signal, maxBytes: MAX_SUMMARY_BYTES };
    return async ({ name }, onThrottled) => ({
      format: 'summary',
      parse: await this.client.getUnparsed(summaryPath(name), { ...options, onThrottled }),
    });
  }

  readonly readCadvisor: ReadCadvisor = ({ name }, options) =>
    readCadvisor(this.client, proxyPath(name) + CADVISOR_PATH, options);

  sharedCause(failures: readonly NodeFailure[]): string | null {
    return failures.every(concernsApiServer) ? (failures[0]?.error.message ?? null) : null;
  }

  close(): void {
    // It has no connections of its own.
  }
}
