import { Injectable } from '@nestjs/common';
import { Settings } from '#platform/config';
import { DIRECT, KubeClient, KubeError, readClusterUid, type Connection } from '#platform/kubernetes';
import type { ClusterEntity } from '../cluster.entity.js';
import { CredentialsError } from '../credentials-error.js';
import { AuthenticationKind } from '../credentials.js';
import { readOwnClusterSettings, type OwnClusterSettings } from './own-cluster-settings.js';

const IDENTITY_TIMEOUT_MS = 5000;

export const NOT_IN_CLUSTER = {
  message:
    "This cluster is read with the ServiceAccount of kubetide's pod, but KUBETIDE_IN_CLUSTER is not set.",
  remedy: 'Set it on every replica. Or give the cluster an address and credentials, or pause or delete it.',
};

export const ANOTHER_CLUSTER = {
  message: 'kubetide now runs in a different cluster from the one that it collected under this name.',
  remedy:
    'If the cluster was rebuilt, call clusterUpdate with acceptRebuiltCluster: true to continue its history. Otherwise ' +
    "rename this entry and give it the old cluster's address and credentials; the next start then registers the new one.",
};

const toCredentialsError = ({ message, remedy }: typeof NOT_IN_CLUSTER) =>
  new CredentialsError(`${message} ${remedy}`);

/** Whether this is the cluster that kubetide runs in. */
export const isOwnCluster = ({ authentication }: Pick<ClusterEntity, 'authentication'>): boolean =>
  authentication === AuthenticationKind.IN_CLUSTER;

/**
 * The cluster that kubetide runs in. Its address and CAs come only from the settings, so neither a caller nor an edit
 * of the database can send the pod's token elsewhere.
 */
@Injectable()
export class OwnCluster {
  #setup: OwnClusterSettings | null | undefined;
  private knownUid: string | null = null;

  constructor(private readonly settings: Settings) {}

  get setup(): OwnClusterSettings | null {
    return (this.#setup ??= readOwnClusterSettings(this.settings));
  }

  connection(): Connection | null {
    if (!this.setup) return null;
    const { server, kubeletCertificateAuthority, latest } = this.setup;
    return { server, kubeletCertificateAuthority, proxyUrl: DIRECT, ...latest(), latest };
  }

  /**
   * Returns the connection after checking the cluster's UID. If a backup is restored in another cluster, the pod's
   * token works there too. Without this check, API keys that are limited to the old cluster could read the new one's
   * objects and logs.
   */
  async connectionFor(row: ClusterEntity): Promise<Connection> {
    const connection = this.connection();
    if (!connection) throw toCredentialsError(NOT_IN_CLUSTER);
    if (row.uid === null) return connection;
    const uid = await this.uid();
    if (uid instanceof KubeError) throw new CredentialsError(uid.message);
    if (uid !== null && uid !== row.uid) throw toCredentialsError(ANOTHER_CLUSTER);
    return connection;
  }

  /** Reads the UID of kube-system, or null without permission. It is cached, because a pod never changes cluster. */
  async uid(): Promise<string | null | KubeError> {
    const connection = this.connection();
    if (this.knownUid !== null || !connection) return this.knownUid;
    const client = new KubeClient(connection);
    try {
      return (this.knownUid = await readClusterUid(client, { timeoutMs: IDENTITY_TIMEOUT_MS }));
    } catch (error) {
      if (error instanceof KubeError) return error;
      throw error;
    } finally {
      client.close();
    }
  }
}
