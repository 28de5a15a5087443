import { Field, ObjectType } from '@nestjs/graphql';
import { DeletePayload, Payload } from '#platform/api';
import { Cluster } from './cluster.js';

@ObjectType({ description: 'The result of saving a cluster.' })
export class ClusterPayload extends Payload {
  @Field(() => Cluster, {
    nullable: true,
    description: 'The cluster as saved. Null if there are userErrors.',
  })
  cluster!: Cluster | null;

  @Field(() => String, {
    nullable: true,
    description:
      'A new token for `kubetide relay` to read from KUBETIDE_RELAY_TOKEN. It is returned only once: when the cluster ' +
      'gets a relay, or the token is replaced.',
  })
  relayToken?: string;
}

@ObjectType({ description: 'The result of deleting a cluster.' })
export class ClusterDeletePayload extends DeletePayload {}
