import type { InputErrors } from '#platform/api';
import { relayTokenProblem } from '#platform/kubernetes/light';
import { trimPasted } from '#platform/secrets';
import type { ConnectionInput } from '../cluster-inputs.js';
import type { ClusterEntity } from '../cluster.entity.js';
import { AuthenticationKind } from '../credentials.js';
import { isFilled, orStored } from '../input/connection-fields.js';
import { MetricSource } from '../metric-source.js';
import { newRelayToken, relayTokenHash } from './relay-token.js';

/** A cluster with a relay has no address, and this stands in for one. */
const NO_SERVER = 'relay';
const RELAY_FIELDS = ['relay', 'relayToken', 'source'];

export const isRelayed = ({ authentication }: Pick<ClusterEntity, 'authentication'>): boolean =>
  authentication === AuthenticationKind.RELAY;

/** The columns of a cluster that is reached in any other way. */
export const WITHOUT_RELAY = { relayTokenHash: null, relayFirstConnectedAt: null };

/** Whether the cluster has a relay after this change. `row` is null for a new cluster. */
export const wantsRelay = (input: ConnectionInput | null, row: ClusterEntity | null): boolean =>
  orStored(input?.relay, row && isRelayed(row)) ?? false;

/** Validates the input for a cluster with a relay, and returns its source. */
export function relaySource(
  input: ConnectionInput | null,
  row: ClusterEntity | null,
  errors: InputErrors,
): MetricSource {
  for (const [field, value] of Object.entries(input ?? {})) {
    const isGiven = typeof value === 'string' ? isFilled(value) : Boolean(value);
    if (isGiven && !RELAY_FIELDS.includes(field))
      errors
        .at(field)
        .add('is not used with a relay, which has its own settings. Remove it, or set relay to false.');
  }
  return orStored(input?.source, row && isRelayed(row) ? row.source : null) ?? MetricSource.KUBELET;
}

export interface RelayChange {
  /** The columns that describe the connection, whether they change or not. */
  columns: Partial<ClusterEntity>;
  /** A token that was generated, to be returned once. */
  newToken?: string;
}

/** Computes the columns of a cluster with a relay. It gets a token when it first has a relay, unless one is given. */
export function relayChange(
  input: ConnectionInput,
  row: ClusterEntity | null,
  errors: InputErrors,
): RelayChange {
  const given = typeof input.relayToken === 'string' ? trimPasted(input.relayToken) : undefined;
  const problem = given !== undefined && relayTokenProblem(given);
  if (problem) errors.at('relayToken').add(`${problem}.`);
  const newToken = given === undefined && !(row && isRelayed(row)) ? newRelayToken() : undefined;
  const token = given ?? newToken;
  const columns = {
    server: NO_SERVER,
    source: relaySource(input, row, errors),
    authentication: AuthenticationKind.RELAY,
    certificateAuthority: null,
    tlsServerName: null,
    proxyUrl: null,
    insecureSkipTlsVerify: false,
    kubeletCertificateAuthority: null,
    sealedCredentials: null,
    credentialsExpireAt: null,
    ...(token !== undefined && { relayTokenHash: relayTokenHash(token) }),
  };
  return { columns, newToken };
}
