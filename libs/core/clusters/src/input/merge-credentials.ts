import { keyPairProblem } from '#platform/secrets';
import { UNREADABLE_CREDENTIALS } from '../credentials-error.js';
import type { Credentials } from '../credentials.js';
import { INVALID, orStored, type ConnectionFields, type FieldValue } from './connection-fields.js';

type Field = Exclude<keyof Credentials, 'proxyUrl'>;
type Draft = Partial<Record<Field, FieldValue>>;
type Problem = [field: Field, message: string];

/**
 * Credentials of one kind replace those of the other. A certificate or key given alone is paired with the stored half.
 */
function overlay({ token, clientCertificate, clientKey }: Draft, stored: Credentials): Draft {
  if (token) return { token, clientCertificate, clientKey };
  return {
    token: clientCertificate || clientKey ? null : orStored(token, stored.token),
    clientCertificate: orStored(clientCertificate, stored.clientCertificate),
    clientKey: orStored(clientKey, stored.clientKey),
  };
}

function missingPart({ token, clientCertificate, clientKey }: Draft): Problem | null {
  if (clientCertificate && !clientKey) return ['clientKey', 'is needed with a client certificate.'];
  if (clientKey && !clientCertificate) return ['clientCertificate', 'is needed with a client key.'];
  if (!token && !clientCertificate) return ['token', 'is needed, or else a client certificate and its key.'];
  return null;
}

function whyStoredAreUnusable(stored: Credentials | null, exposingChange: string | null): string {
  if (exposingChange) return ` Credentials must be entered again when ${exposingChange}.`;
  return stored ? '' : ` ${UNREADABLE_CREDENTIALS.message}`;
}

/**
 * Returns the credentials after a change, or undefined if they are invalid. `stored` is empty for a new cluster, and
 * null if it cannot be decrypted.
 */
export function mergeCredentials(
  fields: ConnectionFields,
  stored: Credentials | null,
  exposingChange: string | null,
): Credentials | undefined {
  const draft = overlay(fields, stored && !exposingChange ? stored : {});
  const missing = missingPart(draft);
  if (missing) {
    const [field, message] = missing;
    fields.errorsOf(field).add(message + whyStoredAreUnusable(stored, exposingChange));
    return undefined;
  }

  const { token, clientCertificate, clientKey } = draft;
  if (token === INVALID || clientCertificate === INVALID || clientKey === INVALID) return undefined;
  const pair = clientCertificate && clientKey ? { clientCertificate, clientKey } : undefined;
  const problem = pair && keyPairProblem(pair.clientCertificate, pair.clientKey);
  if (problem) {
    fields.errorsOf('clientKey').add(problem);
    return undefined;
  }
  return { ...(token && { token }), ...pair };
}
