import { InvalidValueError } from '#platform/api';
import { DIRECT, ProxyServer, ProxyUrlError } from '#platform/kubernetes';
import { requireMaxKib, trimPasted } from '#platform/secrets';
import type { Credentials } from '../credentials.js';
import type { FieldValue } from './connection-fields.js';

const MAX_PROXY_URL_KIB = 4;

/** Validates and normalizes a proxy's URL. The result includes its user name and password. */
export function parseProxyUrl(pasted: string): string {
  requireMaxKib(pasted, MAX_PROXY_URL_KIB);
  const text = trimPasted(pasted);
  if (text.toLowerCase() === DIRECT) return DIRECT;
  try {
    return new ProxyServer(text).secretUrl();
  } catch (error) {
    throw error instanceof ProxyUrlError ? new InvalidValueError(error.message) : error;
  }
}

/** Removes the user name and password from a parsed proxy URL. */
export const proxyAddress = (url: string): string => (url === DIRECT ? url : new ProxyServer(url).address);

/** Returns the secret part of the proxy after a change. A stored password is never combined with a given URL. */
export function proxyLogin(given: FieldValue, stored: Credentials | null): Pick<Credentials, 'proxyUrl'> {
  const proxyUrl = given === undefined ? stored?.proxyUrl : given;
  return typeof proxyUrl === 'string' && proxyUrl !== proxyAddress(proxyUrl) ? { proxyUrl } : {};
}
