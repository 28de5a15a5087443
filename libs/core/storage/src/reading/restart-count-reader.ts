import { Injectable } from '@nestjs/common';
import { Level, status, storedValue, type StoredRestartCounts } from '#core/processing';
import { Catalog } from '../catalog/catalog.js';
import { UNSCHEDULED_SHARD } from '../shards.js';
import { RoundReader } from './round-reader.js';

const RESTART_COUNT = status.storedField('restartCount');
const LEVELS = [Level.POD, Level.CONTAINER];

/** Reads the restart counts that the next round is compared with. */
@Injectable()
export class RestartCountReader {
  constructor(
    private readonly catalog: Catalog,
    private readonly rounds: RoundReader,
  ) {}

  /** Returns null if no round had status, or if the last that did has expired. */
  async last(clusterId: number): Promise<StoredRestartCounts | null> {
    const slot = (await this.catalog.lastSlots(clusterId, [UNSCHEDULED_SHARD])).get(UNSCHEDULED_SHARD);
    const round = slot && (await this.rounds.at(clusterId, new Date(slot.start)));
    if (!round?.finishedAt) return null;
    const counts = new Map<string, number>();
    for (const shard of await this.rounds.shardsSince(clusterId, round.slot, LEVELS)) {
      const [rows = []] = await this.rounds.rows(clusterId, status, [shard], [round.slot.getTime()]);
      const known = rows.filter(({ values }) => storedValue(values, RESTART_COUNT) >= 0);
      if (known.length === 0) continue;
      const byId = new Map(known.map(({ id, values }) => [id, storedValue(values, RESTART_COUNT)]));
      for (const { id, key } of await this.rounds.names(clusterId, [...byId.keys()], LEVELS))
        counts.set(key, byId.get(id) ?? 0);
    }
    return { collectedAt: round.finishedAt.getTime(), counts };
  }
}
