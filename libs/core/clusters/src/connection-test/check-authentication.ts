import { ErrorWithRemedy, KubeError } from '#platform/kubernetes';
import { credentialsExpiry } from '../credentials.js';
import type { Check } from './connection-report.js';
import { failed, passed, type Finding, type TestContext } from './test-context.js';
import { findingOf } from './remedies.js';

const NAME = 'Authentication';
const LONG_LIVED_TOKEN_HINT = 'clusterAccessManifest creates a token that does not expire.';

function whyRefused(error: KubeError, { connection, now }: TestContext): Finding | null {
  if (error.status === 401 && connection.renewal) {
    const remedy =
      'Check that the cluster knows the identity that the configuration file names, such as its cloud role.';
    return { message: error.message, remedy };
  }
  if (error instanceof ErrorWithRemedy) return findingOf(error);
  if (error.kind === 'unauthorized' && connection.relay) {
    const remedy = "Check that the relay's ServiceAccount still exists, then replace its pod.";
    return { message: error.message, remedy };
  }
  if (error.kind === 'unauthorized' && connection.latest) {
    const remedy = "Check that the ServiceAccount of kubetide's pod still exists, then replace the pod.";
    return { message: error.message, remedy };
  }
  if (error.kind === 'unauthorized') {
    const expiry = credentialsExpiry(connection);
    const credentialKind = connection.clientCertificate ? 'client certificate' : 'token';
    if (expiry && expiry.getTime() <= now) {
      return {
        message: `The ${credentialKind} expired at ${expiry.toISOString()}.`,
        remedy: `Enter a new ${credentialKind}. ${LONG_LIVED_TOKEN_HINT}`,
      };
    }
    const remedy = connection.clientCertificate
      ? "Check that this cluster's client CA signed the certificate."
      : 'Check that the token is complete and from this cluster, and that its ServiceAccount and Secret still exist.';
    return { message: error.message, remedy: `${remedy} ${LONG_LIVED_TOKEN_HINT}` };
  }
  if (error.kind !== 'forbidden') return findingOf(error);
  if (/system:(anonymous|unauthenticated)/.test(error.message)) {
    return {
      message: 'The server ignored the credentials, and treated the request as anonymous.',
      remedy: connection.token
        ? 'Check that the token is current, and that any gateway passes the Authorization header on.'
        : 'A gateway that terminates TLS drops client certificates. Use a token, or connect to the API server directly.',
    };
  }
  if (error.fromApiServer) return null;
  return {
    message: `Something other than a Kubernetes API refused the request. ${error.message}`,
    remedy: "Check the server's URL, and that any gateway in front of it admits kubetide's machine.",
  };
}

/**
 * Judges the credentials by the outcome of a request that needs them. A 403 from the API server itself passes, because
 * it shows that the user was authenticated.
 */
export function checkAuthentication(outcome: unknown, context: TestContext): Check {
  const finding = outcome instanceof KubeError ? whyRefused(outcome, context) : null;
  if (finding) return failed(NAME, finding);
  const { connection } = context;
  // A token that rotates is replaced before it expires.
  const expiry = connection.latest || connection.renewal ? null : credentialsExpiry(connection);
  return passed(
    NAME,
    `The credentials are accepted${expiry ? `, and expire at ${expiry.toISOString()}` : ''}.`,
  );
}
