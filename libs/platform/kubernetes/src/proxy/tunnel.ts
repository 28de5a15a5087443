import { once } from 'node:events';
import { connect, isIPv6, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { serverNameOptions, trustContext } from '#platform/common';
import { Deadline } from '../client/deadline.js';
import { KubeError } from '../client/kube-error.js';
import { lookupAllowed, refusedAddressError } from '../client/refused-address.js';
import { NEXT_ADDRESS_AFTER_MS, TCP_KEEP_ALIVE_MS, type Address } from '../client/tls-dialer.js';
import { loginError, PROXY_LOGIN_NEEDED, proxyError, unreachableProxyError } from './proxy-errors.js';
import type { ProxyServer } from './proxy-url.js';
import { isRefusedTarget } from './target-guard.js';

/** This is shorter than most requests' own limits, so that the error can name the proxy. */
const TUNNEL_LIMIT_MS = 8000;

/** Asks the proxy, on an open connection, to connect to the target. */
type Handshake = (socket: Socket, proxy: ProxyServer, target: Address) => Promise<void>;

const authority = ({ host, port }: Address): string => `${isIPv6(host) ? `[${host}]` : host}:${port}`;

const httpHandshake: Handshake = async (socket, proxy, target) => {
  // The relay uses this file too, and loads undici only if it has a proxy.
  const { Client } = await import('undici');
  const path = authority(target);
  const client = new Client(proxy.address, {
    connect: (_options, callback) => queueMicrotask(() => callback(null, socket)),
  });
  try {
    const headers = { ...proxy.headers(), host: path };
    const { statusCode } = await client.connect({ path, headers });
    // Tinyproxy answers 401 to a wrong password.
    if (statusCode === PROXY_LOGIN_NEEDED || statusCode === 401)
      throw loginError(proxy, `HTTP ${statusCode}`);
    if (statusCode >= 300) throw proxyError(proxy, `did not connect to ${path} (HTTP ${statusCode})`);
  } finally {
    void client.destroy();
  }
};

const socksHandshake: Handshake = async (socket, proxy, destination) => {
  const { SocksClient } = await import('socks');
  const login = proxy.login();
  await SocksClient.createConnection({
    command: 'connect',
    existing_socket: socket,
    proxy: {
      host: proxy.host,
      port: proxy.port,
      type: 5,
      userId: login?.username,
      password: login?.password,
    },
    destination,
  }).catch((error: unknown) => {
    // The library's error holds the password, so only known words are taken from it.
    const { message } = error as Error;
    if (/authentication/i.test(message)) throw loginError(proxy, 'SOCKS5');
    const reason = /rejected connection - (\w+)/.exec(message)?.[1];
    throw reason ? proxyError(proxy, `did not connect to ${authority(destination)} (${reason})`) : error;
  });
};

async function open(
  proxy: ProxyServer,
  target: Address,
  parent: AbortSignal | undefined,
  handshake?: Handshake,
): Promise<Socket> {
  if (await isRefusedTarget(target.host)) throw refusedAddressError(target.host);
  const deadline = new Deadline(TUNNEL_LIMIT_MS, '', parent);
  const { signal } = deadline;
  const { host, port } = proxy;
  const options = {
    host,
    port,
    lookup: lookupAllowed,
    autoSelectFamilyAttemptTimeout: NEXT_ADDRESS_AFTER_MS,
  };
  const isTls = proxy.protocol === 'https:';
  const socket = isTls
    ? connectTls({
        ...options,
        ...serverNameOptions(host),
        secureContext: trustContext(),
        rejectUnauthorized: true,
      })
    : connect(options);
  // Whoever uses the socket learns of a failure when it closes.
  socket.on('error', () => undefined);
  deadline.onAbort = () => socket.destroy();
  let step = 'answer';
  try {
    await once(socket, isTls ? 'secureConnect' : 'connect', { signal }).catch((error: unknown) => {
      throw unreachableProxyError(proxy, error);
    });
    socket.setNoDelay().setKeepAlive(true, TCP_KEEP_ALIVE_MS);
    step = `connect to ${authority(target)}`;
    await handshake?.(socket, proxy, target);
    return socket;
  } catch (error) {
    socket.destroy();
    if (deadline.error?.kind === 'timeout')
      throw proxyError(proxy, `did not ${step} within ${TUNNEL_LIMIT_MS / 1000} s`);
    if (error instanceof KubeError) throw deadline.error ?? error;
    throw proxyError(proxy, 'closed the connection, or does not use the protocol that its URL names');
  } finally {
    deadline.release();
  }
}

/** Opens a TCP connection to the target through a proxy. The caller adds TLS, so the proxy cannot read the traffic. */
export const openTunnel = (proxy: ProxyServer, target: Address, signal?: AbortSignal): Promise<Socket> =>
  open(proxy, target, signal, proxy.protocol === 'socks5:' ? socksHandshake : httpHandshake);

/** Opens a connection to an HTTP proxy itself, for plain HTTP requests that it will forward to the target. */
export const openForwarding = (proxy: ProxyServer, target: Address): Promise<Socket> =>
  open(proxy, target, undefined);
