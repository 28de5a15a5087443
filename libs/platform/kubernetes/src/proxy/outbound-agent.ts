import { Agent as HttpAgent, type AgentOptions, type ClientRequestArgs } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { isRefusedAddress, lookupAllowed, refusedAddressError } from '../client/refused-address.js';
import { addressOf } from '../client/tls-dialer.js';
import { chooseProxy, isEncrypted } from './choose-proxy.js';
import type { ProxyServer } from './proxy-url.js';
import { openForwarding, openTunnel } from './tunnel.js';

/** Most HTTP proxies open tunnels only to port 443, so a plain HTTP request is handed to the proxy to forward. */
export const isForwarded = (url: URL, proxy: ProxyServer | null): proxy is ProxyServer =>
  url.protocol === 'http:' && proxy !== null && proxy.protocol !== 'socks5:';

/** Resolves with a connection through the URL's proxy, or undefined if it has none. Rejects with a KubeError. */
export async function proxiedSocket(
  url: URL,
  { forwards }: { forwards: boolean },
): Promise<Socket | undefined> {
  // Node does not call `lookup` for an IP address, so it is checked here.
  if (isRefusedAddress(url.hostname)) throw refusedAddressError(url.host);
  const proxy = chooseProxy(url);
  if (!proxy) return undefined;
  return (forwards && isForwarded(url, proxy) ? openForwarding : openTunnel)(proxy, addressOf(url));
}

/**
 * Returns an agent for requests to one http, https, ws or wss URL. It follows HTTPS_PROXY, HTTP_PROXY and NO_PROXY, and
 * never contacts a refused address. If `isForwarded`, a request needs the whole URL as its path, and the proxy's headers.
 */
export function outboundAgent(url: URL, options?: AgentOptions): HttpAgent {
  const agent = new (isEncrypted(url) ? HttpsAgent : HttpAgent)({ lookup: lookupAllowed, ...options });
  const connect = agent.createConnection.bind(agent);
  const open = async (request: ClientRequestArgs): Promise<Duplex> => {
    const socket = await proxiedSocket(url, { forwards: true });
    if (socket && !isEncrypted(url)) return socket;
    return connect({ ...request, ...(socket && { socket }) }) as Duplex;
  };
  agent.createConnection = (request, callback) => {
    const done = callback as (error: unknown, socket?: Duplex) => void;
    open(request).then((socket) => done(null, socket), done);
    return undefined;
  };
  return agent;
}
