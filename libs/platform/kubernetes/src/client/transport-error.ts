import { isRecord, textOrNull } from '#platform/common';
import { KubeError, type KubeErrorKind } from './kube-error.js';
import { sentence, type Quote } from './quote.js';

interface ErrorRule {
  codes: RegExp;
  kind: KubeErrorKind;
  cause: (host: string) => string;
  /** Whether to append Node's own message, because it has useful details. */
  quoted?: true;
}

/** Node's codes for a certificate that no trusted CA signed. */
export const UNTRUSTED_CERTIFICATE =
  /SELF_SIGNED|^UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|^CERT_(UNTRUSTED|SIGNATURE_FAILURE)$/;

/** The first rule that matches applies. */
const RULES: ErrorRule[] = [
  { codes: /^ECONNREFUSED$/, kind: 'unreachable', cause: (host) => `${host} refused the connection` },
  { codes: /^(ENOTFOUND|EAI_)/, kind: 'unreachable', cause: (host) => `DNS gave no address for ${host}` },
  { codes: /^E(HOST|NET)UNREACH$/, kind: 'unreachable', cause: (host) => `There is no route to ${host}` },
  {
    codes: /^(ECONNRESET|EPIPE|ERR_STREAM_PREMATURE_CLOSE)$/,
    kind: 'unreachable',
    cause: (host) => `The connection to ${host} was closed before the reply was complete`,
  },
  { codes: /^ETIMEDOUT$/, kind: 'timeout', cause: (host) => `The connection to ${host} timed out` },
  {
    codes: UNTRUSTED_CERTIFICATE,
    kind: 'tls',
    cause: (host) => `The certificate of ${host} is not signed by a trusted certificate authority`,
  },
  { codes: /^CERT_HAS_EXPIRED$/, kind: 'tls', cause: (host) => `The certificate of ${host} has expired` },
  {
    codes: /^ERR_TLS_CERT_ALTNAME_INVALID$/,
    kind: 'tls',
    cause: (host) => `The certificate of ${host} is for another name`,
    quoted: true,
  },
  {
    codes: /^(EPROTO|ERR_SSL_WRONG_VERSION_NUMBER|ERR_SSL_PACKET_LENGTH_TOO_LONG)$/,
    kind: 'tls',
    cause: (host) => `The TLS handshake with ${host} failed, so it may not be serving HTTPS`,
  },
  {
    codes: /^ERR_OSSL_/,
    kind: 'tls',
    cause: () => 'The client certificate and key cannot be used',
    quoted: true,
  },
  {
    codes:
      /^ERR_(TLS|SSL)_|CERT|CRL|^(INVALID_(CA|PURPOSE)|PATH_LENGTH_EXCEEDED|HOSTNAME_MISMATCH|UNSPECIFIED)$/,
    kind: 'tls',
    cause: (host) => `A secure connection to ${host} could not be made`,
    quoted: true,
  },
  {
    codes: /^ERR_INVALID_CHAR$/,
    kind: 'unauthorized',
    cause: () => 'The token has characters that cannot be sent in an HTTP header',
  },
  {
    codes: /^HPE_PAUSED_UPGRADE$/,
    kind: 'malformed',
    cause: (host) => `${host} switched to another protocol instead of answering`,
  },
  { codes: /^HPE_/, kind: 'malformed', cause: (host) => `The reply from ${host} is not valid HTTP` },
  { codes: /^Z_/, kind: 'malformed', cause: (host) => `The reply from ${host} is not valid gzip` },
];

/** Node's codes for undici's errors, which are matched by their name and message. The first match applies. */
const UNDICI_CODES: [RegExp, string][] = [
  [/^SocketError: bad upgrade/, 'HPE_PAUSED_UPGRADE'],
  [/^SocketError: bad response|^HTTPParserError(?!.*EOF state)/, 'HPE_INVALID_CONSTANT'],
  [/^HeadersOverflowError/, 'HPE_HEADER_OVERFLOW'],
  [/^SocketError|^ResponseContentLengthMismatchError|^HTTPParserError/, 'ECONNRESET'],
  [/^InvalidArgumentError: invalid .* header/, 'ERR_INVALID_CHAR'],
];

/**
 * Returns an error's `code`. It checks the shape, because Node's own errors fail `instanceof Error` in a vm context.
 */
function errorCode(error: unknown): string | null {
  if (!isRecord(error)) return null;
  const description = `${String(error.name)}: ${String(error.message)}`;
  return UNDICI_CODES.find(([pattern]) => pattern.test(description))?.[1] ?? textOrNull(error.code);
}

export const isUntrustedCertificate = (error: unknown): boolean =>
  UNTRUSTED_CERTIFICATE.test(errorCode(error) ?? '');

/** Converts a DNS, socket, TLS or decoding error to a KubeError with a readable message. */
export function transportError(error: unknown, host: string, quote: Quote): KubeError {
  if (error instanceof KubeError) return error;
  const code = errorCode(error);
  const detail = isRecord(error) && typeof error.message === 'string' ? quote(error.message) : '';
  const rule = RULES.find(({ codes }) => codes.test(code ?? ''));
  if (!rule) return new KubeError('unreachable', sentence(`The request to ${host} failed`, detail), { code });
  return new KubeError(rule.kind, sentence(rule.cause(host), rule.quoted && detail), { code });
}
