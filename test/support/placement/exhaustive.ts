import { isFixed, World } from './checker.js';

/** Tries every node for every pod, and every order of the pods whose rules depend on it. */
function canPlace(world, pods, accompanied, tried = new Set()) {
  if (pods.length === 0) return !world.isAnyAlone(accompanied);
  const state = world.pods.map((pod) => world.placed.get(pod)?.metadata.name).join();
  if (tried.has(state)) return false;
  tried.add(state);
  const orderMatters = pods.some(({ spec }) => spec.affinity?.podAffinity ?? spec.topologySpreadConstraints);
  return (orderMatters ? pods : pods.slice(0, 1)).some((pod) =>
    world.pool.some((node) => {
      if (!world.accepts(pod, node)) return false;
      world.placed.set(pod, node);
      const isDone = canPlace(
        world,
        pods.filter((other) => other !== pod),
        accompanied,
        tried,
      );
      world.placed.delete(pod);
      return isDone;
    }),
  );
}

/** Whether any `count` or more of the pool's nodes could be removed together. */
export function canRemove(objects, count) {
  const whole = new World(objects);
  const [{ pool }, waiting] = [whole, whole.waiting()];
  for (let subset = 1; subset < 2 ** pool.length; subset++) {
    const nodes = pool.filter((_, index) => subset & (1 << index));
    if (nodes.length < count || nodes.some((node) => whole.podsOn(node).some(isFixed))) continue;
    const world = new World(objects);
    const accompanied = world.withCompany();
    const pods = [...new Set([...waiting, ...nodes.flatMap((node) => world.remove(node))])];
    for (const pod of waiting) world.placed.delete(pod);
    const isHopeless = pods.some((pod) => !world.pool.some((node) => world.hasRoom(pod, node)));
    if (!isHopeless && canPlace(world, pods, accompanied)) return true;
  }
  return false;
}
