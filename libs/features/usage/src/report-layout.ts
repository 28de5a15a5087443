import { uniq } from 'es-toolkit';
import { badInput, selectorArgument } from '#platform/api';
import { isGeneratedLabel, labelKeyProblem } from '#platform/kubernetes';
import type { Sharing } from './cost-sharing.js';
import { namesIn, shareFilterOf, type ShareFilter } from './share-filter.js';
import { UsageGrouping, type Prices, type UsageArgs } from './usage-args.js';

/** The validated grouping, prices and filter of a report. */
export interface ReportLayout {
  by: ReadonlySet<UsageGrouping>;
  label: string | null;
  /** The labels that the grouping and the filter look at. */
  labelKeys: string[];
  prices: Prices | null;
  filter: ShareFilter | null;
  sharing: Sharing | null;
}

function sharingOf({ shareIdle, sharedNamespaces }: UsageArgs): Sharing | null {
  const sharing = { idle: shareIdle ?? false, namespaces: namesIn(sharedNamespaces) };
  return sharing.idle || sharing.namespaces.size > 0 ? sharing : null;
}

export function layoutOf(args: UsageArgs): ReportLayout {
  const { groupBy, label: text, prices = null } = args;
  const label = text?.trim() || null;
  const by = new Set(groupBy ?? [label === null ? UsageGrouping.NAMESPACE : UsageGrouping.LABEL]);
  if (by.has(UsageGrouping.LABEL) !== (label !== null)) {
    throw badInput(
      label === null ? 'Grouping by LABEL needs label, such as team.' : 'label needs LABEL in groupBy.',
    );
  }
  const problem = label === null ? null : labelKeyProblem(label);
  if (problem) throw badInput(`label must be the key of a label, such as team. ${problem}`);
  if (label !== null && isGeneratedLabel(label))
    throw badInput(
      `Usage is not recorded by ${label}, which a controller sets for each pod or run. Group by WORKLOAD instead.`,
    );
  for (const [name, price] of Object.entries(prices ?? {}) as [string, number | null][]) {
    if ((price ?? 0) < 0 || (price ?? 0) > 1e12)
      throw badInput(`prices.${name} must be from 0 to a trillion.`);
  }
  const selector = selectorArgument('labelSelector', args.labelSelector);
  const labelKeys = uniq([...(label === null ? [] : [label]), ...selector.map(({ key }) => key)]);
  return {
    by,
    label,
    labelKeys,
    prices,
    filter: shareFilterOf(args.namespaces, selector),
    sharing: sharingOf(args),
  };
}
