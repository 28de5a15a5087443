import { Parent, Resolver } from '@nestjs/graphql';
import { componentKeys, Level } from '#core/processing';
import { Component } from '#core/query';
import { Access, Execution } from '#platform/api';
import { findPvc, findNamespace, findNode, findPod, findWorkload } from '../finding/lookups.js';
import { isWorkloadKind } from '../objects/trim-workload.js';
import { LiveClusters } from '../reading/live-clusters.js';
import { Claim } from '../schema/claim.js';
import { Namespace } from '../schema/namespace.js';
import { ClusterNode } from '../schema/node.js';
import { Pod } from '../schema/pod.js';
import { Workload } from '../schema/workload.js';
import { LiveField } from './live-field.js';

@Resolver(() => Component)
export class ComponentLiveResolver {
  constructor(private readonly clusters: LiveClusters) {}

  @LiveField(() => Pod, 'The live pod, for a pod or container that still exists.')
  @Access('viewer')
  async livePod(@Parent() component: Component, @Execution() request: object): Promise<Pod | null> {
    const { cluster, level, namespace, pod: podName, name, stored } = component;
    if (namespace === null || podName === null) return null;
    const pod = await findPod(this.clusters.of(request, cluster), namespace, podName);
    if (!pod) return null;
    // A pod that was recreated under the same name is another component.
    const key =
      level === Level.CONTAINER ? componentKeys.container(pod.componentKey, name) : pod.componentKey;
    return key === stored.key ? pod : null;
  }

  @LiveField(() => ClusterNode, 'The live node, for a node or a component on one, if it still exists.')
  @Access('viewer')
  async liveNode(
    @Parent() { cluster, node }: Component,
    @Execution() request: object,
  ): Promise<ClusterNode | null> {
    return node === null ? null : findNode(this.clusters.of(request, cluster), node);
  }

  @LiveField(
    () => Namespace,
    'The live namespace, for a namespace or a component in one, if it still exists.',
  )
  @Access('viewer')
  async liveNamespace(
    @Parent() { cluster, namespace }: Component,
    @Execution() request: object,
  ): Promise<Namespace | null> {
    return namespace === null ? null : findNamespace(this.clusters.of(request, cluster), namespace);
  }

  @LiveField(
    () => Workload,
    'The live workload, for a workload or a part of one, if it still exists and is of a built-in kind.',
  )
  @Access('viewer')
  async liveWorkload(@Parent() component: Component, @Execution() request: object): Promise<Workload | null> {
    const { cluster, namespace, workloadKind, workload } = component;
    if (namespace === null || workload === null || !isWorkloadKind(workloadKind)) return null;
    return findWorkload(this.clusters.of(request, cluster), workloadKind, namespace, workload);
  }

  @LiveField(() => Claim, 'The live PersistentVolumeClaim, for a PVC that still exists.')
  @Access('viewer')
  async liveClaim(@Parent() component: Component, @Execution() request: object): Promise<Claim | null> {
    const { cluster, level, namespace, name } = component;
    if (level !== Level.CLAIM || namespace === null) return null;
    return findPvc(this.clusters.of(request, cluster), namespace, name);
  }
}
