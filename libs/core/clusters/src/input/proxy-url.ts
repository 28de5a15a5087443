import { InvalidValueError } from '#platform/api';
import { DIRECT, ProxyServer, ProxyUrlError } from '#platform/kubernetes';
import { requireMaxKib, trimPasted } from '#platform/secrets';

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
