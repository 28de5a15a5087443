import { isDeepStrictEqual } from 'node:util';
import type { InputErrors } from '#platform/api';
import { DEFAULT_SOURCE } from '#platform/common';
import type { ConnectionInput } from '../cluster-inputs.js';
import type { Credentials } from '../credentials.js';
import { exposingChange, type Endpoint } from '../endpoint.js';
import type { MetricSource } from '../metric-source.js';
import {
  INVALID,
  orStored,
  parseField,
  type ConnectionFields,
  type FieldValue,
} from './connection-fields.js';
import { mergeCredentials } from './merge-credentials.js';
import { proxyAddress, proxyLogin } from './proxy-login.js';
import { readConnectionInput } from './read-connection-input.js';

/** A complete, valid connection: the API server, the metric source and the credentials. */
export interface ConnectionSetup {
  endpoint: Endpoint;
  source: MetricSource;
  credentials: Credentials;
}

/** A connection as it was read from the database. */
export interface StoredSetup extends Omit<ConnectionSetup, 'credentials'> {
  /** The stored credentials, or null if there are none or they cannot be decrypted. */
  credentials: Credentials | null;
  /** Set for the cluster that kubetide runs in. The pod's token is never merged with a caller's input. */
  isOwnCluster?: true;
  /** Set if the configuration file supplies the credentials. They are never merged with a caller's input either. */
  isFromFile?: true;
}

export interface MergedConnection {
  /** Absent if the input is invalid, or leaves the cluster that kubetide runs in unchanged. */
  setup?: ConnectionSetup;
  /** Present whenever the input has a valid server URL, so that a duplicate is reported along with the other errors. */
  server?: { url: string; errors: InputErrors };
}

/** A kubeconfig has no field for the kubelet CA, so it is merged separately, even when a kubeconfig is given. */
export function mergeKubeletCa(
  input: ConnectionInput,
  stored: Endpoint | undefined,
  errors: InputErrors,
): FieldValue {
  const field = 'kubeletCertificateAuthority';
  return orStored(parseField('certificateAuthority', input[field], errors.at(field)), stored?.[field]);
}

export function mergeEndpoint(
  fields: ConnectionFields,
  kubeletCa: FieldValue,
  stored: Endpoint | undefined,
): Endpoint | undefined {
  const server = orStored(fields.server, stored?.server);
  const certificateAuthority = orStored(fields.certificateAuthority, stored?.certificateAuthority) ?? null;
  const tlsServerName = orStored(fields.tlsServerName, stored?.tlsServerName) ?? null;
  const proxyUrl = orStored(fields.proxyUrl, stored?.proxyUrl) ?? null;
  const insecureSkipTlsVerify =
    orStored(fields.insecureSkipTlsVerify, stored?.insecureSkipTlsVerify) ?? false;

  if (!server) fields.errorsOf('server').add("is needed: the API server's address.");
  if (fields.certificateAuthority && insecureSkipTlsVerify) {
    fields
      .errorsOf('certificateAuthority')
      .add('would not be used while insecureSkipTlsVerify is on. Turn that off, or remove the certificate.');
  }
  if (
    !server ||
    server === INVALID ||
    certificateAuthority === INVALID ||
    tlsServerName === INVALID ||
    proxyUrl === INVALID ||
    kubeletCa === INVALID
  ) {
    return undefined;
  }
  return {
    server,
    certificateAuthority,
    tlsServerName,
    insecureSkipTlsVerify,
    kubeletCertificateAuthority: kubeletCa ?? null,
    proxyUrl: proxyUrl && proxyAddress(proxyUrl),
  };
}

/** Validates the input, and merges it into the stored connection, if any. Saving and testing both use it. */
export function mergeConnection(
  input: ConnectionInput,
  stored: StoredSetup | null,
  errors: InputErrors,
): MergedConnection {
  const errorsBefore = errors.all.length;
  const source = orStored(input.source, stored?.source) ?? DEFAULT_SOURCE;
  const kubeletCa = mergeKubeletCa(input, stored?.endpoint, errors);
  const fields = readConnectionInput(input, errors);
  if (!fields) return {};

  const endpoint = mergeEndpoint(fields, kubeletCa, stored?.endpoint);
  if (
    (stored?.isOwnCluster || stored?.isFromFile) &&
    !(fields.token || fields.clientCertificate || fields.clientKey)
  ) {
    if (source !== stored.source || !isDeepStrictEqual(endpoint, stored.endpoint)) {
      const reason = stored.isOwnCluster
        ? "the ServiceAccount of kubetide's pod is used only with the KUBETIDE_IN_CLUSTER settings"
        : 'the credentials that the configuration file names are used only as it says';
      fields.errorsOf('token').add(`is needed to connect in another way: ${reason}.`);
    }
    return {};
  }
  const exposure = stored && endpoint ? exposingChange(stored, { endpoint, source }) : null;
  const credentials = mergeCredentials(fields, stored ? stored.credentials : {}, exposure);
  const login = proxyLogin(fields.proxyUrl, stored?.credentials ?? null);
  const isValid = endpoint && credentials && errors.all.length === errorsBefore;
  return {
    ...(isValid && { setup: { endpoint, source, credentials: { ...credentials, ...login } } }),
    ...(typeof fields.server === 'string' && {
      server: { url: fields.server, errors: fields.errorsOf('server') },
    }),
  };
}
