import { groupBy } from '#platform/common';

/** The group of some of a workload's pods. The workload is null for bare pods and one-off Jobs. */
export interface GroupedPods {
  namespace: string;
  workloadKey: string | null;
  /** Null if the pods are not selected. */
  group: string | null;
}

/** Each namespace is in exactly one of these, so that nothing counts twice. */
interface Division {
  /** The group of each namespace whose pods are all in one, by the namespace's name. */
  namespaces: Map<string, string | null>;
  /** The pods of namespaces in which that holds for each workload, one item for each workload. */
  workloads: GroupedPods[];
  /** The namespaces that no totals can divide. */
  others: string[];
}

const isOneGroup = (pods: readonly GroupedPods[]): boolean =>
  pods.every(({ group }) => group === pods[0]?.group);

/** Finds the largest totals that belong to one group. `areAllPods` is false if a filter has left some pods out. */
export function divideNamespaces(all: readonly GroupedPods[], areAllPods: boolean): Division {
  const division: Division = { namespaces: new Map(), workloads: [], others: [] };
  for (const [namespace, pods] of groupBy(all, ({ namespace }) => namespace)) {
    const byWorkload = groupBy(pods, ({ workloadKey }) => workloadKey);
    if (areAllPods && isOneGroup(pods)) division.namespaces.set(namespace, pods[0]?.group ?? null);
    else if (byWorkload.has(null) || ![...byWorkload.values()].every(isOneGroup))
      division.others.push(namespace);
    else for (const [first] of byWorkload.values()) division.workloads.push(first as GroupedPods);
  }
  return division;
}
