import {
  Args,
  Field,
  ID,
  Int,
  Mutation,
  ObjectType,
  Parent,
  Query,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import { Access, AllFields, Audited, badInput, DateTimeScalar } from '#platform/api';
import { Settings, version } from '#platform/config';
import { relayManifest } from '#platform/kubernetes';
import { parseRelayUrl, RELAY_URL_RULE } from '#platform/kubernetes/light';
import { ClusterEditor } from '../cluster-editor.js';
import { ClusterPayload } from '../cluster-payloads.js';
import { Cluster } from '../cluster.js';
import { MetricSource } from '../metric-source.js';
import { isRelayed } from './relay-setup.js';
import { Relays } from './relays.js';

const ID_ARGUMENT = { type: () => ID, description: "The cluster's id." };
const optionalText = (description: string) => ({ type: () => String, nullable: true, description });

@ObjectType({ description: "The state of a cluster's relay." })
@AllFields('viewer')
class RelayStatus {
  @Field(() => Int, { description: 'How many replicas of kubetide it is connected to now.' })
  connectedReplicas!: number;

  @Field(() => DateTimeScalar, {
    nullable: true,
    description: 'When a relay first connected. Null until then, and nothing is collected.',
  })
  firstConnectedAt!: Date | null;

  @Field({ description: 'True if no relay can connect until the token is replaced.' })
  tokenRevoked!: boolean;
}

@Resolver(() => Cluster)
export class RelayResolver {
  constructor(
    private readonly editor: ClusterEditor,
    private readonly relays: Relays,
    private readonly settings: Settings,
  ) {}

  @Query(() => String, {
    description:
      "The relay's manifest, as YAML for kubectl apply: a Deployment, its ServiceAccount and its permissions. " +
      'The Deployment reads its token from the key token of the Secret kubetide-relay, which is not included.',
  })
  @Access('viewer')
  clusterRelayManifest(
    @Args('url', optionalText("kubetide's URL, as the cluster reaches it. Defaults to KUBETIDE_PUBLIC_URL."))
    url?: string | null,
    @Args(
      'image',
      optionalText('The image of kubetide that the cluster can pull. Defaults to kubetide:VERSION.'),
    )
    image?: string | null,
    @Args('source', { type: () => MetricSource, nullable: true, description: 'Defaults to KUBELET.' })
    source?: MetricSource | null,
    @Args('logs', {
      type: () => Boolean,
      nullable: true,
      description: 'If false, the relay may not read pod logs.',
    })
    logs?: boolean | null,
  ): string {
    const parsed = parseRelayUrl(url ?? this.settings.publicUrl ?? '');
    if (!parsed) throw badInput(`url ${RELAY_URL_RULE}.`);
    return relayManifest({
      url: parsed,
      image: image?.trim() || `kubetide:${version}`,
      source: source ?? MetricSource.KUBELET,
      logs: logs ?? true,
    });
  }

  @Mutation(() => ClusterPayload, {
    description:
      "Gives the cluster's relay a new token, in relayToken. Relays with the old one are disconnected.",
  })
  @Audited('Replace relay token', { table: 'cluster' })
  clusterRelayTokenReplace(@Args('id', ID_ARGUMENT) id: string): Promise<ClusterPayload> {
    return this.editor.changeRelayToken(id, 'replace');
  }

  @Mutation(() => ClusterPayload, {
    description:
      "Disconnects the cluster's relay, and accepts none until the token is replaced. History is kept.",
  })
  @Audited('Revoke relay token', { table: 'cluster' })
  clusterRelayTokenRevoke(@Args('id', ID_ARGUMENT) id: string): Promise<ClusterPayload> {
    return this.editor.changeRelayToken(id, 'revoke');
  }

  @ResolveField(() => RelayStatus, { nullable: true, description: 'Null unless the cluster has a relay.' })
  @Access('viewer')
  async relay(@Parent() cluster: Cluster): Promise<RelayStatus | null> {
    if (!isRelayed(cluster)) return null;
    return {
      connectedReplicas: (await this.relays.replicasByCluster()).get(cluster.id)?.length ?? 0,
      firstConnectedAt: cluster.relayFirstConnectedAt,
      tokenRevoked: !cluster.hasRelayToken,
    };
  }
}
