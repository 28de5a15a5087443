import { messageWithRemedy, ErrorWithRemedy } from '#platform/kubernetes';
import type { ClusterEntity } from '../cluster.entity.js';

const SEE_LOG = 'see `kubectl -n kubetide logs deployment/kubetide-relay`';

/** A request was not sent, because this replica has no connection to the cluster's relay. */
export class NoRelayError extends ErrorWithRemedy {
  constructor(message: string, remedy: string) {
    super('unreachable', message, remedy);
  }
}

const neverConnected = (): NoRelayError =>
  new NoRelayError(
    'No relay has connected yet.',
    `Apply the relay's manifest to the cluster. If it does not connect, ${SEE_LOG}.`,
  );

export const RELAY_AWAITED = messageWithRemedy(neverConnected());

export const RELAY_NOT_SAVED = {
  message: 'No relay can connect until the cluster has been saved with one.',
  remedy: "Save the cluster, apply the relay's manifest, and test again.",
};

/** Explains why this replica has no connection. `row` is absent if it could not be read. */
export function noRelayError(
  row: ClusterEntity | null | undefined,
  isOnOtherReplicas: boolean,
): NoRelayError {
  if (row?.relayTokenHash === null)
    return new NoRelayError("The relay's token is revoked.", 'Replace it, and give the relay the new one.');
  if (isOnOtherReplicas) {
    return new NoRelayError(
      "The cluster's relay is connected to other replicas of kubetide, but not yet to this one.",
      'If that lasts, turn off session affinity in the load balancer.',
    );
  }
  if (row?.relayFirstConnectedAt === null) return neverConnected();
  return new NoRelayError("The cluster's relay is not connected.", `For the cause, ${SEE_LOG}.`);
}

export const wrongClusterError = (): NoRelayError =>
  new NoRelayError(
    'The relay is not in the cluster that was collected before: its kube-system namespace has a different UID.',
    'If the cluster was rebuilt, call clusterUpdate with acceptRebuiltCluster: true to continue its history. Otherwise ' +
      'remove the relay from that cluster.',
  );
