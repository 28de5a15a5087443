import type { AddressInfo, Server } from 'node:net';

/** The URL at which this machine reaches a server that is listening. */
export function listeningUrl(server: Server): string {
  const bound = server.address() as AddressInfo;
  const address = ['0.0.0.0', '::'].includes(bound.address) ? '127.0.0.1' : bound.address;
  return `http://${address.includes(':') ? `[${address}]` : address}:${bound.port}`;
}
