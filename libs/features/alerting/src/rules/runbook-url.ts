import { parseHttpUrl } from '#features/notifications';
import type { InputErrors } from '#platform/api';

/** Even if every character has to be escaped, the link then fits in a Slack section. */
const MAX_LENGTH = 500;

/** Validates a runbook's URL, and returns it percent-encoded. kubetide passes it on, and never requests it. */
export function normalizeRunbookUrl(text: string | null | undefined, errors: InputErrors): string | null {
  if (!text?.trim()) return null;
  const url = errors.attempt(() => parseHttpUrl(text, 'https://wiki.example.com/runbooks/disk-full'));
  if (!url) return null;
  if (url.username || url.password)
    errors.add('must not contain a user or a password, because everyone who gets an alert can read it.');
  if (url.href.length > MAX_LENGTH) errors.add(`may have at most ${MAX_LENGTH} characters.`);
  return url.href;
}
