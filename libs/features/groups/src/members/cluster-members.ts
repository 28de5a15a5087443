import { once } from 'es-toolkit';
import {
  componentKeys,
  cpu,
  hasShareOf,
  isOneOff,
  isPerNodeLabel,
  Level,
  ShareKind,
  USAGE_SHARE,
  type Resource,
  type SummedField,
} from '#core/processing';
import { hasOnlyConditions, type ClusterHistory, type ClusterWindow } from '#core/query';
import { floorTo, hasSamplesAt, type Span, type StoredForms } from '#core/storage';
import { labelsAt } from '#platform/common';
import { HOUR_MS } from '#platform/config';
import { isGeneratedLabel } from '#platform/kubernetes';
import { isClusterKey, ownLabel } from '../group-keys.js';
import type { Grouping } from './grouping.js';
import { MemberLoader, type MemberServices } from './member-loader.js';
import type { MemberSource, Members, Summands } from './members.js';

type SourceName = 'components' | 'namespaces' | 'workloads' | 'shares' | 'totalsOrShares' | 'totalsOrPods';

/** What a cluster's usage shares can tell. */
interface ShareFacts {
  /** Rounds before this time were stored by 0.1.0, and have no shares. */
  since: number;
  /** False if only the pods have a node label or a workload that the query needs. */
  areEnough: boolean;
}

/** Returns the time from which a cluster has usage shares and node classes. */
export async function sharesSince(history: ClusterHistory): Promise<number> {
  const cluster = { id: history.cluster.id, visibleNamespaces: null };
  const [total, [marker]] = await Promise.all([
    history.componentByKey(componentKeys.cluster),
    history.services.catalog.inNameOrder({ cluster, level: USAGE_SHARE, name: ShareKind.MARKER }, 1),
  ]);
  if (!marker) return Infinity;
  return total && total.firstSeenAt < marker.firstSeenAt ? marker.firstSeenAt.getTime() : 0;
}

/** Node classes leave out the labels that differ on nearly every node. */
async function classesHaveLabels(loader: MemberLoader, keys: readonly string[], during: Span) {
  if (keys.length === 0 || during.start >= during.end) return true;
  const [nodes, classes] = await Promise.all([loader.nodes(keys, during), loader.nodeClasses()]);
  const nodeLabels = [...nodes.values()].flatMap((node) => [node, ...node.pastLabels]);
  return keys.every((key) => {
    const values = new Set([null, ...[...classes.values()].map((labels) => ownLabel(labels, key))]);
    return nodeLabels.every(({ labels }) => values.has(ownLabel(labels, key)));
  });
}

/**
 * Chooses what to add up for a cluster's groups. The pods of a large cluster are slow to read, and expire with their
 * samples, so stored totals take their place wherever those can tell the groups apart.
 */
export class ClusterMembers implements Members {
  readonly breaks: readonly number[];
  private readonly sources: Record<SourceName, MemberSource>;

  private constructor(
    private readonly history: ClusterHistory,
    private readonly storedForms: StoredForms,
    private readonly grouping: Grouping,
    private readonly shares: ShareFacts,
    loader: MemberLoader,
  ) {
    const { cluster } = history;
    const { version } = storedForms;
    const { keys, match, allKeys } = grouping;
    const relabels = allKeys.some(({ kind }) => kind === 'cluster-label') ? cluster.pastLabels : [];
    this.breaks = [shares.since, ...relabels.map(({ endsAt }) => endsAt)];
    // Any round can change which components are alive, and so what was summed for every earlier hour.
    const progress = match.alive === undefined ? null : version.progress;
    const query = JSON.stringify([cluster.visibleNamespaces, keys, match, progress]);
    const source = (name: SourceName, load: () => Promise<Summands>): MemberSource => ({
      cacheKey: `${name} ${query}`,
      load: once(load),
    });
    this.sources = {
      components: source('components', () => loader.components()),
      namespaces: source('namespaces', () => loader.namespaceTotals()),
      workloads: source('workloads', () => loader.workloadTotals(shares.since)),
      shares: source('shares', () => loader.shares(query, version)),
      totalsOrShares: source('totalsOrShares', () => loader.totalsOr((rest) => rest.shares(query, version))),
      totalsOrPods: source('totalsOrPods', () => loader.totalsOr((rest) => rest.components())),
    };
  }

  static async open(
    { history, windowHistory }: ClusterWindow,
    grouping: Grouping,
    services: MemberServices,
  ): Promise<ClusterMembers> {
    const { storedForms } = windowHistory.source(cpu);
    // Sums are cached from the start of an hour, so they need the components of all of it.
    const during = { start: floorTo(windowHistory.window.start, HOUR_MS), end: windowHistory.window.end };
    const loader = new MemberLoader(history, grouping, during, services);
    let shares = { since: Infinity, areEnough: false };
    if (sumsPods(grouping)) {
      const samplesStart = storedForms.days.find(({ hasSamples }) => hasSamples)?.start ?? Infinity;
      const withSamples = { ...during, start: Math.max(during.start, samplesStart) };
      const [since, named, haveLabels] = await Promise.all([
        sharesSince(history),
        loader.namedWorkloads(),
        classesHaveLabels(loader, grouping.nodeLabelKeys, withSamples),
      ]);
      shares = { since, areEnough: haveLabels && ![...(named?.values() ?? [])].some(isOneOff) };
    }
    return new ClusterMembers(history, storedForms, grouping, shares, loader);
  }

  clusterPartAt(time: number): string {
    const { name, pastLabels, labelMap } = this.history.cluster;
    const labels = labelsAt(time, pastLabels, labelMap);
    const keys = this.grouping.allKeys.filter(isClusterKey);
    return JSON.stringify(
      keys.map(({ kind, label }) => (kind === 'cluster' ? name : ownLabel(labels, label))),
    );
  }

  sourceFor(period: Span, resource: Resource, fields: readonly SummedField[]): MemberSource | null {
    const { grouping, sources } = this;
    const { match, labelKeys, needsNodes } = grouping;
    const hasSamples = hasSamplesAt(this.storedForms, period.start);
    if (!sumsPods(grouping)) {
      const hasExpired =
        !hasSamples && [Level.WORKLOAD, Level.POD, Level.CONTAINER].some((level) => level === match.level);
      return hasExpired ? null : sources.components;
    }
    const hasShares =
      period.start >= this.shares.since && fields.every((field) => hasShareOf(resource, field));
    if (labelKeys.length === 0 && !needsNodes) {
      const namesWorkloads = !hasOnlyConditions(match, 'namespace', 'namespaces');
      return namesWorkloads || grouping.has('workload') ? sources.workloads : sources.namespaces;
    }
    // Totals have every metric and are few, and shares tell which of them belong to one group.
    if (hasSamples && !needsNodes && this.shares.areEnough && period.start >= this.shares.since)
      return hasShares ? sources.totalsOrShares : sources.totalsOrPods;
    if (hasShares && this.shares.areEnough) return sources.shares;
    if (hasSamples) return sources.components;
    if (hasShares && !grouping.nodeLabelKeys.some(isPerNodeLabel)) return sources.shares;
    return needsNodes ? null : sources.workloads;
  }
}

/** Whether the groups are sums of pods that their namespace, workload, lasting labels and node can tell apart. */
function sumsPods({ match, labelKeys }: Grouping): boolean {
  if (labelKeys.some(isGeneratedLabel)) return false;
  const others = { ...match, selector: [] };
  return (
    match.level === Level.WORKLOAD ||
    (match.level === Level.POD &&
      hasOnlyConditions(others, 'namespace', 'namespaces', 'workload', 'workloadKind'))
  );
}
