import { DIRECT, ProxyServer } from '#platform/kubernetes';
import type { Credentials } from '../credentials.js';
import type { FieldValue } from './connection-fields.js';

/** Removes the user name and password from a parsed proxy URL. */
export const proxyAddress = (url: string): string => (url === DIRECT ? url : new ProxyServer(url).address);

/** Returns the secret part of the proxy after a change. A stored password is never combined with a given URL. */
export function proxyLogin(given: FieldValue, stored: Credentials | null): Pick<Credentials, 'proxyUrl'> {
  const proxyUrl = given === undefined ? stored?.proxyUrl : given;
  return typeof proxyUrl === 'string' && proxyUrl !== proxyAddress(proxyUrl) ? { proxyUrl } : {};
}
