import { lookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { KubeError } from './kube-error.js';

/** The metadata services of AWS and Google Cloud, which over IPv6 are not link-local. */
const IPV6_METADATA = ['fd00:ec2::254', 'fd20:ce::254'];

/** Whether this is a link-local or cloud metadata address, where the credentials of our own machine are served. */
export function isRefusedAddress(ip: string): boolean {
  const bare = ip.replace(/^\[|\]$/g, '').replace(/%.*/, '');
  if (!isIP(bare)) return false;
  let address = ipaddr.process(bare);
  // A NAT64 gateway forwards to the IPv4 address in the last four bytes.
  if (address.range() === 'rfc6052') address = ipaddr.fromByteArray(address.toByteArray().slice(-4));
  return address.range() === 'linkLocal' || IPV6_METADATA.includes(address.toString());
}

/** Whether a connection to this IP address stays on this machine. */
export const isLoopbackAddress = (ip: string): boolean =>
  ['loopback', 'unspecified'].includes(ipaddr.process(ip).range());

export function refusedAddressError(host: string): KubeError {
  return new KubeError(
    'refused-address',
    `${host} leads to a link-local or cloud metadata address, which is never contacted.`,
  );
}

/** A DNS lookup that drops refused addresses. The socket uses this same answer, which prevents DNS rebinding. */
export const lookupAllowed: LookupFunction = (hostname, options, callback) => {
  lookup(hostname, { ...options, all: true }, (error, addresses) => {
    const allowed = error ? [] : addresses.filter(({ address }) => !isRefusedAddress(address));
    const [first] = allowed;
    if (!first) callback(error ?? (refusedAddressError(hostname) as Error), []);
    else if (options.all) callback(null, allowed);
    else callback(null, first.address, first.family);
  });
};
