import { partition, uniq } from 'es-toolkit';
import {
  componentKeys,
  Level,
  podKey,
  uidInPodKey,
  USAGE_SHARE,
  type SampledComponent,
} from '#core/processing';
import { TimeSlice } from '#platform/common';
import { endOf, type Slot } from '../rounds/slot.js';
import { holdsUsageShares, totalsShard, UNSCHEDULED_SHARD } from '../shards.js';
import type { CatalogChanges, ComponentUpsert, LastSeen, RecordedComponent } from './catalog-changes.js';
import type { Catalog } from './catalog.js';
import { isCurrent, type LiveEntry } from './live-entry.js';
import { NodeShards } from './node-shards.js';

/** A compromise: a query for one total decodes few others, and one for all workloads fetches few rows. */
const TOTALS_PER_SHARD = 256;
/** Usage shares have few columns, and a report reads all of them. */
const SHARES_PER_SHARD = 1024;

/** Reading all of a cluster's rows takes about 2 ms at 5,000 components, so smaller clusters need no statistics. */
const nextAnalysisAt = (components: number): number => Math.max(5000, 4 * components);

/**
 * An in-memory copy of one cluster's existing components, so that a round without changes writes nothing to the
 * catalog. It is updated before the transaction commits, so it must be reloaded if the transaction fails.
 */
export class LiveComponents {
  /** Indexed by node name, then by component key. Totals, PVCs and unscheduled pods are under null. */
  private readonly byNode = new Map<string | null, Map<string, LiveEntry>>();
  private analyzeAtSize: number;

  private constructor(
    /** The slot of each shard's newest frames. */
    readonly lastSlots: Map<number, Slot>,
    private readonly nodeShards: NodeShards,
    /** The components that were loaded, and those that have been inserted since. */
    private size: number,
  ) {
    this.analyzeAtSize = nextAnalysisAt(size);
  }

  static async load(catalog: Catalog, clusterId: number): Promise<LiveComponents> {
    const stored = await catalog.liveComponents(clusterId);
    const shards = uniq([UNSCHEDULED_SHARD, ...stored.map(({ shard }) => shard)]);
    const lastSlots = await catalog.lastSlots(clusterId, shards);
    const live = new LiveComponents(
      lastSlots,
      new NodeShards(await catalog.nodeShards(clusterId)),
      stored.length,
    );
    for (const row of stored) {
      const { clusterId, id, shard, firstSeenAt, lastSeenAt, goneAt, idleSince, status, ...component } = row;
      const entry = live.add(component, row, idleSince !== null);
      if (lastSeenAt && !entry.idle)
        entry.stalledAt = { start: lastSeenAt.getTime(), seconds: lastSlots.get(shard)?.seconds ?? 0 };
    }
    return live;
  }

  /** Yields the entries of one node at a time. */
  *entriesByNode(): Generator<Iterable<LiveEntry>> {
    for (const members of this.byNode.values()) yield members.values();
  }

  /** Leaves out the idle components. */
  componentsById(): Map<number, SampledComponent> {
    const components = new Map<number, SampledComponent>();
    for (const entries of this.entriesByNode())
      for (const { id, component, idle } of entries) if (!idle) components.set(id, component);
    return components;
  }

  nodes(): string[] {
    return [...this.byNode.keys()].filter((node) => node !== null);
  }

  find({ node, key }: Pick<SampledComponent, 'key' | 'node'>): LiveEntry | undefined {
    return this.byNode.get(node)?.get(key);
  }

  locate(component: Pick<SampledComponent, 'key' | 'node'>): LiveEntry {
    const entry = this.find(component);
    if (!entry) throw new Error(`${component.key} is not in the catalog`);
    return entry;
  }

  /** Whether exactly these components of their node are measured, and unchanged. They must all be on one node. */
  isUpToDate(components: readonly SampledComponent[]): boolean {
    const members = this.byNode.get(components[0]?.node ?? null);
    if (!members || !components.every((component) => isCurrent(members.get(component.key), component)))
      return false;
    const others = members.size - components.length;
    return others === 0 || others === [...members.values()].filter(({ idle }) => idle).length;
  }

  /** Records the components that are new, have changed or have come back. */
  async recordMeasured(changes: CatalogChanges, components: readonly SampledComponent[]): Promise<void> {
    const changed: SampledComponent[] = [];
    await new TimeSlice().forEach(components, (component) => {
      if (!isCurrent(this.find(component), component)) changed.push(component);
    });
    await this.record(changes, changed, { idle: false });
  }

  /** Writes components to the catalog. The node of each must be among them, or be there already. */
  async record(
    changes: CatalogChanges,
    components: readonly SampledComponent[],
    state: { idle: boolean },
  ): Promise<void> {
    // Nodes are recorded first, because a node that comes back keeps its old shard, and its pods must use that.
    const [nodes, others] = partition(components, ({ level }) => level === Level.NODE);
    if (nodes.length > 0)
      await this.upsert(changes, nodes, state, this.nodeShards.allocator(this.occupiedNodeShards()));
    const nextTotalsShard = this.totalsShardAllocator();
    await this.upsert(changes, others, state, (component) => {
      const { node, level } = component;
      if (node !== null) return this.locate({ node, key: componentKeys.node(node) }).shard;
      return level === Level.POD ? UNSCHEDULED_SHARD : nextTotalsShard(component);
    });
  }

