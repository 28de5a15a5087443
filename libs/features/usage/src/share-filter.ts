import type { Labels } from '#core/processing';
import { badInput, selectorArgument } from '#platform/api';
import { isGeneratedLabel, matchesSelector } from '#platform/kubernetes';
import { labelOf, type Share } from './share.js';
import type { UsageArgs } from './usage-args.js';

export type ShareFilter = (share: Share) => boolean;

/** Returns the filter for the namespace and label arguments, or null if the report covers whole clusters. */
export function shareFilterOf({ namespaces, labelSelector }: UsageArgs): ShareFilter | null {
  const names = new Set(namespaces?.flatMap((name) => name.trim() || []));
  const selector = selectorArgument('labelSelector', labelSelector);
  const generated = selector.find(({ key }) => isGeneratedLabel(key));
  if (generated) {
    throw badInput(
      `Usage is not recorded by ${generated.key}, which a controller sets for each pod or run. Select by a label that all of a workload's pods have.`,
    );
  }
  if (names.size === 0 && selector.length === 0) return null;
  const labelsOf = (share: Share): Labels =>
    Object.fromEntries(
      selector.flatMap(({ key }): [string, string][] => {
        const value = labelOf(share, key);
        return value === null ? [] : [[key, value]];
      }),
    );
  return (share) =>
    (names.size === 0 || names.has(share.namespace ?? '')) && matchesSelector(selector, labelsOf(share));
}
