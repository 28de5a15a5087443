// What the two sources that read a kubelet's stats/summary have in common.
import { MIB } from '../client/body.js';
import type { KubeError } from '../client/kube-error.js';

/** A pod takes 2.5 to 5.5 kB, so this is ample for the fullest node. */
export const MAX_SUMMARY_BYTES = 16 * MIB;

/** The API server's path to a node's kubelet. */
export const proxyPath = (nodeName: string): string => `/api/v1/nodes/${encodeURIComponent(nodeName)}/proxy`;

export const summaryPath = (nodeName: string): string => `${proxyPath(nodeName)}/stats/summary`;

export const SUMMARY_MEASURES = ['CPU', 'memory', 'network', 'storage'] as const;

export const describeSummary = (node: string, podCount: number): string =>
  `Read the summary of the node ${node}. Pods in it: ${podCount}.`;

/** Returns advice if the error suggests that the node serves no summary, and otherwise null. */
export function noSummaryRemedy({ kind, status }: KubeError): string | null {
  return kind === 'not-found' || kind === 'malformed' || status === 501
    ? 'Virtual nodes may serve no stats/summary. A cluster with no other nodes needs the source METRICS_API.'
    : null;
}
