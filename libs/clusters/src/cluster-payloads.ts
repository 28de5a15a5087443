import { Field, ID, ObjectType } from '@nestjs/graphql';
import { UserError } from '#api';
import { Cluster } from './cluster.js';

@ObjectType({ isAbstract: true })
export abstract class Payload {
  @Field(() => [UserError], { description: 'Every fault in the input. Empty if there is none.' })
  userErrors!: UserError[];
}

@ObjectType({ description: 'The result of saving a cluster.' })
export class ClusterPayload extends Payload {
  @Field(() => Cluster, {
    nullable: true,
    description: 'The cluster as saved. Null if there are userErrors.',
  })
  cluster!: Cluster | null;
}

@ObjectType({ description: 'The result of deleting a cluster.' })
export class ClusterDeletePayload extends Payload {
  @Field(() => ID, { nullable: true, description: 'The id that it had. Null if there are userErrors.' })
  deletedId!: number | null;
}
