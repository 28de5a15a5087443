import { uniq } from 'es-toolkit';
import { roundGib, type NodeClass } from '#core/processing';
import type { Span } from '#core/storage';
import { groupBy } from '#platform/common';
import { matchesSelector, parseLabelSelector, type LabelSelector } from '#platform/kubernetes';
import { eachAmount, hasAmounts, type Amounts, type Rates } from './amounts.js';
import { splitNodePrice } from './split-node-price.js';

/** The mean length of a month, by which hourly costs are shown as monthly ones. */
export const HOURS_PER_MONTH = 730;

export interface StoredPrice extends Amounts {
  /** Null for all clusters. */
  clusterId: number | null;
  /** Null for all nodes. */
  nodeSelector: string | null;
  /** A whole hour. The price applies until the next one with the same cluster and selector. */
  from: Date;
}

/** The labels of a node or a node class, and what one such node has allocatable. */
export type PricedNode = Pick<NodeClass, 'labels' | 'size'>;

/** The prices for one cluster and selector, newest first. */
interface History<Price> {
  clusterId: number | null;
  selector: LabelSelector;
  text: string;
  prices: Price[];
}

/** Dates play no part, so that changing a price never changes which one wins. */
const byPrecedence = (a: History<unknown>, b: History<unknown>): number =>
  b.selector.length - a.selector.length ||
  Number(a.clusterId === null) - Number(b.clusterId === null) ||
  Number(a.text > b.text) - Number(a.text < b.text);

const pricesCompute = ({ nodeHour, coreHour, gibHour }: Amounts): boolean =>
  (nodeHour ?? coreHour ?? gibHour) !== null;

/** All stored prices, past and future. It says what a node's resources cost at any time. */
export class PriceList<Price extends StoredPrice = StoredPrice> {
  private readonly histories: History<Price>[];
  private readonly matches = new WeakMap<PricedNode['labels'], History<Price>[]>();

  constructor(prices: readonly Price[]) {
    const newestFirst = prices.toSorted((a, b) => b.from.getTime() - a.from.getTime());
    const groups = groupBy(newestFirst, ({ clusterId, nodeSelector }) => [clusterId, nodeSelector].join(' '));
    this.histories = [...groups.values()]
      .map((group) => {
        const text = group[0]?.nodeSelector ?? '';
        const clusterId = group[0]?.clusterId ?? null;
        return { clusterId, text, selector: parseLabelSelector(text), prices: group };
      })
      .sort(byPrecedence);
  }

  get isEmpty(): boolean {
    return this.histories.length === 0;
  }

  /** Every price, in order of precedence and then newest first, with the time at which the next one replaces it. */
  all(): (Price & { until: Date | null })[] {
    return this.histories.flatMap(({ prices }) =>
      prices.map((price, index) => ({ ...price, until: prices[index - 1]?.from ?? null })),
    );
  }

  /**
   * Cuts a span at the whole hours at which a price changes for the cluster, or for one of these nodes. Their rates are
   * constant within each part. A day that is cut has to be read by the hour, so prices for other nodes must not cut it.
   */
  partsOf(clusterId: number, nodes: readonly PricedNode[], { start, end }: Span): Span[] {
    const isUsed = ({ selector }: History<Price>): boolean =>
      selector.length === 0 || nodes.some(({ labels }) => matchesSelector(selector, labels));
    const changes = this.histories
      .filter((history) => (history.clusterId ?? clusterId) === clusterId)
      .flatMap((history) => {
        const times = history.prices
          .map(({ from }) => from.getTime())
          .filter((time) => start < time && time < end);
        return times.length > 0 && isUsed(history) ? times : [];
      });
    const starts = [start, ...uniq(changes).sort((a, b) => a - b)];
    return starts.map((time, index) => ({ start: time, end: starts[index + 1] ?? end }));
  }

  /** The prices that apply to a node, in order of precedence. No selector matches a null node. */
  applyingTo(clusterId: number, node: PricedNode | null, time: number): Price[] {
    return this.matching(node)
      .filter((history) => (history.clusterId ?? clusterId) === clusterId)
      .flatMap(({ prices }) => prices.find(({ from }) => from.getTime() <= time) ?? [])
      .filter(hasAmounts);
  }

  /**
   * What resources cost on a node. Pass null for PVCs, and for pods whose node is unknown.
   * `nodeHour` is the price that the rates were split from, or null if the node pays by the resource.
   */
  ratesAt(clusterId: number, node: PricedNode | null, time: number): Amounts {
    const prices = this.applyingTo(clusterId, node, time);
    const amounts = eachAmount((name) => prices.find((price) => price[name] !== null)?.[name] ?? null);
    const { nodeHour } = amounts;
    // A virtual node has nothing allocatable to split a price among, so its pods pay by the resource.
    if (nodeHour === null || !node?.size.cores || prices.find(pricesCompute)?.nodeHour === null)
      return { ...amounts, nodeHour: null };
    // With the size of its node class, a node has the same rates here as in usage reports.
    const size = { ...node.size, gib: roundGib(node.size.gib) };
    return { ...amounts, ...splitNodePrice(nodeHour, size, amounts) };
  }

  /** What a whole node costs for an hour. Null if none of its resources has a price. */
  nodeHourAt(clusterId: number, node: PricedNode, time: number): number | null {
    const rates = this.ratesAt(clusterId, node, time);
    return rates.nodeHour ?? hourlyCost(rates, node.size);
  }

  private matching(node: PricedNode | null): History<Price>[] {
    if (!node) return this.histories.filter(({ selector }) => selector.length === 0);
    let found = this.matches.get(node.labels);
    if (!found) {
      found = this.histories.filter(({ selector }) => matchesSelector(selector, node.labels));
      this.matches.set(node.labels, found);
    }
    return found;
  }
}

/** What some cores, GiB and GPUs cost for an hour. Null if none of them has a price. */
export function hourlyCost(
  { coreHour, gibHour, gpuHour }: Rates,
  { cores, gib, gpus }: PricedNode['size'],
): number | null {
  if (coreHour === null && gibHour === null && (gpuHour === null || gpus === 0)) return null;
  return (coreHour ?? 0) * cores + (gibHour ?? 0) * gib + (gpuHour ?? 0) * gpus;
}
