import { Args, ArgsType, Field, Int, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { Cluster, ClusterRegistry } from '#core/clusters';
import { NameSearch } from '#core/storage';
import {
  Access,
  AllFields,
  badInput,
  CostWeight,
  CurrentCaller,
  Execution,
  pageSize,
  type Caller,
} from '#platform/api';
import { Histories } from './history/histories.js';
import { Component } from './schema/component.js';

const DEFAULT_FIRST = 20;
const MAX_WORDS = 8;
const MAX_TEXT_LENGTH = 1000;

@ArgsType()
class SearchArgs {
  @Field({
    description:
      "Case-insensitive words, separated by spaces or slashes. Each must be part of the name, the namespace or the cluster's name, and at least one must be part of the name.",
  })
  text!: string;

  @Field(() => Int, {
    nullable: true,
    defaultValue: DEFAULT_FIRST,
    description: 'The maximum number of clusters, and of components, to return.',
  })
  first!: number | null;
}

@ObjectType({ description: 'What a search of the fleet found.' })
@AllFields('viewer')
class SearchResults {
  @Field(() => [Cluster], { description: 'The clusters whose names contain every word.' })
  clusters!: Cluster[];

  @Field(() => [Component], {
    description:
      'Nodes, namespaces, workloads, pods and PersistentVolumeClaims (PVCs): exact matches first, then existing components, then deleted ones. If several pods had the same name, only the latest is listed.',
  })
  components!: Component[];

  @Field({ description: 'Whether more matched than were returned. Add a word to narrow the search.' })
  hasMore!: boolean;
}

function wordsOf(text: string): string[] {
  if (text.length > MAX_TEXT_LENGTH)
    throw badInput(`A search may have at most ${MAX_TEXT_LENGTH} characters.`);
  const words = [...new Set(text.toLowerCase().match(/[^\s/\p{Cc}\p{Cf}]+/gu))];
  if (words.length > MAX_WORDS) throw badInput(`A search may have at most ${MAX_WORDS} words.`);
  return words;
}

@Resolver()
export class SearchResolver {
  constructor(
    private readonly registry: ClusterRegistry,
    private readonly names: NameSearch,
    private readonly histories: Histories,
  ) {}

  @Query(() => SearchResults, {
    nullable: true,
    description: 'Finds clusters and their components by name, including components that have been deleted.',
  })
  @Access('viewer')
  @CostWeight(10_000)
  async search(
    @Args() { text, first }: SearchArgs,
    @CurrentCaller() caller: Caller,
    @Execution() request: object,
  ): Promise<SearchResults> {
    const size = pageSize(first, DEFAULT_FIRST);
    const words = wordsOf(text);
    if (words.length === 0) return { clusters: [], components: [], hasMore: false };

    const visible = await this.registry.visibleTo(caller);
    const clusters = visible
      .filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)))
      .sort((a, b) => a.name.length - b.name.length);
    const found = await this.names.find({ clusters: visible, words }, size + 1);
    const byId = new Map(visible.map((cluster) => [cluster.id, cluster]));
    return {
      clusters: clusters.slice(0, size),
      components: found.slice(0, size).flatMap((stored) => {
        const cluster = byId.get(stored.clusterId);
        return cluster ? new Component(this.histories.of(request, cluster), stored) : [];
      }),
      hasMore: clusters.length > size || found.length > size,
    };
  }
}
