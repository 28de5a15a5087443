import { createRequire } from 'node:module';
import type { WebSocket } from 'ws';
import { plainText, trustContext } from '#platform/common';
import {
  ALREADY_CONNECTED,
  MAX_MESSAGE_BYTES,
  outboundAgent,
  RELAY_PATH,
  RELAY_PROTOCOL,
  REPLICA_HEADER,
} from '#platform/kubernetes/light';
import type { RelaySettings } from './settings.js';

// Importing it as an ES module would take 8 MB more, for the parser that finds a CommonJS module's exports.
const ws = createRequire(import.meta.url)('ws') as { WebSocket: typeof WebSocket };

const HANDSHAKE_TIMEOUT_MS = 10_000;
const MAX_NAME_LENGTH = 100;

const CAUSES: Record<number, string> = {
  401: 'The server does not accept KUBETIDE_RELAY_TOKEN. It is wrong, or was replaced or revoked.',
  426: 'The relay and the server have versions that cannot work together. Upgrade the older one.',
  503: 'The server is not ready (HTTP 503).',
};

const causeOf = (status: number): string =>
  CAUSES[status] ??
  `The server answered HTTP ${status}. Check --url, and that any gateway passes WebSockets to ${RELAY_PATH} without a sign-in.`;

/**
 * Opens a WebSocket to whichever replica answers. Calls `onOpen` before any message arrives. Resolves with false if the
 * relay is already connected to that replica.
 */
export function dial(
  { url, token, serverCa }: RelaySettings,
  headers: Record<string, string>,
  signal: AbortSignal,
  onOpen: (socket: WebSocket, replica: string) => void,
): Promise<boolean> {
  signal.throwIfAborted();
  const target = new URL(url.replace(/^http/, 'ws') + RELAY_PATH);
  const options = {
    agent: outboundAgent(target),
    headers: { ...headers, authorization: `Bearer ${token}`, 'user-agent': 'kubetide-relay' },
    handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
    maxPayload: MAX_MESSAGE_BYTES,
    // The fastest level already makes a kubelet's summary several times smaller.
    perMessageDeflate: { zlibDeflateOptions: { level: 1 }, threshold: 0 },
    rejectUnauthorized: true,
    ...(url.startsWith('https:') && { secureContext: trustContext(serverCa) }),
  };
  const socket = new ws.WebSocket(target, RELAY_PROTOCOL, options);
  const abort = (): void => socket.terminate();
  signal.addEventListener('abort', abort);
  return new Promise<boolean>((resolve, reject) => {
    socket.on('error', reject);
    socket.on('unexpected-response', (_request, { statusCode = 0 }) => {
      if (statusCode === ALREADY_CONNECTED) resolve(false);
      else reject(new Error(causeOf(statusCode)));
      socket.terminate();
    });
    socket.on('upgrade', (reply) =>
      socket.once('open', () => {
        onOpen(socket, plainText(String(reply.headers[REPLICA_HEADER]), MAX_NAME_LENGTH));
        resolve(true);
      }),
    );
  }).finally(() => signal.removeEventListener('abort', abort));
}
