import { existsSync, readFileSync } from 'node:fs';

const TABLE = '/proc/net/tcp';
const ESTABLISHED = '01';
const KEEP_ALIVE_TIMER = 2;
const TICKS_PER_SECOND = 100;

/** Only Linux lists its sockets' timers. */
export const canSeeKeepAlive = existsSync(TABLE);

/** The seconds until the next keep-alive probe of the IPv4 connection between two ports. Infinity if none is due. */
export function secondsToKeepAlive(localPort, remotePort) {
  const hex = (text) => parseInt(text, 16);
  const portOf = (address = '') => hex(address.split(':')[1]);
  const row = readFileSync(TABLE, 'utf8')
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .find(
      ([, local, remote, state]) =>
        portOf(local) === localPort && portOf(remote) === remotePort && state === ESTABLISHED,
    );
  const [timer, ticks] = row?.[5].split(':').map(hex) ?? [];
  return timer === KEEP_ALIVE_TIMER ? ticks / TICKS_PER_SECOND : Infinity;
}
