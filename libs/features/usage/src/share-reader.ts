import { Injectable } from '@nestjs/common';
import { chunk, once, partition, sortBy } from 'es-toolkit';
import type { Cluster } from '#core/clusters';
import { Level, nodeClassIdOf, ShareKind, USAGE_SHARE, type NodeClass } from '#core/processing';
import {
  Calendar,
  Catalog,
  endOf,
  findNodeClasses,
  LabelHistory,
  type LabelledComponent,
  floorTo,
  type ComponentLocation,
  type Span,
  type ComponentEntity,
  type StoredForms,
  type StoredNodeClass,
} from '#core/storage';
import { TimeSlice } from '#platform/common';
import { DAY_MS, HOUR_MS, Settings } from '#platform/config';
import { CLUSTERS_PER_STATEMENT } from '#platform/database';
import { LegacyShareReader } from './legacy-share-reader.js';
import { UsageReader, type ClusterHistory } from './usage-reader.js';
import { isKnown } from './usage-metrics.js';
import type { ClusterUsage, NodeUsage, Share, ShareOwner, ShareSource } from './share.js';

/** Part of a period, and whether all of its rounds stored usage shares. */
interface Segment extends Span {
  hasShares: boolean;
}

/** A usage share in the catalog. */
interface StoredShare {
  component: LabelledComponent;
  owner: ShareOwner;
}

/** Reads any span of whole hours within the one that it was opened for. */
export interface ClusterReader {
  /** Yields each of a span's consecutive parts. Hours that have usage shares come apart from those that do not. */
  read(parts: readonly Span[]): AsyncIterable<ClusterUsage>;
  classesIn(span: Span): NodeClass[];
  coverage(span: Span): number;
}

/** Parts are read together until they have this many sums of a series, which is about what one statement fetches. */
const SUMS_PER_READ = 65_536;

/** A share takes about a kilobyte while its cluster is read. */
const SHARES_PER_BATCH = 32_768;

