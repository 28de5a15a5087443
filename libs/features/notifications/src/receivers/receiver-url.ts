import { InvalidValueError } from '#platform/api';
import { isRefusedAddress } from '#platform/kubernetes';
import { requireMaxKib, trimPasted } from '#platform/secrets';
import { ReceiverKind } from './receiver-kind.js';

const MAX_URL_KIB = 4;
const ALERTS_PATH = '/api/v2/alerts';
const NOT_VALID =
  'is not a valid URL. Check its host and port, and percent-encode any / ? or # in a password.';

const EXAMPLES: Record<ReceiverKind, string> = {
  ALERTMANAGER: 'http://alertmanager.example.com:9093',
  WEBHOOK: 'https://example.com/hooks/alerts',
  SLACK: 'https://hooks.slack.com/services/…',
};

function pathFor(kind: ReceiverKind, path: string): string {
  // Many web frameworks treat /hook/ and /hook as different paths, and redirects are not followed.
  if (kind === ReceiverKind.WEBHOOK) return path;
  const bare = path.replace(/\/+/g, '/').replace(/\/$/, '');
  return kind === ReceiverKind.SLACK ? bare : bare.replace(/\/api\/v[12](\/alerts)?$/, '') + ALERTS_PATH;
}

/** Validates a pasted http or https URL. Errors never quote it, because it may be secret. */
export function parseHttpUrl(pasted: string, example: string): URL {
  requireMaxKib(pasted, MAX_URL_KIB);
  const text = trimPasted(trimPasted(pasted).replace(/^<(.*)>$/s, '$1'));
  if (!/^https?:\/\/[^/]/i.test(text)) {
    throw new InvalidValueError(`must begin with https:// or http://, as in ${example}`);
  }
  // The URL parser would silently drop or rewrite these.
  if (/[\s\\\p{Cc}\p{Cf}]/u.test(text)) {
    throw new InvalidValueError(
      'has a space, a line break, a backslash or an invisible character inside it.',
    );
  }
  const url = URL.canParse(text) ? new URL(text) : null;
  if (!url || url.port === '0') throw new InvalidValueError(NOT_VALID);
  return url;
}

/** Validates a pasted URL, and returns the URL to post messages to. */
export function parseReceiverUrl(pasted: string, kind: ReceiverKind): URL {
  const url = parseHttpUrl(pasted, EXAMPLES[kind]);
  if (url.hash.includes('@')) throw new InvalidValueError(NOT_VALID);
  if (isRefusedAddress(url.hostname)) {
    throw new InvalidValueError('is a link-local or cloud metadata address, which is never contacted.');
  }
  if (url.hostname === 'hooks.slack.com') {
    if (kind !== ReceiverKind.SLACK)
      throw new InvalidValueError('is a Slack URL, so the kind must be SLACK.');
    if (url.protocol !== 'https:') throw new InvalidValueError('must use https://, as Slack requires.');
  }
  url.hash = '';
  url.pathname = pathFor(kind, url.pathname);
  return url;
}
