import { Field, ID, Int, ObjectType, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { meanBy } from 'es-toolkit';
import { Cluster } from '#core/clusters';
import { Access, AllFields, CostWeight, OptionalText } from '#platform/api';
import { groupBy } from '#platform/common';
import { Clock } from '#platform/config';
import { PriceReader } from './price-reader.js';
import { AmountFields } from './price.js';
import { PricedNodes } from './priced-nodes.js';

const INSTANCE_TYPE = 'node.kubernetes.io/instance-type';

@ObjectType({
  description:
    'What one node costs now, among nodes that have the same instance type, size and prices. An amount is null if no price gives it, or the nodes have none of that resource.',
})
@AllFields('fleet')
class NodePrice extends AmountFields {
  @OptionalText(`The nodes' ${INSTANCE_TYPE} label.`)
  instanceType!: string | null;

  @Field(() => Int, { description: 'How many such nodes there are.' })
  nodeCount!: number;

  @Field({ description: 'The name of one of the nodes.' })
  exampleNode!: string;

  @Field(() => [ID], { description: 'The prices that apply to the nodes, in order of precedence.' })
  priceIds!: number[];
}

@Resolver(() => Cluster)
export class NodePricesResolver {
  constructor(
    private readonly prices: PriceReader,
    private readonly nodes: PricedNodes,
    private readonly clock: Clock,
  ) {}

  @ResolveField(() => [NodePrice], {
    nullable: true,
    description: "What the cluster's nodes cost now, and by which prices. The most numerous come first.",
  })
  @Access('fleet')
  @CostWeight(1000)
  async nodePrices(@Parent() cluster: Cluster): Promise<NodePrice[]> {
    const now = this.clock.now();
    const [list, present] = await Promise.all([this.prices.load(), this.nodes.present(cluster, now)]);
    const nodes = [...present].map(([name, node]) => ({
      ...node,
      name,
      instanceType: node.labels[INSTANCE_TYPE] ?? null,
      priceIds: list.applyingTo(cluster.id, node, now).map(({ id }) => id),
    }));
    // Nodes of one instance type differ by a few MiB.
    const alike = groupBy(nodes, ({ instanceType, priceIds, size }) =>
      JSON.stringify([instanceType, priceIds, size.cores, Math.round(size.gib), size.gpus]),
    );
    return [...alike.values()]
      .flatMap((group): NodePrice[] => {
        const [first] = group;
        if (!first) return [];
        const size = { ...first.size, gib: meanBy(group, (each) => each.size.gib) };
        const node = { labels: first.labels, size };
        const rates = list.ratesAt(cluster.id, node, now);
        const { name: exampleNode, instanceType, priceIds } = first;
        const nodeHour = size.cores > 0 ? list.nodeHourAt(cluster.id, node, now) : null;
        const gpuHour = size.gpus > 0 ? rates.gpuHour : null;
        return [
          { ...rates, nodeHour, gpuHour, instanceType, priceIds, exampleNode, nodeCount: group.length },
        ];
      })
      .sort((a, b) => b.nodeCount - a.nodeCount);
  }
}
