import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { LRUCache } from 'lru-cache';
import pTimeout from 'p-timeout';
import { isRefusedAddress } from '../client/refused-address.js';

/** The names of metadata services, which a proxy in a cloud can resolve even if this machine cannot. */
const METADATA_NAME =
  /^(metadata(\.google\.internal|\.goog)?|instance-data(\.ec2\.internal|\.[\w-]+\.compute\.internal)?)\.?$/;
/** Behind a proxy, DNS often never answers for outside names. */
const LOOKUP_WAIT_MS = 1000;

type Resolve = (host: string) => Promise<string[]>;

const answers = new LRUCache<string, Promise<string[]>>({ max: 1000, ttl: 60_000 });

const resolveLocally: Resolve = (host) => {
  const answer =
    answers.get(host) ??
    pTimeout(lookup(host, { all: true }), { milliseconds: LOOKUP_WAIT_MS }).then(
      (found) => found.map(({ address }) => address),
      () => [],
    );
  answers.set(host, answer, { noUpdateTTL: true });
  return answer;
};

/**
 * Whether a proxy must not be asked to connect to the host. The proxy chooses among a name's addresses, so one refused
 * address is enough. A name that only the proxy can resolve is allowed, since that is what many proxies are for.
 */
export async function isRefusedTarget(host: string, resolve = resolveLocally): Promise<boolean> {
  if (isIP(host)) return isRefusedAddress(host);
  return METADATA_NAME.test(host) || (await resolve(host)).some(isRefusedAddress);
}
