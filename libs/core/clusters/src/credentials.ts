import { X509Certificate } from 'node:crypto';
import { registerEnumType } from '@nestjs/graphql';
import type { Connection } from '#platform/kubernetes';
import { jwtExpiry } from '#platform/secrets';

/**
 * The secret part of a connection. A kubeconfig may have both a token and a certificate, as those of AKS do. `proxyUrl`
 * is here only if it has a user name or password.
 */
export type Credentials = Pick<Connection, 'token' | 'clientCertificate' | 'clientKey' | 'proxyUrl'>;

export enum AuthenticationKind {
  TOKEN = 'TOKEN',
  CLIENT_CERTIFICATE = 'CLIENT_CERTIFICATE',
  IN_CLUSTER = 'IN_CLUSTER',
  FILE = 'FILE',
  RELAY = 'RELAY',
}

registerEnumType(AuthenticationKind, {
  name: 'AuthenticationKind',
  description: 'How kubetide authenticates to a cluster.',
  valuesMap: {
    TOKEN: { description: 'With a bearer token.' },
    CLIENT_CERTIFICATE: { description: 'With a TLS client certificate and its key.' },
    FILE: {
      description:
        'With the files or the login plugin that the configuration file names. The credentials are renewed, and never stored.',
    },
    RELAY: { description: 'Through a relay in the cluster, which adds the token of its own ServiceAccount.' },
    IN_CLUSTER: {
      description:
        "With the ServiceAccount of kubetide's own pod, so nothing is stored. Only KUBETIDE_IN_CLUSTER registers a cluster this way.",
    },
  },
});

/** If a request has both a certificate and a token, the API server uses the certificate. */
export const authenticationKind = ({ clientCertificate }: Credentials): AuthenticationKind =>
  clientCertificate ? AuthenticationKind.CLIENT_CERTIFICATE : AuthenticationKind.TOKEN;

export function credentialsExpiry({ token, clientCertificate }: Credentials): Date | null {
  if (clientCertificate) return new Date(new X509Certificate(clientCertificate).validTo);
  return token ? jwtExpiry(token) : null;
}
