// What all pools of a cluster need to know about its pods. It is worked out once, since it takes a pass over every pod.
import type { PodEntry, PodScheduling } from '#core/inventory';
import { records, type TimeSlice } from '#platform/common';
import type { SchedulingFacts } from '../facts/scheduling-facts.js';
import { belongsToNode, needsRoom } from './eviction.js';
import { append, PodFinder } from './pod-finder.js';
import { shortSlice } from './short-slice.js';
import { NO_NODE, type ClusterPod } from './types.js';

export interface ClusterPods {
  facts: SchedulingFacts;
  /** The pods that need room, by the index of their node. */
  byNode: ReadonlyMap<number, readonly ClusterPod[]>;
  /** The pods that are being deleted and have been replaced. They need no other node, but still hold room on their own. */
  leaving: ReadonlyMap<number, readonly ClusterPod[]>;
  /** For each `VolumeFacts.localTo`, a PVC that no pod on a node uses now, as between the runs of a CronJob. */
  unusedLocalClaims: ReadonlyMap<string, string>;
  finder: PodFinder;
  /** The PVCs that several pods use, as `namespace/name`. */
  sharedClaims: ReadonlySet<string>;
  /** The pods whose rules depend on other pods, in groups that have the same namespace and constraints. */
  withPodRules: readonly (readonly ClusterPod[])[];
}

/** A DaemonSet's pod that is still Pending can go only to the node that its affinity names. */
function nodeNameOf(pod: PodEntry): string | null {
  if (pod.node !== null || !belongsToNode(pod)) return pod.node;
  return records(pod.scheduling.nodeAffinity?.[0]?.matchFields)[0]?.values?.[0] ?? null;
}

const hasPodRules = ({ podAffinity, podAntiAffinity, spread, hostPorts }: PodScheduling): boolean =>
  Boolean(podAffinity ?? podAntiAffinity ?? spread ?? hostPorts);

/** The API server refuses to evict a running pod whose budget allows no disruption, or that has several budgets. */
async function applyBudgets(
  { budgets, nodes }: SchedulingFacts,
  finder: PodFinder,
  slice: TimeSlice,
): Promise<void> {
  const covered = new Set<ClusterPod>();
  await slice.forEach(budgets, ({ namespace, selector, allowsDisruption }) => {
    for (const pod of selector ? finder.find(namespace, selector) : []) {
      if (belongsToNode(pod.entry) || !nodes[pod.nodeIndex]?.ready) continue;
      if (!allowsDisruption) pod.staysBecause ??= 'has a PodDisruptionBudget that allows no disruption';
      if (covered.has(pod)) pod.staysBecause ??= 'has more than one PodDisruptionBudget';
      covered.add(pod);
    }
  });
}

async function findUnusedLocalClaims(
  { volumeNames, volumes }: SchedulingFacts,
  mounted: ReadonlySet<string>,
  slice: TimeSlice,
): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  await slice.forEach(volumeNames ?? [], ([claim, volumeName]) => {
    const label = volumes?.get(volumeName ?? '')?.localTo;
    if (label && !mounted.has(claim) && !found.has(label)) found.set(label, claim);
  });
  return found;
}

export async function indexPods(facts: SchedulingFacts): Promise<ClusterPods> {
  const slice = shortSlice();
  const nodeIndexes = new Map(facts.nodes.map(({ name }, index) => [name, index]));
  const [byNode, leaving] = [new Map<number, ClusterPod[]>(), new Map<number, ClusterPod[]>()];
  const finder = new PodFinder();
  const [usedClaims, sharedClaims, mountedClaims] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const replicas = new Map<PodScheduling, Map<string, ClusterPod[]>>();

  await slice.forEach(facts.pods, (entry) => {
    if (entry.finished) return;
    const { path, node, claims, scheduling } = entry;
    // A pod whose node has been deleted is about to be replaced, so it is as good as Pending.
    const nodeIndex = nodeIndexes.get(nodeNameOf(entry) ?? '') ?? NO_NODE;
    if (nodeIndex === NO_NODE && (belongsToNode(entry) || (node !== null && scheduling.unmanaged))) return;
    const namespace = path.slice(0, path.indexOf('/'));
    const pod = { entry, namespace, nodeIndex, staysBecause: null };
    if (!needsRoom(entry)) {
      if (node !== null) append(leaving, nodeIndex, pod);
      return;
    }
    append(byNode, nodeIndex, pod);
    finder.add(pod);
    if (claims.length > 0)
      for (const claim of new Set(claims.map(({ name }) => `${namespace}/${name}`))) {
        (usedClaims.has(claim) ? sharedClaims : usedClaims).add(claim);
        if (nodeIndex !== NO_NODE) mountedClaims.add(claim);
      }
    if (!hasPodRules(scheduling)) return;
    const byNamespace = replicas.get(scheduling) ?? new Map<string, ClusterPod[]>();
    replicas.set(scheduling, byNamespace);
    append(byNamespace, namespace, pod);
  });
  await applyBudgets(facts, finder, slice);
  const withPodRules = [...replicas.values()].flatMap((byNamespace) => [...byNamespace.values()]);
  const unusedLocalClaims = await findUnusedLocalClaims(facts, mountedClaims, slice);
  return { facts, byNode, leaving, unusedLocalClaims, finder, sharedClaims, withPodRules };
}
