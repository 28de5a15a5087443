import { chunk } from 'es-toolkit';
import { Level, status, type StatusRow } from '#core/processing';
import { TimeSlice } from '#platform/common';
import type { CatalogChanges } from '../catalog/catalog-changes.js';
import type { LiveComponents } from '../catalog/live-components.js';
import { isUnchanged, type LiveEntry } from '../catalog/live-entry.js';
import { UNSCHEDULED_SHARD } from '../shards.js';
import type { Digests } from './digests.js';

/** Recording this many delays no query. */
const COMPONENTS_PER_STATEMENT = 1000;

/**
 * Adds one round's status to its digests, and updates the catalog to match. A component that has status exists, so one
 * that the round did not measure is recorded as idle. Use it after everything that was measured has been recorded.
 */
export class StatusWriter {
  private readonly withNewStatus: LiveEntry[] = [];

  constructor(
    private readonly live: LiveComponents,
    private readonly changes: CatalogChanges,
    private readonly digests: Digests,
  ) {}

  /** `batches` is null if the status is unknown. A node's row must come before those of its pods. */
  async write(batches: AsyncIterable<StatusRow[]> | null): Promise<void> {
    if (batches) await this.addAll(batches);
    const gone: LiveEntry[] = [];
    await new TimeSlice().forEach(this.live.entriesByNode(), (entries) => {
      for (const entry of entries) {
        if (entry.listedIn === this.changes.slot) continue;
        if (batches && this.existsOnlyByStatus(entry)) gone.push(entry);
        else this.setStatus(entry, null);
      }
    });
    await this.live.recordGone(this.changes, gone);
    await this.changes.setStatuses(this.withNewStatus);
  }

  private async addAll(batches: AsyncIterable<StatusRow[]>): Promise<void> {
    this.digests.open(status, UNSCHEDULED_SHARD);
    const unrecorded: StatusRow[] = [];
    for await (const rows of batches) {
      for (const row of rows) {
        const entry = this.live.find(row.component);
        if (entry && (!entry.idle || isUnchanged(entry, row.component))) this.add(entry, row);
        else unrecorded.push(row);
      }
    }
    for (const rows of chunk(unrecorded, COMPONENTS_PER_STATEMENT)) {
      const components = rows.map(({ component }) => component);
      await this.live.record(this.changes, components, { idle: true });
      for (const row of rows) this.add(this.live.locate(row.component), row);
    }
  }

  private add(entry: LiveEntry, row: StatusRow): void {
    entry.listedIn = this.changes.slot;
    this.setStatus(entry, row.status);
    this.digests.addValues(status, entry, row.values);
  }

  private setStatus(entry: LiveEntry, text: string | null): void {
    if (entry.status === text) return;
    entry.status = text;
    this.withNewStatus.push(entry);
  }

  /**
   * This includes the pods of an unread node, unless the API server never had them. Their containers stay as long as
   * they do, since the node may have failed before it reported their status.
   */
  private existsOnlyByStatus({ idle, shard, component }: LiveEntry): boolean {
    const isOnUnreadNode = shard > 0 && this.live.lastSlots.get(shard)?.start !== this.changes.slot.start;
    if (idle || !isOnUnreadNode || component.workload === null) return idle;
    if (component.level !== Level.CONTAINER) return true;
    const { node, key, name } = component;
    return this.live.find({ node, key: key.slice(0, -name.length - 1) })?.listedIn !== this.changes.slot;
  }
}
