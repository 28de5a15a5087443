import { memoize, sumBy } from 'es-toolkit';
import type { NodeClass } from '#core/processing';
import { GIB, groupBy, TimeSlice } from '#platform/common';
import type { NodeRates } from './pricing.js';
import type { ClusterUsage, NodeUsage, Share, ShareOwner } from './share.js';
import {
  addUsage,
  emptyRowValues,
  isKnown,
  plus,
  remainderOf,
  UNKNOWN,
  type RowValues,
  type UsageValues,
} from './usage-metrics.js';

/** What a share used and costs in one period. */
export interface Charge {
  owner: ShareOwner;
  values: RowValues;
  /** The part of the cost that is for CPU, memory and GPUs. */
  nodeCost: number;
}

const times = (amount: number | null, rate: number | null): number | null =>
  amount === null || rate === null ? null : amount * rate;

const nodeCostOf = (values: UsageValues, { coreHour, gibHour, gpuHour }: NodeRates): number | null =>
  plus(
    plus(times(values.allocatedCoreHours, coreHour), times(values.allocatedGibHours, gibHour)),
    times(values.gpuHours, gpuHour),
  );

const otherCostOf = ({ claimGibHours, sentBytes }: UsageValues, rates: NodeRates): number | null =>
  plus(times(claimGibHours, rates.claimGibHour), times(sentBytes && sentBytes / GIB, rates.sentGib));

function addUnpriced(sums: RowValues, values: UsageValues, { coreHour, gibHour, gpuHour }: NodeRates): void {
  const isPriced = coreHour !== null || gibHour !== null;
  sums.unpricedCoreHours = plus(sums.unpricedCoreHours, isPriced ? 0 : values.allocatedCoreHours);
  sums.unpricedGpuHours = plus(sums.unpricedGpuHours, gpuHour !== null ? 0 : values.gpuHours);
}

function entryOf(byClass: Map<NodeClass | null, RowValues>, nodeClass: NodeClass | null): RowValues {
  let values = byClass.get(nodeClass);
  if (!values) byClass.set(nodeClass, (values = emptyRowValues()));
  return values;
}

/** The usage and cost of one cluster in one period, for each share and node class. */
export class Charges {
  /** Indexed by the owner's id. */
  readonly shares = new Map<number, Charge>();
  readonly system = new Map<NodeClass | null, RowValues>();
  readonly idle = new Map<NodeClass | null, RowValues>();

  /** Adds a part of the period in which no price changed. */
  async add(
    { shares, nodes }: ClusterUsage,
    ratesOf: (nodeClass: NodeClass | null) => NodeRates,
  ): Promise<void> {
    const knownRates = memoize(ratesOf);
    const timeSlice = new TimeSlice();
    await timeSlice.forEach(shares, (share) => this.addShare(share, knownRates(share.owner.nodeClass)));
    if (nodes.length === 0) return;
    const byClass = groupBy(shares, ({ owner }) => owner.nodeClass);
    await timeSlice.forEach(nodes, (whole) =>
      this.addRemainders(whole, byClass.get(whole.nodeClass) ?? [], knownRates(whole.nodeClass)),
    );
  }

  private addShare({ owner, values }: Share, rates: NodeRates): void {
    let charge = this.shares.get(owner.id);
    if (!charge) this.shares.set(owner.id, (charge = { owner, values: emptyRowValues(), nodeCost: 0 }));
    addUsage(charge.values, values);
    const nodeCost = nodeCostOf(values, rates);
    charge.nodeCost += nodeCost ?? 0;
    charge.values.cost = plus(charge.values.cost, plus(nodeCost, otherCostOf(values, rates)));
    addUnpriced(charge.values, values, rates);
  }

  private addRemainders(whole: NodeUsage, shares: readonly Share[], rates: NodeRates): void {
    const { nodeClass } = whole;
    const beyondPods = remainderOf(
      whole.values,
      shares.map(({ values }) => values),
    );
    const system = { ...beyondPods, allocatedCoreHours: null, allocatedGibHours: null, gpuHours: null };
    if (isKnown(system)) addUsage(entryOf(this.system, nodeClass), system);

    const onNodes = shares.filter(({ owner }) => !owner.virtual).map(({ values }) => values);
    const { allocatedCoreHours, allocatedGibHours, gpuHours } =
      onNodes.length === shares.length ? beyondPods : remainderOf(whole.values, onNodes);
    const idle = { ...UNKNOWN, allocatedCoreHours, allocatedGibHours, gpuHours };
    if (!isKnown(idle)) return;
    const sums = entryOf(this.idle, nodeClass);
    addUsage(sums, idle);
    addUnpriced(sums, idle, rates);
    if (rates.nodeHour === null || !nodeClass) {
      sums.cost = plus(sums.cost, nodeCostOf(idle, rates));
      return;
    }
    // The rates come from the class's rounded size, so only a remainder makes the rows add up to the nodes' price.
    const nodeHours = (whole.values.allocatedCoreHours ?? 0) / nodeClass.size.cores;
    const ofPods = sumBy(onNodes, (values) => nodeCostOf(values, rates) ?? 0);
    sums.cost = plus(sums.cost, nodeHours * rates.nodeHour - ofPods);
  }
}
