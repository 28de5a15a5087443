import type { InputErrors } from '#platform/api';
import { parseCertificates, parsePrivateKey, parseToken, trimPasted } from '#platform/secrets';
import { parseProxyUrl } from './proxy-url.js';
import { parseServer, parseTlsServerName } from './server-url.js';

const PARSERS = {
  server: parseServer,
  token: parseToken,
  certificateAuthority: (text: string) => parseCertificates(text, 'clientKey'),
  clientCertificate: (text: string) => parseCertificates(text, 'clientKey'),
  clientKey: (text: string) => parsePrivateKey(text, 'clientCertificate'),
  tlsServerName: parseTlsServerName,
  proxyUrl: parseProxyUrl,
};

export type TextField = keyof typeof PARSERS;
export const TEXT_FIELDS = Object.keys(PARSERS) as TextField[];

/** Marks a value that was given but is invalid, so that it is not also reported as missing. */
export const INVALID = Symbol('invalid');

/** A parsed field. Undefined means that it was omitted, and null means that it is to be cleared. */
export type FieldValue = string | null | undefined | typeof INVALID;

/** The parsed and normalized values of a ConnectionInput, whether given directly or in its kubeconfig. */
export interface ConnectionFields extends Partial<Record<TextField, FieldValue>> {
  insecureSkipTlsVerify?: boolean | null;
  /** Returns the place to report a field's errors. */
  errorsOf: (field: TextField) => InputErrors;
}

/** Blank text counts as absent, because a form sends an empty field as "". */
export const isFilled = (text: string | null | undefined): text is string =>
  Boolean(text && trimPasted(text));

export function parseField(
  field: TextField,
  text: string | null | undefined,
  errors: InputErrors,
): FieldValue {
  if (text === undefined) return undefined;
  if (!isFilled(text)) return null;
  return errors.attempt(() => PARSERS[field](text)) ?? INVALID;
}

/** Falls back to the stored value only if none was given. Unlike `??`, it lets null clear the stored value. */
export const orStored = <Given, Stored>(given: Given | undefined, stored: Stored): Given | Stored =>
  given === undefined ? stored : given;
