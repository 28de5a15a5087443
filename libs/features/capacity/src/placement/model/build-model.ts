import type { NodeFacts, SchedulingFacts } from '../facts/scheduling-facts.js';
import type { ReplacementRequests } from '../placement.js';
import { allocatableAmounts, VOLUMES_OF } from './amounts.js';
import type { ClusterPods } from './cluster-pods.js';
import { belongsToNode, whyPodStays } from './eviction.js';
import { PodNeeds } from './pod-needs.js';
import { PodRules } from './pod-rules.js';
import { volumesOf } from './pod-volumes.js';
import { bind, reserve } from './scheduler.js';
import { shortSlice } from './short-slice.js';
import {
  NO_NODE,
  type ClusterPod,
  type Demand,
  type ModelNode,
  type ModelPod,
  type PoolModel,
} from './types.js';

const NO_AMOUNTS = new Float64Array();

function allocatableOf(
  { facts }: ModelNode,
  resources: readonly string[],
  { attachLimits }: SchedulingFacts,
) {
  const amounts = allocatableAmounts(facts.allocatable);
  for (const [driver, limit] of Object.entries(attachLimits?.get(facts.name) ?? {}))
    amounts.set(VOLUMES_OF + driver, limit);
  return Float64Array.from(resources, (name) => amounts.get(name) ?? 0);
}

/** Builds the scheduler's view of a pool. Pods and nodes outside it are included only in the counters. */
export async function buildModel(
  { facts, byNode, leaving, unusedLocalClaims, finder, sharedClaims, withPodRules }: ClusterPods,
  poolNodes: readonly string[],
  requests?: ReplacementRequests,
): Promise<PoolModel> {
  const slice = shortSlice();
  const names = new Set(poolNodes);
  const localClaimOn = ({ labels }: NodeFacts): string | undefined =>
    Object.entries(labels)
      .map(([key, value]) => unusedLocalClaims.get(`${key}=${value}`))
      .find(Boolean);
  const nodes = facts.nodes.flatMap((node, index): ModelNode | [] =>
    names.has(node.name)
      ? {
          index,
          facts: node,
          localClaim: localClaimOn(node),
          allocatable: NO_AMOUNTS,
          free: NO_AMOUNTS,
          pods: new Set(),
          removed: false,
        }
      : [],
  );

  const needs = new PodNeeds(nodes);
  const pods = new Map<ClusterPod, ModelPod>();
  const demandsToday: [ModelNode, Demand][] = [];
  const addPod = (pod: ClusterPod, node: ModelNode | null) => {
    const { entry, namespace } = pod;
    const isOfNode = belongsToNode(entry);
    const volumes = volumesOf(facts, namespace, entry, sharedClaims);
    pods.set(pod, {
      entry,
      namespace,
      node,
      belongsToNode: isOfNode,
      staysBecause: whyPodStays(entry) ?? (isOfNode ? null : (volumes.staysBecause ?? pod.staysBecause)),
      demand: needs.demandOf(entry, volumes, requests?.(namespace, entry.path.slice(namespace.length + 1))),
      size: 0,
      nodeRules: isOfNode ? [] : needs.nodeRulesOf(entry, volumes, node?.facts),
      countedIn: [],
      avoids: [],
      affinity: [],
      satisfies: [],
      spread: [],
    });
    if (requests && node) demandsToday.push([node, needs.demandOf(entry, volumes)]);
  };
  for (const node of [...nodes, null])
    await slice.forEach(byNode.get(node?.index ?? NO_NODE) ?? [], (pod) => addPod(pod, node));

  const held: [ModelNode, Demand][] = [];
  await slice.forEach(nodes, (node) => {
    for (const { entry, namespace } of leaving.get(node.index) ?? [])
      held.push([node, needs.demandOf(entry, volumesOf(facts, namespace, entry, sharedClaims))]);
  });

  const rules = new PodRules(facts, finder, pods);
  await slice.forEach(withPodRules, (replicas) => rules.add(replicas));

  const { resources } = needs;
  await slice.forEach(nodes, (node) => {
    node.allocatable = allocatableOf(node, resources, facts);
    node.free = node.allocatable.slice();
  });
  await slice.forEach(held, ([node, demand]) => reserve(node.free, demand, 1));
  const freeToday = new Map(requests ? nodes.map((node) => [node, node.free.slice()]) : []);
  await slice.forEach(demandsToday, ([node, demand]) =>
    reserve(freeToday.get(node) ?? NO_AMOUNTS, demand, 1),
  );

  const average = resources.map(
    (_, resource) =>
      nodes.reduce((sum, { allocatable }) => sum + (allocatable[resource] ?? 0), 0) / nodes.length,
  );
  const pending: ModelPod[] = [];
  await slice.forEach(pods.values(), (pod) => {
    for (const { resource, amount } of pod.demand)
      pod.size = Math.max(pod.size, Math.min(1, amount / (average[resource] ?? 0)));
    if (pod.node) bind(pod, pod.node);
    else pending.push(pod);
  });
  return { resources, nodes, pending, domains: rules.allDomains, freeToday };
}
