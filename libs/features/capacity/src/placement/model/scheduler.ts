// The default scheduler's filters, applied to the model.
import { NO_DOMAIN } from './pod-counter.js';
import type { Demand, ModelNode, ModelPod } from './types.js';

export function reserve(free: Float64Array, demand: Demand, times: 1 | -1): void {
  for (const { resource, amount } of demand) free[resource] = (free[resource] ?? 0) - times * amount;
}

export function bind(pod: ModelPod, node: ModelNode): void {
  pod.node = node;
  node.pods.add(pod);
  reserve(node.free, pod.demand, 1);
  for (const counter of pod.countedIn) counter.countPod(node, 1);
}

export function unbind(pod: ModelPod): void {
  const { node } = pod;
  if (!node) return;
  pod.node = null;
  node.pods.delete(pod);
  reserve(node.free, pod.demand, -1);
  for (const counter of pod.countedIn) counter.countPod(node, -1);
}

export const takesPods = ({ removed, facts }: ModelNode): boolean => !removed && facts.takesPods;

/** Returns the first resource of which too little is free, or -1. */
export function lackingResource(free: Float64Array, demand: Demand): number {
  for (const { resource, amount } of demand) if (amount > (free[resource] ?? 0)) return resource;
  return -1;
}

export const hasRoom = ({ free }: ModelNode, { demand }: ModelPod): boolean =>
  lackingResource(free, demand) < 0;

/**
 * Returns a function that names the first rule, other than room, that keeps the pod off a node, or returns null. The pod
 * must have no node. The function holds until any pod is bound or unbound.
 */
export function ruleCheck(pod: ModelPod): (node: ModelNode) => string | null {
  const { nodeRules, avoids, affinity, satisfies, spread } = pod;
  const limits = spread.map(({ counter, maxLead, minDomains }) => ({
    counter,
    most: maxLead + (counter.domains.size < minDomains ? 0 : counter.least()),
  }));
  // The first of some pods that must be with each other may go anywhere.
  const isFirst = affinity.every((rule) => rule.matches.isEmpty && satisfies.includes(rule));
  return (node) => {
    for (const { name, passes } of nodeRules) if (!passes[node.index]) return name;
    for (const counter of avoids) if (counter.near(node) > 0) return counter.name;
    for (const { counter, most } of limits)
      if (counter.domains.of(node) === NO_DOMAIN || counter.near(node) > most) return counter.name;
    for (const { matches } of affinity)
      if (isFirst ? matches.domains.of(node) === NO_DOMAIN : matches.near(node) === 0) return matches.name;
    return null;
  };
}
