import { uniq } from 'es-toolkit';
import type { Labels } from '#core/processing';
import type { LabelledComponent } from '#core/storage';
import type { PastLabels } from '#platform/common';
import type { Labelled } from './grouping.js';

function commonLabels([first, ...others]: readonly LabelledComponent[]): Labels {
  return Object.fromEntries(
    Object.entries(first?.labels ?? {}).filter(([key, value]) =>
      others.every(({ labels }) => labels?.[key] === value),
    ),
  );
}

/**
 * Returns the labels that all of a workload's pods had at each time, which its usage shares remember after the pods have
 * expired. `earlier` applies to the time before the cluster had shares.
 */
export function podLabelsOf(shares: readonly LabelledComponent[], earlier: PastLabels | undefined): Labelled {
  const pastLabels = earlier ? [earlier] : [];
  const isConstant = uniq(shares.map(({ labels }) => JSON.stringify(labels))).length <= 1;
  if (isConstant) return { pastLabels, labels: commonLabels(shares) };

  let labels: Labels | undefined;
  for (const time of uniq(shares.flatMap(({ start, end }) => [start, end])).sort((a, b) => a - b)) {
    const present = shares.filter(({ start, end }) => start <= time && time < end);
    if (present.length === 0) continue;
    if (labels) pastLabels.push({ endsAt: time, labels });
    labels = commonLabels(present);
  }
  return { pastLabels, labels: labels ?? null };
}
