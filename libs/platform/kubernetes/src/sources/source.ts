import type { CadvisorOptions } from '../cadvisor/read-cadvisor.js';
import type { CadvisorReading } from '../cadvisor/reading.js';
import type { KubeClient, RequestOptions, Unparsed } from '../client/kube-client.js';
import { ErrorWithRemedy, type KubeError } from '../client/kube-error.js';
import type { NodeUsage } from './node-usage.js';

/** What a source needs to know about a node in order to read it. */
export interface SourceNode {
  name: string;
  /** The URL of the node's kubelet, or null if the node reports no usable address. */
  kubeletUrl: string | null;
  /** A virtual node may report its pods' usage, but none of its own. */
  virtual?: boolean;
}

/** A pod as the API server has it, for a source that identifies pods only by name. */
export interface SourcePod {
  namespace: string;
  name: string;
  /** The UID by which the kubelet knows the pod. For a static pod, it differs from the API object's. */
  uid: string;
  node: string;
  /** Milliseconds since the epoch; null if unknown. */
  startedAt: number | null;
  running: boolean;
  runningContainers: readonly string[];
}

/** What a source is given for one round. */
export interface SourceRound extends Pick<RequestOptions, 'timeoutMs' | 'signal'> {
  /** Every node that may be read. The source drops its connections to any other. */
  nodes: readonly SourceNode[];
  /** Throws a KubeError if the pods are not known. */
  pods: () => Iterable<SourcePod>;
}

/** A kubelet's stats/summary, which is left for processing to parse, or what the Metrics API measured. */
export type NodeReply = { format: 'summary'; parse: Unparsed } | { format: 'usage'; usage: NodeUsage };

/** Rejects with a KubeError if the node cannot be read. Calls `onThrottled` if the API server asks for fewer reads. */
export type ReadNode = (node: SourceNode, onThrottled?: () => void) => Promise<NodeReply>;

/**
 * Reads the node's /metrics/cadvisor, and resolves with a function that parses it, for the reason given at `Unparsed`.
 * Either step can fail with a KubeError.
 */
export type ReadCadvisor = (node: SourceNode, options: CadvisorOptions) => Promise<() => CadvisorReading>;

export interface NodeFailure {
  node: string;
  error: Error;
}

/** Reads one cluster's metrics, a round at a time. A round is one scrape of every node. */
export interface SourceClient {
  /** Sends no request until the first node is read. */
  startRound(round: SourceRound): ReadNode;
  /** Absent if the source has no cAdvisor metrics. */
  readonly readCadvisor?: ReadCadvisor;
  /** When every node has failed, returns their common cause, or null if the causes differ. */
  sharedCause(failures: readonly NodeFailure[]): string | null;
  /** Closes the connections that the source opened itself. */
  close(): void;
}

/** The RBAC rule that a source adds to the ClusterRole. The connection test checks the same rule. */
export interface SourceRbac {
  group: string;
  /** The resources as they are written in a ClusterRole, such as `nodes/proxy`. */
  resources: readonly string[];
  /** A further resource, which only cAdvisor metrics need. */
  cadvisorResource?: string;
  verbs: readonly string[];
  /** The verb that the source's requests use, which is the only one that the connection test requires. */
  requiredVerb: string;
  /** Lines for the comment at the top of the RBAC manifest. */
  explanation: readonly string[];
  /** What to do if the permission is missing. */
  remedy: string;
}

/** Everything that differs from one metric source to another. */
export interface SourceDescriptor {
  /** The source's description in the GraphQL schema. */
  description: string;
  measures: readonly ('CPU' | 'memory' | 'network' | 'storage')[];
  rbac: SourceRbac;
  /** Whether it collects nothing without the list of pods, which says what node each pod is on. */
  needsPodList: boolean;
  /** Whether it connects to the nodes itself, so that whoever controls a node can use the credentials. */
  sendsCredentialsToNodes: boolean;
  /** The caller still owns `apiServer`, and must close it. */
  create(apiServer: KubeClient): SourceClient;
  /** The connection test's message after it has read a node. */
  describeRead(node: string, podCount: number): string;
  /** The connection test's advice after a failed read, for a source whose errors carry no remedy. */
  remedyFor?(error: KubeError): string;
}

/** If one remedy would fix all the failures, returns the first of them by node name. Otherwise returns null. */
export function typicalFailure(failures: readonly NodeFailure[]): NodeFailure | null {
  const remedies = new Set(
    failures.map(({ error }) => (error instanceof ErrorWithRemedy ? error.remedy : null)),
  );
  if (remedies.size > 1 || remedies.has(null)) return null;
  return failures.toSorted((a, b) => (a.node < b.node ? -1 : 1))[0] ?? null;
}
