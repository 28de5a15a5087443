import {
  AuthorizationResponseError,
  ClientError,
  ResponseBodyError,
  WWWAuthenticateChallengeError,
} from 'openid-client';
import { plainText } from '#platform/common';
import { SignInError, type SignInProblem } from './sign-in-error.js';

const MAX_REASON_LENGTH = 500;

const OAUTH_PROBLEMS = new Map<string, SignInProblem>([
  ['access_denied', 'denied'],
  ['login_required', 'denied'],
  ['consent_required', 'denied'],
  ['interaction_required', 'denied'],
  ['invalid_grant', 'code'],
  ['server_error', 'unreachable'],
  ['temporarily_unavailable', 'unreachable'],
]);

const NO_USABLE_REPLY = /^OAUTH_(TIMEOUT|ABORT|RESPONSE_IS_NOT_)/;

/** Whether the token endpoint refused the client ID or secret, or the way in which they were sent. */
export const refusesClient = (error: unknown): boolean =>
  error instanceof WWWAuthenticateChallengeError ||
  (error instanceof ResponseBodyError && (error.status === 401 || error.error.endsWith('_client')));

/** Joins the messages of an error and its causes. Other causes are left out, because they hold claims and tokens. */
function reasonOf(error: unknown): string[] {
  if (error instanceof Response) return [`status ${error.status}`];
  if (error instanceof AggregateError) return reasonOf(error.errors[0]);
  return error instanceof Error ? [error.message, ...reasonOf(error.cause)] : [];
}

function problemOf(error: unknown): SignInProblem {
  if (error instanceof AuthorizationResponseError || error instanceof ResponseBodyError)
    return OAUTH_PROBLEMS.get(error.error) ?? 'misconfigured';
  if (refusesClient(error)) return 'misconfigured';
  return error instanceof ClientError && error.code && !NO_USABLE_REPLY.test(error.code)
    ? 'token'
    : 'unreachable';
}

/** Explains an error of openid-client. Providers may quote what they were sent, so `secrets` are removed. */
export function explainProviderError(error: unknown, secrets: readonly (string | null)[] = []): SignInError {
  if (error instanceof SignInError) return error;
  const parts = reasonOf(error);
  if (error instanceof AuthorizationResponseError || error instanceof ResponseBodyError)
    parts.push(error.error, error.error_description ?? '');
  if (refusesClient(error)) parts.unshift('The provider refused the client ID or secret');
  const reason = secrets.reduce<string>(
    (text, secret) => (secret ? text.replaceAll(secret, '(withheld)') : text),
    parts.filter(Boolean).join(': '),
  );
  return new SignInError(problemOf(error), plainText(reason, MAX_REASON_LENGTH));
}
