import { RELAY_PATH } from './protocol.js';

export const RELAY_URL_RULE =
  'must be the URL of the kubetide server, such as https://kubetide.example.com, without a user or a password';

/** Returns the server's URL without a trailing slash, or null. The URL of one of its endpoints gives the same result. */
export function parseRelayUrl(text: string): string | null {
  const given = text.trim().replace(/^ws(s?):/i, 'http$1:');
  const full = given.includes('://') ? given : `https://${given}`;
  if (!URL.canParse(full)) return null;
  const { protocol, username, password, origin, pathname } = new URL(full);
  if (!/^https?:$/.test(protocol) || username || password) return null;
  return origin + pathname.replace(new RegExp(`(${RELAY_PATH}|/graphql)?/*$`), '');
}

/** Whether a parsed URL leads to the machine, or the pod, that uses it. */
export const isLoopbackUrl = (url: string): boolean =>
  /^(localhost|127\.\d+\.\d+\.\d+|\[::1\])$/.test(new URL(url).hostname);
