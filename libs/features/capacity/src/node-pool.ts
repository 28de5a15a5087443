import { ArgsType, Field, Int, ObjectType } from '@nestjs/graphql';
import { Cluster } from '#core/clusters';
import { TimeRange } from '#core/query';
import { AllFields, LocatedBy, OptionalText } from '#platform/api';
import { NO_POOL, type Pool } from './pool.js';

@ObjectType({
  description: 'The nodes of a cluster that have the same pool label, or else the same instance type.',
})
@AllFields('viewer')
@LocatedBy(({ cluster }: NodePool) => ({ cluster }))
export class NodePool {
  constructor(readonly pool: Pool) {}

  @Field(() => Cluster, { description: 'The cluster that it is in.' })
  get cluster(): Cluster {
    return this.pool.history.cluster;
  }

  @Field({
    description: `Its name, or \`${NO_POOL}\` for the nodes whose labels name no pool or instance type.`,
  })
  get name(): string {
    return this.pool.name;
  }

  @Field(() => Int, {
    description:
      'How many nodes it had when the cluster was last collected, including those that could not be read.',
  })
  get nodeCount(): number {
    return this.pool.nodes.length;
  }
}

@ObjectType({ description: 'A node that cannot be removed.' })
@AllFields('viewer')
export class KeptNode {
  @Field({ description: "The node's name." })
  node!: string;

  @Field({ description: 'Why it stays.' })
  reason!: string;
}

@ArgsType()
export class NodePoolsArgs {
  @OptionalText('Only the pool with this name.')
  name?: string | null;

  @Field(() => TimeRange, {
    nullable: true,
    description:
      'Pools that have no nodes now are included if they had some in this range. The default is the last hour.',
  })
  range?: TimeRange | null;
}

@ArgsType()
export class PlacementArgs {
  @Field(() => Boolean, {
    nullable: true,
    defaultValue: false,
    description: 'If true, containers that have a recommendation are placed with the recommended requests.',
  })
  withRecommendations!: boolean | null;
}
