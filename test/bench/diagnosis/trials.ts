// Diagnoses the simulator's faults and calm ranges through GraphQL, and judges the findings.
import type { Fault, FaultKind, Trial } from '#simulator';
import { MINUTE, rangeOf } from '../harness/time.js';

/** Sends a GraphQL query, and returns its data. */
export type Ask = <Data>(query: string, variables: object) => Promise<Data>;

interface Named {
  namespace: string | null;
  workload: string | null;
}

export interface Finding {
  kind: string;
  summary: string;
  metric: string | null;
  component: (Named & { level: string }) | null;
  change: (Named & { kind: string; at: string; reason: string | null }) | null;
}

const DIAGNOSE = `query ($cluster: ID!, $level: Level!, $filter: ComponentFilter, $range: TimeRange) {
  cluster(id: $cluster) { components(level: $level, filter: $filter, range: $range, first: 1) { items {
    diagnose(range: $range) {
      kind summary metric component { level namespace workload } change { kind at reason namespace workload } } } } } }`;

export async function findingsFor(
  ask: Ask,
  cluster: number | string,
  { subject, range }: Trial,
): Promise<Finding[]> {
  const { level, workload, pod, container } = subject;
  const data = await ask<{ cluster: { components: { items: { diagnose: Finding[] }[] } } }>(DIAGNOSE, {
    cluster,
    level,
    filter: { namespace: workload.namespace, workload: workload.name, pod, name: container },
    range: rangeOf({ start: range.from, end: range.to }),
  });
  const [component] = data.cluster.components.items;
  if (!component) throw new Error(`There is no history of ${JSON.stringify(subject)}.`);
  return component.diagnose;
}

/** The metrics of a SATURATION finding that name each kind of fault. */
const SATURATED: Partial<Record<FaultKind, RegExp>> = {
  THROTTLING: /^CPU_(THROTTLED_FRACTION|USAGE_OF_LIMIT)$/,
  FULL_DISK: /^STORAGE_(USED_FRACTION|INODES_USED_FRACTION|USAGE_OF_LIMIT)$/,
};

export function namesTrueCause({ kind, metric, component, change }: Finding, fault: Fault): boolean {
  const { culprit, startedAt } = fault;
  const isCulprit = (named: Named | null) =>
    named?.namespace === culprit.namespace && named.workload === culprit.name;
  const isChange = (wanted: string) =>
    change?.kind === wanted && isCulprit(change) && Math.abs(Date.parse(change.at) - startedAt) <= 2 * MINUTE;
  switch (fault.kind) {
    case 'BAD_ROLLOUT':
      return isChange('ROLLOUT');
    case 'SCALE_DOWN':
      return isChange('SCALE');
    case 'NOISY_NEIGHBOR':
      return kind === 'NOISY_NEIGHBOR' && isCulprit(component);
    case 'MEMORY_LEAK':
      if (kind === 'CHANGE') return change?.reason === 'OOM_KILL' && isCulprit(change);
      return kind !== 'NOISY_NEIGHBOR' && isCulprit(component) && /^MEMORY_/.test(metric ?? '');
    case 'THROTTLING':
    case 'FULL_DISK':
      return (
        kind === 'SATURATION' &&
        (isCulprit(component) || component?.level === 'CLAIM') &&
        (SATURATED[fault.kind]?.test(metric ?? '') ?? false)
      );
  }
}
