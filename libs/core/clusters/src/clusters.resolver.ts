import { Args, ID, Mutation, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import {
  Access,
  Audited,
  badInput,
  CurrentCaller,
  Label,
  selectorArgument,
  toLabelList,
  UserError,
  type Caller,
} from '#platform/api';
import { rbacManifest } from '#platform/kubernetes';
import { ClusterEditor } from './cluster-editor.js';
import { ClusterCreateInput, ClusterUpdateInput } from './cluster-inputs.js';
import { ClusterDeletePayload, ClusterPayload } from './cluster-payloads.js';
import { ClusterRegistry } from './cluster-registry.js';
import { Cluster } from './cluster.js';
import { MetricSource } from './metric-source.js';

const ID_ARGUMENT = { type: () => ID, description: "The cluster's id." };
const optionalText = (description: string) => ({ type: () => String, nullable: true, description });

@Resolver(() => Cluster)
export class ClustersResolver {
  constructor(
    private readonly registry: ClusterRegistry,
    private readonly editor: ClusterEditor,
  ) {}

  @Query(() => [Cluster], { description: 'The registered clusters in name order, including paused ones.' })
  @Access('viewer')
  clusters(
    @CurrentCaller() caller: Caller,
    @Args(
      'labelSelector',
      optionalText('A label selector in kubectl syntax, such as env=prod,region in (eu,us).'),
    )
    labelSelector?: string | null,
  ): Promise<Cluster[]> {
    return this.registry.visibleTo(caller, selectorArgument('labelSelector', labelSelector));
  }

  @Query(() => Cluster, { nullable: true, description: 'One cluster, by id or by name.' })
  @Access('viewer')
  async cluster(
    @CurrentCaller() caller: Caller,
    @Args('id', { ...ID_ARGUMENT, nullable: true }) id: string | null = null,
    @Args('name', optionalText("The cluster's name. Case is ignored.")) name: string | null = null,
  ): Promise<Cluster | null> {
    if (name !== null && id === null) return this.registry.findByName(name);
    if (name !== null || id === null) throw badInput('Give exactly one of id and name.');
    return this.registry.findVisible(caller, id);
  }

  @Query(() => String, {
    description:
      'The RBAC manifest, as YAML for kubectl apply: a ServiceAccount, a ClusterRole with only the permissions that kubetide needs for the source, and a long-lived token.',
  })
  @Access('viewer')
  clusterAccessManifest(
    @Args('source', { type: () => MetricSource, description: 'Where metrics will be read.' })
    source: MetricSource,
    @Args('logs', {
      type: () => Boolean,
      nullable: true,
      defaultValue: true,
      description: 'Whether the ClusterRole may read pod logs.',
    })
    logs: boolean | null,
  ): string {
    return rbacManifest({ source, logs: logs ?? true });
  }

  @Query(() => [UserError], {
    description: 'The userErrors that clusterCreate would return. Nothing is saved.',
  })
  @Access('admin')
  clusterCreateErrors(
    @Args('input', { description: 'The new cluster.' }) input: ClusterCreateInput,
  ): Promise<Readonly<UserError>[]> {
    return this.editor.createErrors(input);
  }

  @Mutation(() => ClusterPayload, {
    description:
      'Registers a cluster and starts collecting at once. The cluster is saved even if it is unreachable.',
  })
  @Audited('Add cluster', { table: 'cluster' })
  clusterCreate(
    @Args('input', { description: 'The new cluster.' }) input: ClusterCreateInput,
  ): Promise<ClusterPayload> {
    return this.editor.create(input);
  }

  @Mutation(() => ClusterPayload, {
    description:
      'Changes a cluster. Omitted fields are unchanged, also inside connection, and null clears a field. ' +
      'The credentials must be given again with a new server or proxy, weaker or changed TLS checking, or a switch to ' +
      'the source KUBELET. An API server that turns out to belong to a different cluster is not collected.',
  })
  @Audited('Edit cluster', { table: 'cluster' })
  clusterUpdate(
    @Args('id', ID_ARGUMENT) id: string,
    @Args('input', { description: 'What to change.' }) input: ClusterUpdateInput,
  ): Promise<ClusterPayload> {
    return this.editor.update(id, input);
  }

  @Mutation(() => ClusterDeletePayload, {
    description:
      'Removes the cluster, its credentials and its history. To keep history, set enabled to false.',
  })
  @Audited('Delete cluster', { table: 'cluster' })
  clusterDelete(@Args('id', ID_ARGUMENT) id: string): Promise<ClusterDeletePayload> {
    return this.editor.delete(id);
  }

  @ResolveField(() => [Label], { description: 'The labels given to it in kubetide, in key order.' })
  @Access('viewer')
  labels(@Parent() cluster: Cluster): Label[] {
    return toLabelList(cluster.labelMap);
  }
}
