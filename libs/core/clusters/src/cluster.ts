import { Field, ID, ObjectType } from '@nestjs/graphql';
import {
  Access,
  DateTimeScalar,
  FilteredByScope,
  InConfigFileField,
  namespacesIn,
  seesCluster,
  type Scope,
} from '#platform/api';
import type { PastLabels } from '#platform/common';
import { CadvisorMode } from './cadvisor-mode.js';
import type { ClusterEntity } from './cluster.entity.js';
import { AuthenticationKind } from './credentials.js';
import { MetricSource } from './metric-source.js';

// Each field declares its own access, so that a new detail of the connection is not shown to viewers by accident.
@ObjectType({ description: 'A registered Kubernetes cluster. Its credentials are never returned.' })
@Access('viewer')
@FilteredByScope(withinScope)
export class Cluster {
  @Field(() => ID, { description: 'The id survives a rename, and is never reused.' })
  @Access('viewer')
  id!: number;

  @Field({ description: 'The name is unique, ignoring case.' })
  @Access('viewer')
  name!: string;

  @Field({ description: "The API server's URL, normalized, or the word `relay` for a cluster with a relay." })
  @Access('viewer')
  server!: string;

  @Field(() => MetricSource, { description: 'Where its metrics are read.' })
  @Access('viewer')
  source!: MetricSource;

  @Field(() => CadvisorMode, { description: 'How often its cAdvisor metrics are read.' })
  @Access('viewer')
  cadvisor!: CadvisorMode;

  @Field({ description: 'False while collection is paused.' })
  @Access('viewer')
  enabled!: boolean;

  @Field({ description: "Whether a container's last log lines are stored with each of its incidents." })
  @Access('viewer')
  captureLogs!: boolean;

  @Field(() => AuthenticationKind, { description: 'The kind of credentials that kubetide connects with.' })
  @Access('viewer')
  authentication!: AuthenticationKind;

  @Field(() => DateTimeScalar, {
    nullable: true,
    description: 'When the token or client certificate expires. Null if it states no expiry.',
  })
  @Access('viewer')
  credentialsExpireAt!: Date | null;

  @Field({
    description: "Whether a CA certificate is stored. It is trusted instead of the system's CAs.",
  })
  @Access('viewer')
  hasCertificateAuthority!: boolean;

  @Field(() => String, {
    nullable: true,
    description: "The name expected in the API server's certificate, if it differs from the host in server.",
  })
  @Access('viewer')
  tlsServerName!: string | null;

  @Field({
    description: "True if the API server's certificate is not verified. Kubelet certificates always are.",
  })
  @Access('viewer')
  insecureSkipTlsVerify!: boolean;

  @Field({ description: 'Whether kubelet certificates are verified against a separate CA.' })
  @Access('viewer')
  hasKubeletCertificateAuthority!: boolean;

  @Field(() => String, {
    nullable: true,
    description:
      "Its proxy's URL, without the user name and password, or `direct`. If null, the server's HTTPS_PROXY and NO_PROXY apply.",
  })
  @Access('viewer')
  proxyUrl!: string | null;

  @Field(() => DateTimeScalar, { description: 'When it was registered.' })
  @Access('viewer')
  createdAt!: Date;

  @InConfigFileField()
  @Access('viewer')
  inConfigFile!: boolean;

  relayFirstConnectedAt!: Date | null;

  hasRelayToken!: boolean;

  /** True for a new cluster whose relay has yet to connect. Its rounds do not begin until then. */
  awaitsRelay!: boolean;

  labelMap!: Record<string, string>;

  /** The labels that were replaced, oldest first. */
  pastLabels!: readonly PastLabels[];

  /** Increases whenever the connection or the source changes, or a rebuilt cluster is accepted. */
  connectionVersion!: number;

  /** Every read through this object is limited to these namespaces. Null means the whole cluster. */
  visibleNamespaces!: readonly string[] | null;
}

/** Returns the cluster limited to the scope's namespaces, or null if the scope excludes the cluster. */
export function withinScope(scope: Scope, cluster: Readonly<Cluster>): Readonly<Cluster> | null {
  return seesCluster(scope, cluster.id)
    ? { ...cluster, visibleNamespaces: namespacesIn(scope, cluster.id) }
    : null;
}

export function toCluster(row: ClusterEntity): Readonly<Cluster> {
  return {
    id: row.id,
    name: row.name,
    server: row.server,
    source: row.source,
    cadvisor: row.cadvisor,
    enabled: row.enabled,
    captureLogs: row.captureLogs,
    authentication: row.authentication,
    credentialsExpireAt: row.credentialsExpireAt,
    hasCertificateAuthority: row.certificateAuthority !== null,
    tlsServerName: row.tlsServerName,
    insecureSkipTlsVerify: row.insecureSkipTlsVerify,
    hasKubeletCertificateAuthority: row.kubeletCertificateAuthority !== null,
    proxyUrl: row.proxyUrl,
    createdAt: row.createdAt,
    inConfigFile: row.inConfigFile,
    relayFirstConnectedAt: row.relayFirstConnectedAt,
    hasRelayToken: Boolean(row.relayTokenHash),
    awaitsRelay: row.authentication === AuthenticationKind.RELAY && !row.relayFirstConnectedAt && !row.uid,
    labelMap: row.labels,
    pastLabels: row.pastLabels,
    connectionVersion: row.connectionVersion,
    visibleNamespaces: null,
  };
}
