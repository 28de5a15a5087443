import { ErrorWithRemedy } from '../client/kube-error.js';
import { addressOf } from '../client/tls-dialer.js';
import { isExcluded, isLocalHost } from './no-proxy.js';
import { DIRECT, ProxyServer, ProxyUrlError } from './proxy-url.js';

type Environment = Record<string, string | undefined>;

/** As in kubectl, the name in upper case comes first. */
const variable = (env: Environment, name: string): string =>
  env[name]?.trim() || env[name.toLowerCase()]?.trim() || '';

export const isEncrypted = ({ protocol }: URL): boolean => protocol === 'https:' || protocol === 'wss:';

function parse(name: string, text: string): ProxyServer {
  try {
    return new ProxyServer(text);
  } catch (error) {
    if (!(error instanceof ProxyUrlError)) throw error;
    throw new ErrorWithRemedy('unreachable', `${name} ${error.message}`, `Correct ${name}, or remove it.`);
  }
}

/**
 * Returns the proxy for a target, or null for a direct connection. A given proxy is always used. Without one,
 * HTTPS_PROXY or HTTP_PROXY is, unless the target is local or in NO_PROXY. Throws a KubeError if the URL is invalid.
 */
export function chooseProxy(target: URL, given?: string, env: Environment = process.env): ProxyServer | null {
  if (given) return given === DIRECT ? null : parse("The proxy's URL", given);
  const name = isEncrypted(target) ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const text = variable(env, name);
  if (!text) return null;
  const address = addressOf(target);
  address.host = address.host.replace(/\.$/, '');
  const isLocal = isLocalHost(address.host) || address.host === env.KUBERNETES_SERVICE_HOST;
  return isLocal || isExcluded(variable(env, 'NO_PROXY'), address) ? null : parse(name, text);
}

/** Returns words that name the proxy in a message about the target, or nothing for a direct connection. */
export const throughProxy = (proxy: ProxyServer | null | undefined): string =>
  proxy ? ` through the proxy ${proxy.address}` : '';
