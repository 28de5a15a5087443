import { Field, InputType } from '@nestjs/graphql';
import { NotSecret } from '#platform/api';
import { CadvisorMode } from './cadvisor-mode.js';
import { MetricSource } from './metric-source.js';

const optional = (description: string) => ({ nullable: true, description });

@InputType({ description: 'A key and a value that follow the rules for Kubernetes labels.' })
export class LabelInput {
  @Field({ description: 'The key, such as env or example.com/team.' })
  @NotSecret()
  key!: string;

  @Field({ description: 'The value, which may be empty.' })
  @NotSecret()
  value!: string;
}

@InputType({
  description:
    'How to reach a cluster. Give either kubeconfig (and context), or server with a token or a client certificate. ' +
    'No field has a schema default, because an update would apply it. Blank text counts as null.',
})
export class ConnectionInput {
  @Field(
    () => String,
    optional("The API server's URL, which may have a path. A bare host means https and port 6443."),
  )
  server?: string | null;

  @Field(
    () => String,
    optional('A bearer token, such as that of the ServiceAccount in clusterAccessManifest.'),
  )
  token?: string | null;

  @Field(
    () => String,
    optional(
      "The cluster's CA certificate, as PEM or base64-encoded PEM. Without one, the system's CAs are trusted.",
    ),
  )
  certificateAuthority?: string | null;

  @Field(() => String, optional('A client certificate or chain, as PEM or base64-encoded PEM.'))
  clientCertificate?: string | null;

  @Field(() => String, optional("The client certificate's unencrypted key, as PEM or base64-encoded PEM."))
  clientKey?: string | null;

  @Field(
    () => String,
    optional("The name to expect in the API server's certificate, if it differs from the host in server."),
  )
  tlsServerName?: string | null;

  @Field(
    () => Boolean,
    optional(
      'Accepts any certificate from the API server, so anyone who intercepts the traffic can steal the credentials. ' +
        'Kubelet certificates are still verified.',
    ),
  )
  insecureSkipTlsVerify?: boolean | null;

  @Field(
    () => String,
    optional(
      "For the source KUBELET: the CA that signs the kubelets' certificates, if it differs from certificateAuthority. " +
        'Give a certificate or a bundle, as PEM or base64-encoded PEM.',
    ),
  )
  kubeletCertificateAuthority?: string | null;

  @Field(
    () => String,
    optional(
      'An http, https or socks5 proxy, such as http://USER:PASSWORD@proxy.example.com:3128, or `direct` for none. ' +
        "If null, the server's HTTPS_PROXY and NO_PROXY apply. It overrides a kubeconfig's proxy-url.",
    ),
  )
  proxyUrl?: string | null;

  @Field(
    () => String,
    optional(
      'A kubeconfig, as YAML or JSON, with inline credentials. It replaces the whole connection, apart from source, ' +
        'kubeletCertificateAuthority and, unless it has a proxy-url, proxyUrl.',
    ),
  )
  kubeconfig?: string | null;

  @Field(
    () => String,
    optional("The kubeconfig's context to use. Defaults to its current context, or its only one."),
  )
  context?: string | null;

  @Field(
    () => MetricSource,
    optional('Where to read metrics. Defaults to API_PROXY for a new cluster, or KUBELET with a relay.'),
  )
  source?: MetricSource | null;

  @Field(
    () => Boolean,
    optional('If true, the cluster connects to kubetide through a relay. Give no server or credentials.'),
  )
  relay?: boolean | null;

  /** A token that the operator chose for the relay. It is not in the API: only the configuration file gives one. */
  relayToken?: string;
}

@InputType({ description: 'A cluster to register.' })
export class ClusterCreateInput {
  @Field({ description: 'A name of up to 100 characters. It must be unique, ignoring case.' })
  @NotSecret()
  name!: string;

  @Field(() => ConnectionInput, { description: 'How to reach the cluster.' })
  connection!: ConnectionInput;

  @Field(() => [LabelInput], optional('Up to 64 labels, for selecting clusters.'))
  labels?: LabelInput[] | null;

  @Field(() => Boolean, {
    ...optional('If false, the cluster is saved with collection paused.'),
    defaultValue: true,
  })
  enabled?: boolean | null;

  @Field(() => Boolean, {
    ...optional('If false, incidents are recorded without their logs.'),
    defaultValue: true,
  })
  captureLogs?: boolean | null;

  @Field(() => CadvisorMode, {
    ...optional('How often to read cAdvisor metrics.'),
    defaultValue: CadvisorMode.AUTO,
  })
  cadvisor?: CadvisorMode | null;
}

@InputType({ description: 'Changes to a cluster. Omitted fields are unchanged.' })
export class ClusterUpdateInput {
  @Field(() => String, optional('A new name.'))
  @NotSecret()
  name?: string | null;

  @Field(
    () => ConnectionInput,
    optional('Changes to the connection. Omitted fields are unchanged, and null clears a field.'),
  )
  connection?: ConnectionInput | null;

  @Field(() => [LabelInput], optional('Replaces all labels. Null removes them all.'))
  labels?: LabelInput[] | null;

  @Field(() => [LabelInput], optional('Adds these labels or changes their values, and keeps the others.'))
  setLabels?: LabelInput[] | null;

  @Field(
    () => [String],
    optional('Removes the labels with these keys, if present. It applies before setLabels.'),
  )
  removeLabels?: string[] | null;

  @Field(() => Boolean, optional('False pauses collection and keeps the history. True resumes collection.'))
  enabled?: boolean | null;

  @Field(
    () => Boolean,
    optional('If false, new incidents are recorded without their logs. Stored logs are kept.'),
  )
  captureLogs?: boolean | null;

  @Field(() => CadvisorMode, optional('How often to read cAdvisor metrics. It applies from the next round.'))
  cadvisor?: CadvisorMode | null;

  @Field(
    () => Boolean,
    optional(
      "If true, forgets the cluster's recorded UID, so that a rebuilt cluster continues the same history.",
    ),
  )
  acceptRebuiltCluster?: boolean | null;
}
