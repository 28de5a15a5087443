import { z } from 'zod';
import { plainText } from '#platform/common';
import {
  chooseProxy,
  KubeError,
  throughProxy,
  type Connection,
  type KubeErrorKind,
} from '#platform/kubernetes';
import { NoRelayError } from '../relay/relay-problems.js';
import type { Check } from './connection-report.js';
import { failed, outcomeOf, passed, type TestContext } from './test-context.js';
import { findingOf, NOT_KUBERNETES } from './remedies.js';

const MAX_VERSION_BYTES = 1024 * 1024;
const MAX_VERSION_LENGTH = 100;
const NO_ANSWER: KubeErrorKind[] = ['unreachable', 'timeout', 'refused-address', 'aborted'];
const NOT_THE_API: KubeErrorKind[] = ['not-found', 'redirect', 'malformed', 'too-large'];
const API = 'Kubernetes API';
// An API server authorizes a request before it routes it, so a wrong path prefix gives 403 and not 404.
const WRONG_PATH_PREFIX = /cannot get path "(?!\/version")|resource "version"/;

const versionReply = z.object({ gitVersion: z.string() });

function describeVerification({ insecureSkipTlsVerify, certificateAuthority, relay }: Connection): string {
  if (relay) return "The relay verified the certificate with its ServiceAccount's CA.";
  if (insecureSkipTlsVerify) return 'Encrypted, but the server is not verified: insecureSkipTlsVerify is on.';
  return `The certificate is signed by ${certificateAuthority ? 'the given' : 'a public'} CA.`;
}

function notKubernetes(evidence: string): Check {
  return failed(API, { message: `This is not a Kubernetes API. ${evidence}`, remedy: NOT_KUBERNETES });
}

function checksForError(error: KubeError): Check[] {
  if (error.fromApiServer && WRONG_PATH_PREFIX.test(error.message)) {
    const message = `The API is not under this path. ${error.message}`;
    return [failed(API, { message, remedy: "Remove the path from the server's URL." })];
  }
  // The authentication check, which comes next, reports rejected credentials.
  if (error.kind === 'unauthorized' || error.kind === 'forbidden') return [];
  return [NOT_THE_API.includes(error.kind) ? notKubernetes(error.message) : failed(API, findingOf(error))];
}

/** Checks reachability, TLS and that the server is a Kubernetes API, all from one request for /version. */
export async function checkServer({
  client,
  connection,
  timeoutMs,
}: TestContext): Promise<{ checks: Check[]; version?: string }> {
  const reply = await outcomeOf(client.get('/version', { timeoutMs, maxBytes: MAX_VERSION_BYTES }));
  if (reply instanceof NoRelayError) return { checks: [failed('Relay', reply)] };
  if (reply instanceof KubeError && NO_ANSWER.includes(reply.kind)) {
    return { checks: [failed('Reachability', findingOf(reply))] };
  }
  const url = new URL(connection.server);
  const reached = connection.relay
    ? passed('Relay', 'The relay is connected, and reaches the API server.')
    : passed('Reachability', `${url.host} answers${throughProxy(chooseProxy(url, connection.proxyUrl))}.`);
  if (reply instanceof KubeError && reply.kind === 'tls') {
    return { checks: [reached, failed('TLS', findingOf(reply))] };
  }
  const secured = [reached, passed('TLS', describeVerification(connection))];
  if (reply instanceof KubeError) return { checks: [...secured, ...checksForError(reply)] };

  const { data } = versionReply.safeParse(reply);
  if (!data) return { checks: [...secured, notKubernetes('Its /version reply has no version.')] };
  const version = plainText(data.gitVersion, MAX_VERSION_LENGTH);
  return { checks: [...secured, passed(API, `It is Kubernetes ${version}.`)], version };
}
