import type { PriceList } from '#features/prices';
import type { Prices } from './usage-args.js';

/** Where a report gets its prices. */
export type Pricing = Pick<PriceList, 'partsOf' | 'ratesAt'>;

export type NodeRates = ReturnType<Pricing['ratesAt']>;

/** Applies the `prices` argument to every node and hour. */
export function fixedPricing({ coreHour, gibHour, gpuHour, claimGibHour, sentGib }: Prices): Pricing {
  const rates = {
    nodeHour: null,
    coreHour: coreHour ?? 0,
    gibHour: gibHour ?? 0,
    // It stays null, so that the report says that GPUs had no price.
    gpuHour: gpuHour ?? null,
    claimGibHour: claimGibHour ?? 0,
    sentGib: sentGib ?? 0,
  };
  return { partsOf: (_clusterId, _nodes, span) => [span], ratesAt: () => rates };
}
