/** A cluster's share of the work, and the replica that holds its lease. */
export interface ClusterLoad {
  clusterId: number;
  holder: string | null;
  /** The weight is 0 for a cluster that is not collected. */
  weight: number;
  /** The replicas that the cluster's relay is connected to. If there are none, any replica may hold the lease. */
  connectedTo?: readonly string[];
}

/** A move discards a cluster's watches and baselines, so loads within this fraction of each other count as balanced. */
const TOLERANCE = 0.1;
/**
 * The gap between two replicas must be this many times a cluster's weight. Otherwise a cluster that grows and shrinks
 * would move back and forth.
 */
const MARGIN = 1.25;

/**
 * Assigns each cluster id to a replica, keeping the loads even with few moves. It is deterministic, so every replica
 * computes the same assignment from the same input.
 */
export function balance(members: readonly string[], loads: readonly ClusterLoad[]): Map<number, string> {
  const replicas = members.toSorted().map((name) => ({ name, total: 0, held: new Set<ClusterLoad>() }));
  type Replica = (typeof replicas)[number];
  const lightest = (among: readonly Replica[]): Replica =>
    among.reduce((least, other) => (other.total < least.total ? other : least));
  const suitable = ({ connectedTo }: ClusterLoad): Replica[] => {
    const connected = connectedTo ? replicas.filter(({ name }) => connectedTo.includes(name)) : [];
    return connected.length > 0 ? connected : replicas;
  };
  const assign = (replica: Replica, load: ClusterLoad): void => {
    replica.held.add(load);
    replica.total += load.weight;
  };

  const unassigned: ClusterLoad[] = [];
  for (const load of loads.toSorted((a, b) => b.weight - a.weight || a.clusterId - b.clusterId)) {
    const holder = suitable(load).find(({ name }) => name === load.holder);
    if (holder) assign(holder, load);
    else unassigned.push(load);
  }
  for (const load of unassigned) assign(lightest(suitable(load)), load);

  const moveOne = (): boolean => {
    const to = lightest(replicas);
    for (const from of replicas.toSorted((a, b) => b.total - a.total)) {
      const load = bestToMove(
        [...from.held].filter((each) => suitable(each).includes(to)),
        from.total - to.total,
      );
      if (!load || to.total >= from.total * (1 - TOLERANCE)) continue;
      from.held.delete(load);
      from.total -= load.weight;
      assign(to, load);
      return true;
    }
    return false;
  };
  while (moveOne());

  return new Map(replicas.flatMap(({ name, held }) => [...held].map(({ clusterId }) => [clusterId, name])));
}

/** Picks the cluster whose weight is closest to half the gap, because moving half would make the two loads equal. */
function bestToMove(held: Iterable<ClusterLoad>, gap: number): ClusterLoad | undefined {
  const distanceFromHalf = ({ weight }: ClusterLoad): number => Math.abs(weight - gap / 2);
  let best: ClusterLoad | undefined;
  for (const load of held)
    if (
      load.weight > 0 &&
      load.weight * MARGIN <= gap &&
      (!best || distanceFromHalf(load) < distanceFromHalf(best))
    )
      best = load;
  return best;
}
