import { unescape } from 'node:querystring';
import { isRefusedAddress } from '../client/refused-address.js';

/** Given in place of a proxy's URL, it means that no proxy is used, even if HTTPS_PROXY is set. */
export const DIRECT = 'direct';

const DEFAULT_PORTS: Record<string, number> = { 'http:': 80, 'https:': 443, 'socks5:': 1080 };
const MALFORMED =
  'must be a URL such as http://proxy.example.com:3128. In a password, write / as %2F, ? as %3F and # as %23.';

/** An invalid proxy URL. The message follows the value's name, and never quotes the value. */
export class ProxyUrlError extends Error {}

/** A validated proxy. The fields that hold its login are private, so that logging it cannot print them. */
export class ProxyServer {
  readonly protocol: string;
  /** Without the brackets of an IPv6 address. */
  readonly host: string;
  readonly port: number;
  /** The normalized URL without the user name and password, which is safe to show. */
  readonly address: string;
  readonly #username: string;
  readonly #password: string;

  /** Throws a ProxyUrlError. As in kubectl, a bare host:port means http. */
  constructor(text: string) {
    // The proxy always resolves the target's name, so socks5h means the same as socks5.
    const given = text.includes('://') ? text.replace(/^socks5h:/i, 'socks5:') : `http://${text}`;
    if (/[\s\\\p{Cc}]/u.test(given) || !URL.canParse(given)) throw new ProxyUrlError(MALFORMED);
    const { protocol, username, password, hostname, port, pathname, search, hash } = new URL(given);
    const defaultPort = DEFAULT_PORTS[protocol];
    if (!defaultPort) throw new ProxyUrlError('must start with http://, https:// or socks5://.');
    const hasPath = pathname.length > 1 || search !== '' || hash !== '';
    if (hasPath || port === '0' || !URL.canParse(`http://${hostname}`)) throw new ProxyUrlError(MALFORMED);
    // The URL parser does not normalize the host of a socks5 URL, such as an IPv4 address written as one number.
    const host = new URL(`http://${hostname}`).hostname;
    if (isRefusedAddress(host))
      throw new ProxyUrlError('is a link-local or cloud metadata address, which is never contacted.');
    this.protocol = protocol;
    this.host = host.replace(/^\[|\]$/g, '');
    this.port = Number(port) || defaultPort;
    this.address = `${protocol}//${host}:${this.port}`;
    this.#username = unescape(username);
    this.#password = unescape(password);
  }

  login(): { username: string; password: string } | null {
    return this.#username || this.#password ? { username: this.#username, password: this.#password } : null;
  }

  /** The normalized URL with the login, which is a secret. */
  secretUrl(): string {
    if (!this.login()) return this.address;
    const login = [this.#username, this.#password].map(encodeURIComponent).join(':');
    return this.address.replace('//', () => `//${login}@`);
  }

  /** The headers that log in to an HTTP proxy. */
  headers(): Record<string, string> {
    const basic = Buffer.from(`${this.#username}:${this.#password}`).toString('base64');
    return this.login() ? { 'proxy-authorization': `Basic ${basic}` } : {};
  }
}
