import { isRecord, textOrNull } from '#platform/common';
import { CADVISOR_PATH, readCadvisor } from '../cadvisor/read-cadvisor.js';
import type { KubeClient } from '../client/kube-client.js';
import { ErrorWithRemedy, KubeError, messageWithRemedy } from '../client/kube-error.js';
import { APPLY_RBAC_MANIFEST } from '../rbac/rbac-rule.js';
import { kubeletRemedy } from './kubelet-remedies.js';
import {
  typicalFailure,
  type NodeFailure,
  type ReadCadvisor,
  type ReadNode,
  type SourceClient,
  type SourceDescriptor,
  type SourceNode,
  type SourceRound,
} from './source.js';
import { describeSummary, MAX_SUMMARY_BYTES, SUMMARY_MEASURES } from './summary.js';

export const kubelet: SourceDescriptor = {
  description:
    "Each kubelet's stats/summary and cAdvisor metrics directly. Needs only nodes/stats, nodes/metrics and a route to the nodes.",
  measures: SUMMARY_MEASURES,
  rbac: {
    group: '',
    resources: ['nodes/stats'],
    cadvisorResource: 'nodes/metrics',
    verbs: ['get'],
    requiredVerb: 'get',
    explanation: [
      "- get nodes/stats and nodes/metrics, to read each kubelet's statistics directly. Every node is sent the token.",
    ],
    remedy: APPLY_RBAC_MANIFEST,
  },
  needsPodList: false,
  sendsCredentialsToNodes: true,
  create: (apiServer) => new KubeletSource(apiServer),
  describeRead: describeSummary,
};

const GRANT_METRICS =
  'The ServiceAccount needs get on nodes/metrics: apply clusterAccessManifest(source: KUBELET) to the cluster again.';

function addRemedy(error: unknown): unknown {
  if (!(error instanceof KubeError) || error instanceof ErrorWithRemedy || error.kind === 'aborted')
    return error;
  return new ErrorWithRemedy(
    error.kind,
    `The kubelet cannot be read. ${error.message}`,
    kubeletRemedy(error),
  );
}

/** A deleted node's address may have been reused by a new node, whose pods would then be counted twice. */
function requireOwnSummary(reply: unknown, node: string): unknown {
  const reportedName = isRecord(reply) && isRecord(reply.node) ? textOrNull(reply.node.nodeName) : null;
  if (reportedName === null || reportedName === node) return reply;
  throw new ErrorWithRemedy(
    'malformed',
    "The kubelet at this node's address belongs to another node.",
    'If the node no longer exists, delete it from the cluster.',
  );
}

/** Reads each kubelet's stats/summary directly, and keeps a connection open to each. */
class KubeletSource implements SourceClient {
  private readonly kubelets = new Map<string, { url: string; client: KubeClient }>();
  private closed = false;

  constructor(private readonly apiServer: KubeClient) {}

  startRound({ nodes, timeoutMs, signal }: SourceRound): ReadNode {
    this.keepOnly(nodes);
    return async (node) => {
      const parseJson = await this.clientOf(node)
        .getUnparsed('/stats/summary', { timeoutMs, signal, maxBytes: MAX_SUMMARY_BYTES })
        .catch((error: unknown) => {
          throw addRemedy(error);
        });
      const parse = (): unknown => {
        try {
          return requireOwnSummary(parseJson(), node.name);
        } catch (error) {
          throw addRemedy(error);
        }
      };
      return { format: 'summary', parse };
    };
  }

  readonly readCadvisor: ReadCadvisor = async (node, options) => {
    try {
      return await readCadvisor(this.clientOf(node), CADVISOR_PATH, options);
    } catch (error) {
      const isForbidden = error instanceof KubeError && error.kind === 'forbidden';
      throw isForbidden ? new ErrorWithRemedy(error.kind, error.message, GRANT_METRICS) : error;
    }
  };

  sharedCause(failures: readonly NodeFailure[]): string | null {
    const typical = typicalFailure(failures);
    return (
      typical &&
      `No kubelet gave its summary. On the node ${typical.node}: ${messageWithRemedy(typical.error)}`
    );
  }

  close(): void {
    this.closed = true;
    this.keepOnly([]);
  }

  private keepOnly(nodes: readonly SourceNode[]): void {
    const urls = new Map(nodes.map(({ name, kubeletUrl }) => [name, kubeletUrl]));
    for (const [name, { url, client }] of this.kubelets) {
      if (urls.get(name) === url) continue;
      client.close();
      this.kubelets.delete(name);
    }
  }

  private clientOf({ name, kubeletUrl: url }: SourceNode): KubeClient {
    if (this.closed) throw new KubeError('aborted', 'The request was canceled.');
    if (url === null) {
      const remedy = "Check the node's status.addresses, or use the source API_PROXY or METRICS_API.";
      throw new ErrorWithRemedy('unreachable', 'The node reports no usable address for its kubelet.', remedy);
    }
    const entry = this.kubelets.get(name) ?? { url, client: this.apiServer.kubelet(name, url) };
    this.kubelets.set(name, entry);
    return entry.client;
  }
}
