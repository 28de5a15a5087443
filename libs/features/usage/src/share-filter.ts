import type { Labels } from '#core/processing';
import { badInput } from '#platform/api';
import { isGeneratedLabel, matchesSelector, selectableLabel, type LabelSelector } from '#platform/kubernetes';
import type { ShareOwner } from './share.js';
import type { UsageArgs } from './usage-args.js';

export type ShareFilter = (owner: ShareOwner) => boolean;

export const namesIn = (list: readonly string[] | null | undefined): Set<string> =>
  new Set(list?.flatMap((name) => name.trim() || []));

/** Returns the filter for the namespace and label arguments, or null if the report covers whole clusters. */
export function shareFilterOf(
  namespaces: UsageArgs['namespaces'],
  selector: LabelSelector,
): ShareFilter | null {
  const names = namesIn(namespaces);
  const generated = selector.find(({ key }) => isGeneratedLabel(key));
  if (generated) {
    throw badInput(
      `Usage is not recorded by ${generated.key}, which a controller sets for each pod or run. Select by a label that all of a workload's pods have.`,
    );
  }
  if (names.size === 0 && selector.length === 0) return null;
  const labelsOf = ({ labels }: ShareOwner): Labels =>
    Object.fromEntries(
      selector.flatMap(({ key }): [string, string][] => {
        const value = selectableLabel(labels, key);
        return value === null ? [] : [[key, value]];
      }),
    );
  return (owner) =>
    (names.size === 0 || names.has(owner.namespace ?? '')) && matchesSelector(selector, labelsOf(owner));
}
