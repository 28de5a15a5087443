import { Column, DeleteDateColumn, Entity, Index, PrimaryGeneratedColumn } from 'typeorm';
import type { PastLabels } from '#platform/common';
import { SealedColumn, type Sealed } from '#platform/secrets';
import { CadvisorMode } from './cadvisor-mode.js';
import type { AuthenticationKind, Credentials } from './credentials.js';
import type { Endpoint } from './endpoint.js';
import type { MetricSource } from './metric-source.js';

const UNIQUE_UNLESS_DELETED = { unique: true, where: 'deleted_at IS NULL' };

/** A registered cluster as it is stored, with its encrypted credentials. Other libraries see only `Cluster`. */
@Entity('cluster')
@Index('cluster_name_key', ['nameKey'], UNIQUE_UNLESS_DELETED)
@Index('cluster_server_key', ['server'], {
  unique: true,
  where: "deleted_at IS NULL AND authentication <> 'RELAY'",
})
@Index('cluster_relay_token_key', ['relayTokenHash'], UNIQUE_UNLESS_DELETED)
@Index('cluster_uid_key', ['uid'], UNIQUE_UNLESS_DELETED)
export class ClusterEntity implements Endpoint {
  @PrimaryGeneratedColumn({ primaryKeyConstraintName: 'cluster_pkey' })
  id!: number;

  @Column('text')
  name!: string;

  /** The name with its case folded. PostgreSQL's lower() would depend on the database's locale. */
  @Column('text', { name: 'name_key' })
  nameKey!: string;

  @Column('jsonb')
  labels!: Record<string, string>;

  /** The labels that were replaced, oldest first. */
  @Column('jsonb', { name: 'past_labels', default: [] })
  pastLabels!: PastLabels[];

  @Column('boolean')
  enabled!: boolean;

  @Column('boolean', { name: 'capture_logs', default: true })
  captureLogs!: boolean;

  @Column('text')
  source!: MetricSource;

  @Column('text', { default: CadvisorMode.AUTO })
  cadvisor!: CadvisorMode;

  @Column('text')
  server!: string;

  @Column('text', { name: 'certificate_authority', nullable: true })
  certificateAuthority!: string | null;

  @Column('text', { name: 'tls_server_name', nullable: true })
  tlsServerName!: string | null;

  @Column('boolean', { name: 'insecure_skip_tls_verify' })
  insecureSkipTlsVerify!: boolean;

  @Column('text', { name: 'kubelet_certificate_authority', nullable: true })
  kubeletCertificateAuthority!: string | null;

  /** Without the user name and password, which are encrypted with the credentials. */
  @Column('text', { name: 'proxy_url', nullable: true })
  proxyUrl!: string | null;

  @Column('text')
  authentication!: AuthenticationKind;

  /** The encrypted credentials. A deleted cluster has none, nor does the cluster that kubetide runs in. */
  @Column('bytea', { name: 'sealed_credentials', nullable: true })
  @SealedColumn({ contents: "clusters' credentials", boundTo: 'server' })
  sealedCredentials!: Sealed<Credentials> | null;

  @Column('timestamptz', { name: 'credentials_expire_at', nullable: true })
  credentialsExpireAt!: Date | null;

  /** The SHA-256 of the relay's token, in hex. Null if the cluster has no relay, or the token is revoked. */
  @Column('text', { name: 'relay_token_hash', nullable: true })
  relayTokenHash!: string | null;

  @Column('timestamptz', { name: 'relay_first_connected_at', nullable: true })
  relayFirstConnectedAt!: Date | null;

  /** The UID of the kube-system namespace, which lasts as long as the cluster does. */
  @Column('text', { nullable: true })
  uid!: string | null;

  @Column('integer', { name: 'connection_version' })
  connectionVersion!: number;

  @Column('boolean', { name: 'in_config_file', default: false })
  inConfigFile!: boolean;

  @Column('timestamptz', { name: 'created_at' })
  createdAt!: Date;

  /** A deleted cluster keeps its row until its history is erased. TypeORM's find methods skip such rows. */
  @DeleteDateColumn({ type: 'timestamptz', name: 'deleted_at' })
  deletedAt!: Date | null;
}
