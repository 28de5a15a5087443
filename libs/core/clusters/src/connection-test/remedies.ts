import { APPLY_RBAC_MANIFEST, ErrorWithRemedy, type KubeError } from '#platform/kubernetes';
import type { Finding } from './test-context.js';

export const NOT_KUBERNETES =
  "Give the API server's own URL, with its port and any path prefix, as `kubectl cluster-info` prints it.";

const CHECK_ROUTE =
  "Check the host and port, and that firewalls, VPNs and the cluster's allowed networks let kubetide's " +
  'machine through.';

/** Remedies by Node.js error code. The first match applies. */
const TRANSPORT_REMEDIES: [codes: RegExp, remedy: string][] = [
  [/^(ENOTFOUND|EAI_)/, "Check the host's spelling, and that kubetide's machine can resolve it."],
  [
    /^ECONNREFUSED$/,
    'Check that the API server is up, and its port: the default is 443 with https://, and 6443 for a bare host. ' +
      'In a container, 127.0.0.1 is the container itself.',
  ],
  [
    /SELF_SIGNED|^UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|^CERT_(UNTRUSTED|SIGNATURE_FAILURE)$/,
    "Set certificateAuthority to this cluster's CA: certificate-authority-data in its kubeconfig, or " +
      "ca.crt in the token's Secret.",
  ],
  [
    /^ERR_TLS_CERT_ALTNAME_INVALID$/,
    'Set tlsServerName to a name in the certificate (kubernetes.default.svc usually is), or use such a name ' +
      'in server.',
  ],
  [
    /^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/,
    "Check the clock of kubetide's machine, and renew the API server's certificate if it has expired.",
  ],
  [
    /^(EPROTO|ERR_SSL_WRONG_VERSION_NUMBER|ERR_SSL_PACKET_LENGTH_TOO_LONG)$/,
    "Use the API server's HTTPS port, usually 6443 or 443. `kubectl proxy` serves plain HTTP, and cannot be used.",
  ],
  [
    /^ERR_OSSL_|^ERR_SSL_.*ALERT_.*(CERTIFICATE|UNKNOWN_CA)/,
    'Give a current client certificate and key from a CA that the server trusts.',
  ],
];

function generalRemedy(error: KubeError): string {
  switch (error.kind) {
    case 'unreachable':
    case 'timeout':
      return CHECK_ROUTE;
    case 'tls':
      return "Check that certificateAuthority and tlsServerName are those in the cluster's kubeconfig.";
    case 'refused-address':
      return 'Use a name or address of the API server that is not link-local.';
    case 'unauthorized':
    case 'forbidden':
      return APPLY_RBAC_MANIFEST;
    case 'not-found':
    case 'redirect':
    case 'malformed':
    case 'too-large':
      return NOT_KUBERNETES;
    case 'gone':
    case 'throttled':
    case 'aborted':
    case 'http':
      return 'The API server, or a gateway in front of it, is overloaded or unhealthy. Check it, and test again.';
  }
}

/** Explains a failure whose meaning does not depend on which request failed. */
export function findingOf(error: KubeError): Finding {
  if (error instanceof ErrorWithRemedy) return { message: error.message, remedy: error.remedy };
  const remedy = TRANSPORT_REMEDIES.find(([codes]) => codes.test(error.code ?? ''))?.[1];
  return {
    message: error.kind === 'aborted' ? 'The test ran out of time before this was answered.' : error.message,
    remedy: remedy ?? generalRemedy(error),
  };
}
