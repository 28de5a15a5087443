// What a relay and a server agree on. The relay opens a WebSocket, and then serves HTTP/2 in its binary messages.

export const RELAY_PATH = '/relay';
/** The WebSocket subprotocol. It changes only if a relay and a server of different versions cannot work together. */
export const RELAY_PROTOCOL = 'kubetide-relay.v1';

/** The headers of the relay's WebSocket request, besides its token. */
export const HANDSHAKE = {
  /** The names of the replicas that it is already connected to, separated by commas. */
  connectedTo: 'kubetide-connected-to',
  /** The UID of its cluster's kube-system namespace, if it could read that. */
  clusterUid: 'kubetide-cluster-uid',
  /** Its KUBETIDE_IN_CLUSTER_SOURCE, if that is set. */
  source: 'kubetide-source',
} as const;

/** In the server's acceptance: the name of the replica that answered. */
export const REPLICA_HEADER = 'kubetide-replica';
/** A replica answers with this status if the relay is already connected to it. */
export const ALREADY_CONNECTED = 409;

/** In a request: the URL-encoded name of the node whose kubelet it is for. Without it, it is for the API server. */
export const NODE_HEADER = 'kubetide-node';
/** In a reply: the relay has no answer from the cluster to pass on. The value is a `RelayFailure` as URL-encoded JSON. */
export const FAILURE_HEADER = 'kubetide-failure';

export interface RelayFailure {
  message: string;
  /** Node's error code, or `REFUSED` if the relay does not forward such a request. */
  code?: string;
  remedy?: string;
}

export const REFUSED = 'RELAY_REFUSED';

/** A paused stream holds back only itself. This many bytes of it wait in the server's memory. */
export const STREAM_WINDOW_BYTES = 512 * 1024;
export const CONNECTION_WINDOW_BYTES = 16 * 1024 * 1024;
/** Node's default of 10 MB would refuse streams when a round has its most reads in progress. */
export const MAX_SESSION_MEGABYTES = 64;
export const MAX_MESSAGE_BYTES = 128 * 1024;

const MIN_TOKEN_LENGTH = 32;

/** Returns why the text cannot be a relay's token, to follow the name of the field or setting, or null. */
export function relayTokenProblem(token: string): string | null {
  if (!/^[!-~]{0,500}$/.test(token)) return 'must be up to 500 printable ASCII characters, without spaces';
  return token.length < MIN_TOKEN_LENGTH
    ? `must have at least ${MIN_TOKEN_LENGTH} characters; \`openssl rand -hex 32\` makes a good one`
    : null;
}
