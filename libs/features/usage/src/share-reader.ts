import { Injectable } from '@nestjs/common';
import { partition } from 'es-toolkit';
import type { Cluster } from '#core/clusters';
import { Level, nodeClassIdOf, ShareKind, USAGE_SHARE, type NodeClass } from '#core/processing';
import {
  Calendar,
  Catalog,
  endOf,
  findNodeClasses,
  floorTo,
  type ComponentLocation,
  type Span,
  type ComponentEntity,
  type StoredForms,
  type StoredNodeClass,
} from '#core/storage';
import { TimeSlice } from '#platform/common';
import { DAY_MS, HOUR_MS, Settings } from '#platform/config';
import { LegacyShareReader } from './legacy-share-reader.js';
import { UsageReader, type ReadScope } from './usage-reader.js';
import { isKnown } from './usage-metrics.js';
import type { ClusterUsage, NodeUsage, Share, ShareOwner } from './share.js';

/** Part of a period, and whether all of its rounds stored usage shares. */
interface Segment extends Span {
  hasShares: boolean;
}

/** A usage share in the catalog. */
interface StoredShare {
  component: ComponentEntity;
  owner: ShareOwner;
}

/** Reads any span of whole hours within the one that it was opened for. */
export interface ClusterReader {
  /** Yields the hours that have usage shares apart from those that do not. */
  read(span: Span): AsyncIterable<ClusterUsage>;
  classesIn(span: Span): NodeClass[];
  coverage(span: Span): number;
}

const existsIn = ({ firstSeenAt, goneAt }: ComponentEntity, { start, end }: Span): boolean =>
  firstSeenAt.getTime() < end && (goneAt?.getTime() ?? Infinity) > start;

/**
 * Reads how a cluster's usage divides into shares. It reads only data that is kept after samples expire, so a report
 * does not change as it ages.
 */
@Injectable()
export class ShareReader {
  constructor(
    private readonly catalog: Catalog,
    private readonly calendar: Calendar,
    private readonly usage: UsageReader,
    private readonly legacy: LegacyShareReader,
    private readonly settings: Settings,
  ) {}

  async open(visible: Cluster, during: Span, now: number): Promise<ClusterReader> {
    const clusterId = visible.id;
    // The stored forms are read first, so that every component in their rounds is already in the catalog.
    const storedForms = await this.calendar.storedForms(clusterId, during);
    const wholeCluster = { id: clusterId, visibleNamespaces: null };
    const [[cluster], [marker], components, classes, covered] = await Promise.all([
      this.catalog.locate({ cluster: wholeCluster, level: Level.CLUSTER }),
      this.catalog.locate({ cluster: wholeCluster, level: USAGE_SHARE, name: ShareKind.MARKER }),
      this.catalog.inNameOrder({ cluster: visible, level: USAGE_SHARE, during }, Number.MAX_SAFE_INTEGER),
      findNodeClasses(this.catalog, clusterId, during),
      this.calendar.coveredSeconds(clusterId, during, HOUR_MS),
    ]);
    const stored = withOwners(components, classes);
    const seesNodes = !visible.visibleNamespaces;
    let legacy: ReturnType<LegacyShareReader['open']> | undefined;

    const { newestRound } = storedForms;
    const dueUntil = Math.max(
      floorTo(now, this.settings.intervalMs),
      newestRound?.finished ? endOf(newestRound) : 0,
    );

    const daysIn = (span: Span) =>
      storedForms.days.filter(({ start }) => start < span.end && start + DAY_MS > span.start);

    const classesIn = (span: Span) => classes.filter(({ total }) => existsIn(total, span));

    const readSegment = async (scope: ReadScope, total: ComponentLocation, hasShares: boolean) => {
      const totals = hasShares
        ? classesIn(scope.span).map((nodeClass) => ({ nodeClass, total: nodeClass.total }))
        : [{ nodeClass: null, total }];
      const [shares, nodes] = await Promise.all([
        hasShares
          ? this.readShares(scope, stored)
          : (await (legacy ??= this.legacy.open(visible, during, now)))(scope),
        this.readNodes(scope, seesNodes ? totals : []),
      ]);
      return { shares: shares.filter(({ values }) => isKnown(values)), nodes };
    };
    const segmentsOf = (scope: ReadScope, total: ComponentLocation) => this.segments(scope, total, marker);

    return {
      async *read({ start, end }) {
        const span = { start, end: Math.min(end, settledUntil(storedForms)) };
        // With no data, nothing below would yield to the event loop, and a year of empty days would block it.
        if (!cluster || span.end <= start || daysIn(span).length === 0) return;
        const scope = { clusterId, storedForms, span };
        for (const { hasShares, ...segment } of await segmentsOf(scope, cluster))
          yield await readSegment({ ...scope, span: segment }, cluster, hasShares);
      },
      classesIn,
      coverage(period) {
        let seconds = 0;
        for (const { start } of cluster ? daysIn(period) : []) {
          const end = Math.min(start + DAY_MS, period.end);
          for (let hour = Math.max(start, period.start); hour < end; hour += HOUR_MS)
            seconds += covered.get((hour - during.start) / HOUR_MS) ?? 0;
        }
        const elapsedMs = Math.min(period.end, dueUntil) - period.start;
        return seconds > 0 ? Math.min(1, (1000 * seconds) / Math.max(1, elapsedMs)) : 0;
      },
    };
  }

