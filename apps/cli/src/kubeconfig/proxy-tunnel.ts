import { once } from 'node:events';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { isIP, isIPv6, type Socket } from 'node:net';
import { SocksClient } from 'socks';
import { addressOf, type Tunnel } from '#platform/kubernetes';

const SOCKS_PORT = 1080;

function socksTunnel(url: URL): Tunnel {
  const [userId, password] = [url.username, url.password].map(decodeURIComponent);
  const proxy = { ...addressOf(url, SOCKS_PORT), type: 5 as const, userId, password };
  return async (destination) =>
    (await SocksClient.createConnection({ proxy, command: 'connect', destination })).socket;
}

function httpTunnel(url: URL): Tunnel {
  const request = url.protocol === 'https:' ? httpsRequest : httpRequest;
  const login = Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString('base64');
  const headers = url.username || url.password ? { 'proxy-authorization': `Basic ${login}` } : {};
  return async ({ host, port }, signal) => {
    const path = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
    const servername = isIP(addressOf(url).host) ? '' : url.hostname;
    const options = { method: 'CONNECT', path, headers: { ...headers, host: path }, servername, signal };
    const connecting = request(url.origin, options).end();
    const [{ statusCode }, socket] = (await once(connecting, 'connect')) as [IncomingMessage, Socket];
    if (statusCode === 200) return socket;
    socket.destroy();
    throw new Error(`The proxy answered with HTTP ${String(statusCode)}`);
  };
}

/** Returns a tunnel through the HTTP, HTTPS or SOCKS5 proxy that a kubeconfig's proxy-url names. */
export const proxyTunnel = (url: URL): Tunnel =>
  url.protocol.startsWith('socks') ? socksTunnel(url) : httpTunnel(url);
