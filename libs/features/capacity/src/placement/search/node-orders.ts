// Which nodes can go depends on the order in which they are tried, and on the order in which the others are filled.
import { sortBy, sumBy } from 'es-toolkit';
import type { TimeSlice } from '#platform/common';
import { reserve, takesPods } from '../model/scheduler.js';
import type { ModelNode, PoolModel } from '../model/types.js';
import { fixedObstacle } from './drain.js';

interface NodeOrder {
  toRemove: ModelNode[];
  toFill: ModelNode[];
}

interface NodeProfile {
  node: ModelNode;
  mustStay: boolean;
  /** The sum of the sizes of the pods that would have to move. */
  load: number;
  /** How much of the pool's free room its removal would use up, for each resource. */
  room: Float64Array;
}

export async function profileNodes({ nodes }: PoolModel, slice: TimeSlice): Promise<NodeProfile[]> {
  const profiles: NodeProfile[] = [];
  await slice.forEach(nodes, (node) => {
    const pods = [...node.pods].filter(({ belongsToNode }) => !belongsToNode);
    const room = node.free.map((free) => (takesPods(node) ? Math.max(0, free) : 0));
    for (const { demand } of pods) reserve(room, demand, -1);
    // Rounding makes the sum the same in any order.
    const load = sumBy(pods, ({ size }) => Math.round(size * 1e6));
    profiles.push({ node, mustStay: fixedObstacle(node) !== null, load, room });
  });
  return profiles;
}

/** Returns how many nodes could go if pods could be divided and had no constraints. No order can do better. */
export function upperBound({ nodes, resources }: PoolModel, profiles: readonly NodeProfile[]): number {
  const candidates = profiles.filter(({ mustStay }) => !mustStay);
  const bounds = resources.map((_, resource) => {
    let free = sumBy(nodes.filter(takesPods), (node) => Math.max(0, node.free[resource] ?? 0));
    const needed = candidates.map(({ room }) => room[resource] ?? 0).sort((a, b) => a - b);
    return free === Infinity ? Infinity : needed.filter((amount) => (free -= amount) >= 0).length;
  });
  return Math.min(candidates.length, ...bounds);
}

/** Yields the two most promising orders, and then shuffled ones, which are the same on every run. */
export function* nodeOrders(
  { resources }: PoolModel,
  profiles: readonly NodeProfile[],
): Generator<NodeOrder, never> {
  const orderBy = (...keys: ((profile: NodeProfile) => number)[]): ModelNode[] =>
    sortBy(profiles, [
      ({ mustStay }) => Number(mustStay),
      ({ node }) => Number(takesPods(node)),
      ...keys,
    ]).map(({ node }) => node);
  const allocatable = (name: string) => (profile: NodeProfile) =>
    profile.node.allocatable[resources.indexOf(name)] ?? 0;
  const load = (profile: NodeProfile) => profile.load;
  for (const toRemove of [orderBy(allocatable('cpu'), load), orderBy(load)])
    yield { toRemove, toFill: toRemove.toReversed() };

  // This is the Park-Miller generator.
  let seed = 1;
  const shuffled = () => {
    const draws = new Map(profiles.map((profile) => [profile, (seed = (seed * 48_271) % 2_147_483_647)]));
    return orderBy((profile) => draws.get(profile) ?? 0);
  };
  for (;;) {
    const toRemove = shuffled();
    yield { toRemove, toFill: toRemove.toReversed() };
    yield { toRemove, toFill: shuffled().reverse() };
  }
}