const within = (span: Span, parts: readonly Span[]): Span[] =>
  parts
    .map(({ start, end }) => ({ start: Math.max(start, span.start), end: Math.min(end, span.end) }))
    .filter(({ start, end }) => start < end);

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
    private readonly labels: LabelHistory,
    private readonly calendar: Calendar,
    private readonly usage: UsageReader,
    private readonly legacy: LegacyShareReader,
    private readonly settings: Settings,
  ) {}

  /** Divides clusters, in order, into batches whose readers share statements and fit in memory together. */
  async inBatches(clusters: readonly Cluster[], during: Span): Promise<Cluster[][]> {
    if (clusters.length === 1) return [[...clusters]];
    const counts = await Promise.all(
      clusters.map((cluster) => this.catalog.count({ cluster, level: USAGE_SHARE, during })),
    );
    const batches: Cluster[][] = [];
    let shares = 0;
    for (const [index, cluster] of clusters.entries()) {
      const count = Math.max(counts[index] ?? 0, SHARES_PER_BATCH / CLUSTERS_PER_STATEMENT);
      shares += count;
      const last = batches.at(-1);
      if (last && shares <= SHARES_PER_BATCH) last.push(cluster);
      else {
        batches.push([cluster]);
        shares = count;
      }
    }
    return batches;
  }

  /** Of the shares' labels, only those in `labelKeys` are read. */
  async open(
    visible: Cluster,
    during: Span,
    labelKeys: readonly string[],
    now: number,
  ): Promise<ClusterReader> {
    const clusterId = visible.id;
    // The stored forms are read first, so that every component in their rounds is already in the catalog.
    const storedForms = await this.calendar.storedForms(clusterId, during);
    const wholeCluster = { id: clusterId, visibleNamespaces: null };
    const [[cluster], [marker], components, classes, covered] = await Promise.all([
      this.catalog.locate({ cluster: wholeCluster, level: Level.CLUSTER }),
      this.catalog.locate({ cluster: wholeCluster, level: USAGE_SHARE, name: ShareKind.MARKER }),
      this.labels.find({ cluster: visible, level: USAGE_SHARE, during }, labelKeys),
      findNodeClasses(this.catalog, clusterId, during),
      this.calendar.coveredSeconds(clusterId, during, HOUR_MS),
    ]);
    const stored = withOwners(components, classes);
    const seesNodes = !visible.visibleNamespaces;
    const history = { clusterId, storedForms };
    const legacy = once(() => this.legacy.open(visible, during, now));

    const { newestRound } = storedForms;
    const dueUntil = Math.max(
      floorTo(now, this.settings.intervalMs),
      newestRound?.finished ? endOf(newestRound) : 0,
    );

    const daysIn = (span: Span) =>
      storedForms.days.filter(({ start }) => start < span.end && start + DAY_MS > span.start);

    const classesIn = (span: Span) => classes.filter(({ total }) => existsIn(total, span));

    const { usage } = this;
    const storedIn = (span: Span) =>
      this.sourceOf(
        stored.filter(({ component }) => component.start < span.end && component.end > span.start),
      );
    const segmentsOf = (span: Span, total: ComponentLocation) => this.segments(history, span, total, marker);

    async function* readSegment(segment: Segment, allParts: readonly Span[], total: ComponentLocation) {
      const source = segment.hasShares ? storedIn(segment) : await legacy();
      const ofNodes: (Pick<NodeUsage, 'nodeClass'> & { total: ComponentLocation })[] = segment.hasShares
        ? classesIn(segment).map((nodeClass) => ({ nodeClass, total: nodeClass.total }))
        : [{ nodeClass: null, total }];
      const totals = seesNodes ? ofNodes : [];
      const partsPerRead = Math.ceil(SUMS_PER_READ / (1 + source.size + totals.length));
      for (const parts of chunk(within(segment, allParts), partsPerRead)) {
        const scope = { ...history, parts };
        const [sharesIn, nodesIn] = await Promise.all([
          source.read(scope),
          usage.ofNodes(
            scope,
            totals.map(({ total }) => total),
          ),
        ]);
        for (const [part, span] of parts.entries()) {
          const shares = (await sharesIn(part)).filter(({ values }) => isKnown(values));
          const nodes = totals.map(({ nodeClass, total }) => ({
            nodeClass,
            values: nodesIn(part, total.id),
          }));
          yield { span, shares, nodes };
        }
      }
    }

    return {
      async *read(parts) {
        const span = {
          start: parts[0]?.start ?? 0,
          end: Math.min(parts.at(-1)?.end ?? 0, settledUntil(storedForms)),
        };
        // With no data, nothing below would yield to the event loop, and a year of empty days would block it.
        if (!cluster || span.end <= span.start || daysIn(span).length === 0) return;
        for (const segment of await segmentsOf(span, cluster)) yield* readSegment(segment, parts, cluster);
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

  private sourceOf(stored: readonly StoredShare[]): ShareSource {
    const [pvcs, pods] = partition(stored, ({ component }) => component.name === ShareKind.CLAIMS);
    const componentsOf = (some: StoredShare[]) => some.map(({ component }) => component);
    return {
      size: stored.length,
      read: async (scope) => {
        const [ofPods, ofPvcs] = await Promise.all([
          this.usage.ofPods(scope, componentsOf(pods)),
          this.usage.ofPvcs(scope, componentsOf(pvcs)),
        ]);
        return async (part) => {
          const shares: Share[] = [];
          const timeSlice = new TimeSlice();
          await timeSlice.forEach(pods, ({ owner }) =>
            shares.push({ owner, values: ofPods(part, owner.id) }),
          );
          await timeSlice.forEach(pvcs, ({ owner }) =>
            shares.push({ owner, values: ofPvcs(part, owner.id) }),
          );
          return shares;
        };
      },
    };
  }

  /**
   * Halves a span until each part has usage shares either throughout or not at all. The hour of an upgrade counts as
   * having none.
   */
  private async segments(
    history: ClusterHistory,
    span: Span,
    cluster: ComponentLocation,
    marker: ComponentLocation | undefined,
  ): Promise<Segment[]> {
    const { start, end } = span;
    if (!marker) return [{ start, end, hasShares: false }];
    const [collected = 0, marked = 0] = await this.usage.secondsMeasured(history, span, [cluster, marker]);
    const hasShares = marked >= collected;
    if (hasShares || marked === 0 || end - start <= HOUR_MS) return [{ start, end, hasShares }];
    const middle = Math.max(
      start + HOUR_MS,
      floorTo((start + end) / 2, end - start > 2 * DAY_MS ? DAY_MS : HOUR_MS),
    );
    return [
      ...(await this.segments(history, { start, end: middle }, cluster, marker)),
      ...(await this.segments(history, { start: middle, end }, cluster, marker)),
    ];
  }
}

const OWNED_KINDS = new Set([ShareKind.PODS, ShareKind.VIRTUAL_PODS, ShareKind.CLAIMS]);

function withOwners(
  components: readonly LabelledComponent[],
  classes: readonly StoredNodeClass[],
): StoredShare[] {
  const byId = new Map<string | null, StoredNodeClass>(classes.map((nodeClass) => [nodeClass.id, nodeClass]));
  const owned = components.filter(({ name }) => OWNED_KINDS.has(name));
  // Rows of equal size keep this order in a report.
  return sortBy(owned, ['name', 'namespace']).map((component) => {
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