  /**
   * Records the components of these nodes (null for totals and PVCs) that the round did not measure. Each is marked as
   * gone, unless it is idle or `stillExists` is true for it. Returns those that it marked. Call this before the shards'
   * last slots are advanced.
   */
  async recordMissing(
    changes: CatalogChanges,
    nodes: Iterable<string | null>,
    measured: readonly SampledComponent[],
    stillExists: (component: SampledComponent) => boolean = () => false,
  ): Promise<SampledComponent[]> {
    const timeSlice = new TimeSlice();
    const keys = new Set<string>();
    await timeSlice.forEach(measured, ({ key }) => keys.add(key));
    const [gone, stalled]: [LiveEntry[], LastSeen[]] = [[], []];
    for (const node of nodes) {
      await timeSlice.forEach(this.byNode.get(node)?.values() ?? [], (entry) => {
        if (entry.idle || keys.has(entry.component.key)) return;
        if (!stillExists(entry.component)) {
          gone.push(entry);
        } else if (!entry.stalledAt) {
          entry.stalledAt = this.lastSlots.get(entry.shard) ?? changes.slot;
          stalled.push({ id: entry.id, slot: entry.stalledAt, goneAt: null });
        }
      });
    }
    await this.recordGone(changes, gone);
    await changes.setLastSeen(stalled);
    return gone.map(({ component }) => component);
  }

  /** Call this before the shards' last slots are advanced. */
  async recordGone(changes: CatalogChanges, entries: readonly LiveEntry[]): Promise<void> {
    const lastWithStatus = this.lastSlots.get(UNSCHEDULED_SHARD);
    const gone = entries.map(({ id, level, shard, stalledAt, idle }): LastSeen => {
      const slot = (idle ? lastWithStatus : stalledAt) ?? this.lastSlots.get(shard) ?? changes.slot;
      // A component's status goes on while its node is not read.
      const hadStatus = lastWithStatus && level !== Level.CLAIM && level !== USAGE_SHARE;
      return { id, slot, goneAt: Math.max(endOf(slot), hadStatus ? endOf(lastWithStatus) : 0) };
    });
    for (const entry of entries) this.remove(entry);
    await changes.setLastSeen(gone);
  }

  private async upsert(
    changes: CatalogChanges,
    components: readonly SampledComponent[],
    { idle }: { idle: boolean },
    allocate: (component: SampledComponent) => number,
  ): Promise<void> {
    const upserts = components.map((component) => ({
      component,
      shard: this.find(component)?.shard ?? allocate(component),
    }));
    await this.moveScheduledPods(changes, upserts);
    const unknown = upserts.filter(({ component }) => !this.find(component));
    const inserted = await changes.insertNew(unknown, { idle });
    const stored = upserts.filter(({ component }) => !inserted.has(component.key));
    const updated = await changes.upsert(stored, { idle });
    for (const component of components) {
      const recorded = inserted.get(component.key) ?? updated.get(component.key);
      this.add(component, recorded as RecordedComponent, idle);
    }
    await this.analyzeIfGrown(changes, inserted.size);
  }

  /** Autovacuum would do this up to a minute later, which is too late for a large cluster's first round. */
  private async analyzeIfGrown(changes: CatalogChanges, inserted: number): Promise<void> {
    this.size += inserted;
    if (this.size < this.analyzeAtSize) return;
    this.analyzeAtSize = nextAnalysisAt(this.size);
    await changes.analyze();
  }

  /** A pod's key includes its node, so a pod that was recorded without one would otherwise appear twice. */
  private async moveScheduledPods(
    changes: CatalogChanges,
    upserts: readonly ComponentUpsert[],
  ): Promise<void> {
    const scheduled = upserts.flatMap((upsert) => {
      const { level, node, key } = upsert.component;
      if (level !== Level.POD || node === null) return [];
      const entry = this.find({ node: null, key: podKey('', uidInPodKey(key)) });
      return entry ? { ...upsert, id: entry.id, entry } : [];
    });
    const moved = new Set(await changes.moveToNodes(scheduled));
    for (const { id, entry } of scheduled) if (moved.has(id)) this.remove(entry);
  }

  private add(component: SampledComponent, recorded: RecordedComponent, idle: boolean): LiveEntry {
    const { id, level, shard, status } = recorded;
    const entry = { id, level, shard, status, component, stalledAt: null, idle, listedIn: null };
    this.membersOf(component.node).set(component.key, entry);
    return entry;
  }

  private remove({ component: { node, key }, shard }: LiveEntry): void {
    const members = this.membersOf(node);
    members.delete(key);
    if (node === null || members.size > 0) return;
    this.byNode.delete(node);
    this.lastSlots.delete(shard);
  }

  private occupiedNodeShards(): number[] {
    return [...this.lastSlots.keys()].filter((shard) => shard > 0);
  }

  /** Returns a function that assigns a total or PVC to the first shard of its kind that has room. */
  private totalsShardAllocator(): (component: SampledComponent) => number {
    let sizes: Map<number, number> | undefined;
    return (component) => {
      if (!sizes) {
        sizes = new Map();
        for (const { shard } of this.membersOf(null).values()) sizes.set(shard, (sizes.get(shard) ?? 0) + 1);
      }
      for (let index = 0; ; index++) {
        const shard = totalsShard(component, index);
        const size = sizes.get(shard) ?? 0;
        if (size >= (holdsUsageShares(shard) ? SHARES_PER_SHARD : TOTALS_PER_SHARD)) continue;
        sizes.set(shard, size + 1);
        return shard;
      }
    };
  }

  private membersOf(node: string | null): Map<string, LiveEntry> {
    let members = this.byNode.get(node);
    if (!members) this.byNode.set(node, (members = new Map<string, LiveEntry>()));
    return members;
  }
}
