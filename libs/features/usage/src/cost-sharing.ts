import { partition, sumBy } from 'es-toolkit';
import { groupBy } from '#platform/common';
import type { Charge, Charges } from './charges.js';
import type { RowValues } from './usage-metrics.js';

/** The costs that a report shares out. */
export interface Sharing {
  idle: boolean;
  namespaces: ReadonlySet<string>;
}

function addSharedCost(values: RowValues, amount: number): void {
  values.cost = (values.cost ?? 0) + amount;
  values.sharedCost = (values.sharedCost ?? 0) + amount;
}

/** Moves the givers' costs to the payers, in proportion to their node costs. Returns false if nobody can pay. */
function moveCost(givers: readonly RowValues[], payers: readonly Charge[]): boolean {
  const weight = sumBy(payers, ({ nodeCost }) => nodeCost);
  if (weight === 0) return false;
  const amount = sumBy(givers, ({ cost }) => cost ?? 0);
  for (const values of givers) if (values.cost !== null) addSharedCost(values, -values.cost);
  for (const { values, nodeCost } of payers)
    if (nodeCost > 0) addSharedCost(values, (amount * nodeCost) / weight);
  return true;
}

/** Shares out the idle cost of each node class, and then the cost of the shared namespaces. The total stays the same. */
export function shareOut(charges: Charges, { idle, namespaces }: Sharing): void {
  const all = [...charges.shares.values()];
  if (idle) {
    const byClass = groupBy(all, ({ owner }) => owner.nodeClass);
    const unclaimed: RowValues[] = [];
    for (const [nodeClass, values] of charges.idle)
      if (!moveCost([values], byClass.get(nodeClass) ?? [])) unclaimed.push(values);
    moveCost(unclaimed, all);
  }
  const [shared, others] = partition(all, ({ owner }) => namespaces.has(owner.namespace ?? ''));
  moveCost(
    shared.map(({ values }) => values),
    others,
  );
}
