import type { PodEntry, PodScheduling } from '#core/inventory';
import { records, TimeSlice } from '#platform/common';
import type { SchedulingFacts } from '../facts/scheduling-facts.js';
import type { ReplacementRequests } from '../placement.js';
import { allocatableAmounts, VOLUMES_OF } from './amounts.js';
import { belongsToNode, needsRoom, whyPodStays } from './eviction.js';
import { PodFinder } from './pod-finder.js';
import { PodNeeds } from './pod-needs.js';
import { PodRules } from './pod-rules.js';
import { volumesOf } from './pod-volumes.js';
import { bind, reserve } from './scheduler.js';
import type { Demand, ModelNode, ModelPod, PoolModel } from './types.js';

const NO_AMOUNTS = new Float64Array();

/** A DaemonSet's pod that is still Pending can go only to the node that its affinity names. */
function nodeNameOf(pod: PodEntry): string | null {
  if (pod.node !== null || !belongsToNode(pod)) return pod.node;
  return records(pod.scheduling.nodeAffinity?.[0]?.matchFields)[0]?.values?.[0] ?? null;
}

/** Whether the pod is one of the pool's, or is waiting for a node. */
const concernsPool = ({ node }: ModelPod): boolean => node?.inPool ?? true;

/** Returns the pods that need room, each with its node, which does not hold it yet. */
async function listPods(
  facts: SchedulingFacts,
  nodes: readonly ModelNode[],
  slice: TimeSlice,
): Promise<ModelPod[]> {
  const nodesByName = new Map(nodes.map((node) => [node.facts.name, node]));
  const pods: ModelPod[] = [];
  await slice.forEach(facts.pods, (entry) => {
    if (!needsRoom(entry)) return;
    const isOfNode = belongsToNode(entry);
    // A pod whose node has been deleted is about to be replaced, so it is as good as Pending.
    const node = nodesByName.get(nodeNameOf(entry) ?? '') ?? null;
    if (!node && (isOfNode || (entry.node !== null && entry.scheduling.unmanaged))) return;
    pods.push({
      entry,
      namespace: entry.path.slice(0, entry.path.indexOf('/')),
      node,
      belongsToNode: isOfNode,
      staysBecause: null,
      demand: [],
      size: 0,
      nodeRules: [],
      countedIn: [],
      avoids: [],
      affinity: [],
      satisfies: [],
      spread: [],
    });
  });
  return pods;
}

async function sharedClaims(pods: readonly ModelPod[], slice: TimeSlice): Promise<Set<string>> {
  const [used, shared] = [new Set<string>(), new Set<string>()];
  await slice.forEach(pods, ({ namespace, entry }) => {
    if (entry.claims.length === 0) return;
    for (const claim of new Set(entry.claims.map(({ name }) => `${namespace}/${name}`)))
      (used.has(claim) ? shared : used).add(claim);
  });
  return shared;
}

/** The API server refuses to evict a running pod whose budget allows no disruption, or that has several budgets. */
async function applyBudgets(
  { budgets }: SchedulingFacts,
  finder: PodFinder,
  slice: TimeSlice,
): Promise<void> {
  const covered = new Set<ModelPod>();
  await slice.forEach(budgets?.values() ?? [], ({ namespace, selector, allowsDisruption }) => {
    for (const pod of selector ? finder.find(namespace, selector) : []) {
      if (pod.belongsToNode || !pod.node?.facts.ready) continue;
      if (!allowsDisruption) pod.staysBecause ??= 'has a PodDisruptionBudget that allows no disruption';
      if (covered.has(pod)) pod.staysBecause ??= 'has more than one PodDisruptionBudget';
      covered.add(pod);
    }
  });
}

async function addPodRules(pods: readonly ModelPod[], rules: PodRules, slice: TimeSlice): Promise<void> {
  const replicas = new Map<PodScheduling, Map<string, ModelPod[]>>();
  await slice.forEach(pods, (pod) => {
    const { scheduling } = pod.entry;
    if (!(scheduling.podAffinity ?? scheduling.podAntiAffinity ?? scheduling.spread ?? scheduling.hostPorts))
      return;
    const byNamespace = replicas.get(scheduling) ?? new Map<string, ModelPod[]>();
    const group = byNamespace.get(pod.namespace) ?? [];
    replicas.set(scheduling, byNamespace.set(pod.namespace, group));
    group.push(pod);
  });
  await slice.forEach(
    [...replicas.values()].flatMap((byNamespace) => [...byNamespace.values()]),
    (group) => rules.add(group, group.filter(concernsPool)),
  );
}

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
  facts: SchedulingFacts,
  poolNodes: readonly string[],
  requests?: ReplacementRequests,
): Promise<PoolModel> {
  const slice = new TimeSlice();
  const names = new Set(poolNodes);
  const allNodes = facts.nodes.map((node, index): ModelNode => ({
    index,
    facts: node,
    inPool: names.has(node.name),
    allocatable: NO_AMOUNTS,
    free: NO_AMOUNTS,
    pods: new Set(),
    removed: false,
  }));
  const nodes = allNodes.filter(({ inPool }) => inPool);
  const pods = await listPods(facts, allNodes, slice);
  const own = pods.filter(concernsPool);

  const needs = new PodNeeds(nodes);
  const shared = await sharedClaims(pods, slice);
  const demandsToday: [ModelNode, Demand][] = [];
  await slice.forEach(own, (pod) => {
    const { entry, namespace, node } = pod;
    const volumes = volumesOf(facts, namespace, entry, (claim) => shared.has(claim));
    pod.staysBecause = whyPodStays(entry) ?? (pod.belongsToNode ? null : volumes.staysBecause);
    pod.demand = needs.demandOf(
      entry,
      volumes,
      requests?.(namespace, entry.path.slice(namespace.length + 1)),
    );
    if (!pod.belongsToNode) pod.nodeRules = needs.nodeRulesOf(entry, volumes, node?.facts);
    if (requests && node) demandsToday.push([node, needs.demandOf(entry, volumes)]);
  });

  const finder = await PodFinder.of(pods, slice);
  const rules = new PodRules(facts, finder);
  await applyBudgets(facts, finder, slice);
  await addPodRules(pods, rules, slice);

  const { resources } = needs;
  await slice.forEach(nodes, (node) => {
    node.allocatable = allocatableOf(node, resources, facts);
    node.free = node.allocatable.slice();
  });
  const freeToday = new Map(requests ? nodes.map((node) => [node, node.allocatable.slice()]) : []);
  await slice.forEach(demandsToday, ([node, demand]) =>
    reserve(freeToday.get(node) ?? NO_AMOUNTS, demand, 1),
  );

  const average = resources.map(
    (_, resource) =>
      nodes.reduce((sum, { allocatable }) => sum + (allocatable[resource] ?? 0), 0) / nodes.length,
  );
  await slice.forEach(pods, (pod) => {
    for (const { resource, amount } of pod.demand)
      pod.size = Math.max(pod.size, Math.min(1, amount / (average[resource] ?? 0)));
    if (pod.node) bind(pod, pod.node);
  });
  return { resources, nodes, pending: own.filter(({ node }) => !node), domains: rules.allDomains, freeToday };
}