  private async readShares(scope: ReadScope, stored: readonly StoredShare[]): Promise<Share[]> {
    const present = stored.filter(({ component }) => existsIn(component, scope.span));
    const [pvcs, pods] = partition(present, ({ component }) => component.name === ShareKind.CLAIMS);
    const componentsOf = (some: StoredShare[]) => some.map(({ component }) => component);
    const [ofPods, ofPvcs] = await Promise.all([
      this.usage.ofPods(scope, componentsOf(pods)),
      this.usage.ofPvcs(scope, componentsOf(pvcs)),
    ]);
    const shares: Share[] = [];
    const timeSlice = new TimeSlice();
    await timeSlice.forEach(pods, ({ owner }) => shares.push({ owner, values: ofPods(owner.id) }));
    await timeSlice.forEach(pvcs, ({ owner }) => shares.push({ owner, values: ofPvcs(owner.id) }));
    return shares;
  }

  private async readNodes(
    scope: ReadScope,
    totals: readonly (Pick<NodeUsage, 'nodeClass'> & { total: ComponentLocation })[],
  ): Promise<NodeUsage[]> {
    const valuesOf = await this.usage.ofNodes(
      scope,
      totals.map(({ total }) => total),
    );
    return totals.map(({ nodeClass, total }) => ({ nodeClass, values: valuesOf(total.id) }));
  }

  /**
   * Halves a span until each part has usage shares either throughout or not at all. The hour of an upgrade counts as
   * having none.
   */
  private async segments(
    scope: ReadScope,
    cluster: ComponentLocation,
    marker: ComponentLocation | undefined,
  ): Promise<Segment[]> {
    const { start, end } = scope.span;
    if (!marker) return [{ start, end, hasShares: false }];
    const [collected = 0, marked = 0] = await this.usage.secondsMeasured(scope, [cluster, marker]);
    const hasShares = marked >= collected;
    if (hasShares || marked === 0 || end - start <= HOUR_MS) return [{ start, end, hasShares }];
    const middle = Math.max(
      start + HOUR_MS,
      floorTo((start + end) / 2, end - start > 2 * DAY_MS ? DAY_MS : HOUR_MS),
    );
    return [
      ...(await this.segments({ ...scope, span: { start, end: middle } }, cluster, marker)),
      ...(await this.segments({ ...scope, span: { start: middle, end } }, cluster, marker)),
    ];
  }
}

const OWNED_KINDS = new Set([ShareKind.PODS, ShareKind.VIRTUAL_PODS, ShareKind.CLAIMS]);

function withOwners(
  components: readonly ComponentEntity[],
  classes: readonly StoredNodeClass[],
): StoredShare[] {
  const byId = new Map<string | null, StoredNodeClass>(classes.map((nodeClass) => [nodeClass.id, nodeClass]));
  return components
    .filter(({ name }) => OWNED_KINDS.has(name))
    .map((component) => {
      const { id, name, namespace, workloadKind, workload, labels } = component;
      const nodeClass = byId.get(nodeClassIdOf(component)) ?? null;
      const virtual = name === ShareKind.VIRTUAL_PODS;
      // A share's labels already include those that it inherits.
      const owner = { id, namespace, workloadKind, workload, labels: { own: labels }, nodeClass, virtual };
      return { component, owner };
    });
}

/**
 * Returns the time at which reads must stop, so that a round that finishes during the report is in all of them or in
 * none.
 */
function settledUntil({ newestRound, hoursWithFrames }: StoredForms): number {
  if (!newestRound || hoursWithFrames.every(({ sealed }) => sealed)) return Infinity;
  return newestRound.finished ? endOf(newestRound) : newestRound.start;
}
