import { Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { Cluster, ClusterRegistry } from '#core/clusters';
import { Access } from '#platform/api';
import { RoleBinding } from './role-binding.js';
import { coveredBy, RoleBindings } from './role-bindings.js';

@Resolver(() => RoleBinding)
export class BindingsResolver {
  constructor(
    private readonly bindings: RoleBindings,
    private readonly registry: ClusterRegistry,
  ) {}

  @Query(() => [RoleBinding], { description: 'The role bindings, in the order of the configuration file.' })
  @Access('admin')
  roleBindings(): Promise<RoleBinding[]> {
    return this.bindings.rows();
  }

  @ResolveField(() => [Cluster], { description: 'The clusters that it covers now.' })
  async matchingClusters(@Parent() binding: RoleBinding): Promise<Cluster[]> {
    return coveredBy(binding, await this.registry.list(undefined, 'request'));
  }
}
