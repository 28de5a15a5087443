import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { isLoopbackAddress } from '../client/refused-address.js';
import type { Address } from '../client/tls-dialer.js';

/** The names of Services, which only the DNS of kubetide's own cluster can resolve. */
const LOCAL_NAME = /\.(localhost|svc|cluster\.local)$/;

/** Whether the host means something else, or nothing, to a proxy. A name without a dot is a Service or a container. */
export function isLocalHost(host: string): boolean {
  if (isIP(host)) return isLoopbackAddress(host);
  return !host.includes('.') || LOCAL_NAME.test(host);
}

function isInRange(host: string, cidr: string): boolean {
  if (!isIP(host) || !ipaddr.isValidCIDR(cidr)) return false;
  const [address, range] = [ipaddr.process(host), ipaddr.parseCIDR(cidr)];
  return address.kind() === range[0].kind() && address.match(range);
}

function matches(entry: string, { host, port }: Address): boolean {
  if (entry === '*') return true;
  if (entry.includes('/')) return isInRange(host, entry);
  const [, name = entry, onlyPort] = isIP(entry) ? [] : (/^\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? []);
  if (onlyPort && Number(onlyPort) !== port) return false;
  if (isIP(name))
    return isIP(host) > 0 && ipaddr.process(name).toString() === ipaddr.process(host).toString();
  const domain = name.replace(/^\*\./, '.').replace(/\.$/, '');
  if (isIP(host) || !domain) return false;
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

/**
 * Whether NO_PROXY covers the address, by kubectl's rules. A name covers its subdomains too, and one with a leading dot
 * covers only them. Names are not resolved, so a CIDR covers only literal addresses.
 */
export const isExcluded = (noProxy: string, address: Address): boolean =>
  noProxy
    .toLowerCase()
    .split(/[\s,]+/)
    .some((entry) => matches(entry, address));
