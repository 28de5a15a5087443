import { memoize, uniq } from 'es-toolkit';
import { isOneOff, Level, poolOf, USAGE_SHARE, type Labels } from '#core/processing';
import type { LevelMatch } from '#core/query';
import type { LabelledComponent, Summand } from '#core/storage';
import { labelsAt } from '#platform/common';
import { inheritedLabel, isGeneratedLabel, matchesSelector, selectableLabel } from '#platform/kubernetes';
import { isClusterKey, ownLabel, type GroupKey, type GroupValues } from '../group-keys.js';

export type Labelled = Pick<LabelledComponent, 'labels' | 'pastLabels'>;

/** The objects whose labels decide a component's group. */
export type Related = Partial<Record<'own' | 'workload' | 'namespace' | 'node', Labelled>>;

type Member = Pick<LabelledComponent, 'level' | 'namespace' | 'workloadKind' | 'workload' | 'run'>;

const labelsOf = (labelled: Labelled | undefined, time: number): Labels | null =>
  labelled ? labelsAt(time, labelled.pastLabels, labelled.labels) : null;

/** As in usage shares, a label that only repeats the name of a job's run does not count. */
function withoutRunName(labels: Labels | null, { run, workload }: Member): Labels | null {
  if (!labels || !run || run === workload) return labels;
  return Object.fromEntries(
    Object.entries(labels).filter(([key, value]) => value !== run || isGeneratedLabel(key)),
  );
}

/** The shares of bare pods and one-off Jobs have no workload already. */
const workloadOf = (member: Member): string | null =>
  member.level !== USAGE_SHARE && isOneOff(member) ? null : member.workload;

/** What a query groups by and selects, and the group that this gives a component at each time. */
export class Grouping {
  /** The keys that tell a cluster's components apart. */
  readonly keys: readonly GroupKey[];
  /** The labels that are needed from components, their workloads and their namespaces. */
  readonly labelKeys: readonly string[];
  readonly nodeLabelKeys: readonly string[];
  /** Most components never change their group, and they share one list to save memory. */
  private readonly constantGroups = new Map<string | null | undefined, Summand['groups']>();
  /** Many pods share one node's labels. */
  private readonly poolOf = memoize((labels: Labels) => poolOf(labels, this.poolLabels));

  constructor(
    readonly allKeys: readonly GroupKey[],
    readonly match: LevelMatch,
    private readonly poolLabels: readonly string[],
  ) {
    this.keys = allKeys.filter((key) => !isClusterKey(key));
    this.labelKeys = uniq([...this.labelsOfKind('label'), ...(match.selector ?? []).map(({ key }) => key)]);
    this.nodeLabelKeys = this.labelsOfKind('node-label');
  }

  get needsNodes(): boolean {
    return this.has('pool') || this.has('node-label');
  }

  has(kind: GroupKey['kind']): boolean {
    return this.keys.some((key) => key.kind === kind);
  }

  /** Returns the groups that a component was in, each from the time at which some labels changed. */
  summandOf(component: LabelledComponent, related: Related): Summand {
    const changes = Object.values<Labelled | undefined>(related).flatMap(
      (labelled) => labelled?.pastLabels.map(({ endsAt }) => endsAt) ?? [],
    );
    const groups: Summand['groups'][number][] = [];
    for (const start of [0, ...changes.sort((a, b) => a - b)]) {
      const group = this.groupAt(component, related, start);
      if (group !== groups.at(-1)?.group) groups.push({ start, group });
    }
    const { id, level, shard } = component;
    if (groups.length > 1) return { id, level, shard, groups };
    const only = groups[0]?.group;
    if (!this.constantGroups.has(only)) this.constantGroups.set(only, groups);
    return { id, level, shard, groups: this.constantGroups.get(only) ?? groups };
  }

  /** Puts the values of the cluster's keys and of the others back in the order of `by`. */
  valuesOf(clusterPart: string, group: string): GroupValues {
    const [ofCluster, others] = [JSON.parse(clusterPart) as GroupValues, JSON.parse(group) as GroupValues];
    return this.allKeys.map((key) => (isClusterKey(key) ? ofCluster : others).shift() ?? null);
  }

  /** Returns null if the label selector does not match. */
  groupAt(component: Member, related: Related, time: number): string | null {
    const node = labelsOf(related.node, time);
    const sources = {
      workload: withoutRunName(labelsOf(related.workload, time), component),
      own: withoutRunName(labelsOf(related.own, time), component),
      namespace: labelsOf(related.namespace, time),
    };
    const labelOf = (key: string, inherit = inheritedLabel): string | null =>
      component.level === Level.NODE ? ownLabel(node, key) : inherit(sources, key);
    const { selector } = this.match;
    if (selector?.length) {
      const labels = Object.fromEntries(
        selector.map(({ key }) => [key, labelOf(key, selectableLabel) ?? undefined]),
      );
      if (!matchesSelector(selector, labels)) return null;
    }
    return JSON.stringify(
      this.keys.map(({ kind, label }) => {
        if (kind === 'label') return labelOf(label);
        if (kind === 'node-label') return ownLabel(node, label);
        if (kind === 'pool') return node && this.poolOf(node);
        if (kind === 'workload') return workloadOf(component);
        return component.namespace;
      }),
    );
  }

  private labelsOfKind(kind: GroupKey['kind']): string[] {
    return this.keys.filter((key) => key.kind === kind).map(({ label }) => label);
  }
}
