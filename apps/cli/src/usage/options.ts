import { EXIT, CommandError } from '../command-error.js';
import type { OutputOptions } from '../output/render.js';
import { rangeOf, type RangeOptions } from '../range-options.js';
import { namespacesOf, type ScopeOptions } from '../scope-options.js';

export const GROUPINGS = ['cluster', 'pool', 'namespace', 'workload', 'label'] as const;
export type Grouping = (typeof GROUPINGS)[number];

export interface UsageOptions extends OutputOptions, RangeOptions, ScopeOptions {
  by?: Grouping[];
  label?: string;
  month?: string;
  period?: 'day' | 'month';
  coreHourPrice?: number;
  gibHourPrice?: number;
  gpuHourPrice?: number;
  claimGibHourPrice?: number;
  sentGibPrice?: number;
  shareIdle?: boolean;
  shareNamespace?: string[];
}

export function groupingsOf({ by = [], label }: UsageOptions): Set<Grouping> {
  if (label !== undefined) return new Set([...by, 'label']);
  if (by.includes('label'))
    throw new CommandError('--by label needs --label, such as --label team.', EXIT.usage);
  return new Set(by.length > 0 ? by : ['namespace']);
}

function pricesOf(options: UsageOptions): object | undefined {
  const prices = {
    coreHour: options.coreHourPrice,
    gibHour: options.gibHourPrice,
    gpuHour: options.gpuHourPrice,
    claimGibHour: options.claimGibHourPrice,
    sentGib: options.sentGibPrice,
  };
  return Object.values(prices).some((price) => price !== undefined) ? prices : undefined;
}

/** Returns the arguments of Query.usage, except for the cluster's id. */
export async function usageArgumentsOf(options: UsageOptions): Promise<object> {
  const { label, month, timeZone, clusterSelector, shareIdle } = options;
  return {
    ...{ label, month, timeZone, clusterSelector, shareIdle },
    namespaces: namespacesOf(options),
    labelSelector: options.selector,
    groupBy: [...groupingsOf(options)].map((grouping) => grouping.toUpperCase()),
    range: await rangeOf(options),
    period: options.period?.toUpperCase(),
    prices: pricesOf(options),
    sharedNamespaces: options.shareNamespace,
  };
}
