import { isNodeReady, records, type V1Node } from '#kubernetes';
import { toTime } from '#live';
import { IncidentKind } from '../incident-kind.js';
import { toMessage, toName } from '../text.js';
import { NO_DETAILS, type Outage } from './occurrence.js';

/** A new node's first condition is about as old as the node. */
const JOINING_MS = 120_000;
/** The cluster autoscaler's and Karpenter's marks on a node that they are removing. */
const LEAVING_TAINTS = [
  'ToBeDeletedByClusterAutoscaler',
  'karpenter.sh/disrupted',
  'karpenter.sh/disruption',
];

/** `excused` is not ready because it is joining or leaving the cluster. */
export type Health = 'ready' | 'out' | 'excused';

const readyCondition = ({ status }: V1Node) =>
  records(status?.conditions).find(({ type }) => type === 'Ready');

export const changedAt = (node: V1Node): number | null => toTime(readyCondition(node)?.lastTransitionTime);

/** `before` is what this gave for the node's last status, if one has been seen. */
export function healthOf(node: V1Node, before: Health | undefined): Health {
  if (isNodeReady(node)) return 'ready';
  if (before && before !== 'ready') return before;
  const { metadata, spec } = node;
  const isLeaving =
    metadata?.deletionTimestamp ?? records(spec?.taints).some(({ key }) => LEAVING_TAINTS.includes(key));
  const ageMs = (changedAt(node) ?? Infinity) - (toTime(metadata?.creationTimestamp) ?? 0);
  const isJoining =
    !before && (ageMs < JOINING_MS || readyCondition(node)?.reason === 'NodeStatusNeverUpdated');
  return isLeaving || isJoining || !readyCondition(node) ? 'excused' : 'out';
}

export function outageOf(node: V1Node, now: number): Outage {
  const { reason, message } = readyCondition(node) ?? {};
  const [name, at] = [toName(node.metadata?.name), changedAt(node) ?? now];
  return {
    key: `${name}/outage/${at}`,
    kind: IncidentKind.NODE_NOT_READY,
    at,
    details: { ...NO_DETAILS, reason: toName(reason) || null, message: toMessage(message) },
    node: name,
  };
}
