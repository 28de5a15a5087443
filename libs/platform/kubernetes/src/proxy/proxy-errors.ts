import { ErrorWithRemedy } from '../client/kube-error.js';
import { quoteWithout } from '../client/quote.js';
import { transportError } from '../client/transport-error.js';
import type { ProxyServer } from './proxy-url.js';

export const PROXY_LOGIN_NEEDED = 407;
const OR_BYPASS =
  'If the proxy comes from HTTPS_PROXY or HTTP_PROXY and is not needed, add the host to NO_PROXY.';

export const proxyError = (proxy: ProxyServer, problem: string): ErrorWithRemedy =>
  new ErrorWithRemedy(
    'unreachable',
    `The proxy ${proxy.address} ${problem}.`,
    `Check that the proxy allows this host and port, and can reach them. ${OR_BYPASS}`,
  );

/** `evidence` says how the proxy asked for a login, such as "HTTP 407". */
export const loginError = (proxy: ProxyServer, evidence: string): ErrorWithRemedy =>
  new ErrorWithRemedy(
    'unreachable',
    `The proxy ${proxy.address} ${proxy.login() ? 'did not accept the' : 'needs a'} user name and password (${evidence}).`,
    `Give them in its URL, as in ${proxy.protocol}//USER:PASSWORD@HOST:PORT.`,
  );

/** Explains why no connection to the proxy itself could be opened. */
export function unreachableProxyError(proxy: ProxyServer, cause: unknown): ErrorWithRemedy {
  const { kind, message } = transportError(cause, proxy.address, quoteWithout(proxy.login()?.password));
  return new ErrorWithRemedy(
    kind === 'refused-address' ? kind : 'unreachable',
    `The proxy cannot be used. ${message}`,
    kind === 'tls'
      ? 'Most proxies need http:// in their URL, even for HTTPS targets. If this one serves TLS, put its CA certificate in NODE_EXTRA_CA_CERTS.'
      : `Check the proxy's address, and that it is running. ${OR_BYPASS}`,
  );
}
