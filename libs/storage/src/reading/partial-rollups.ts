import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { SeriesField } from '#processing';
import { openParts, type JoinedParts } from '../codec/parts.js';
import { Pace } from '../pace.js';
import { Rollup, RollupBuilder } from '../samples/rollup.js';
import { PARTIAL_MS } from './read-plan.js';
import { Scanner, type Source } from './scanner.js';

/** An hour of one field takes about 10 MB for 150,000 pods. */
const MAX_BYTES = 64 * 2 ** 20;
/** Past rounds change only if the clock is set back and fills a gap; that shows after this long at most. */
const KEEP_MS = 900_000;

/**
 * Rollups of ten minutes of digests, made when first asked for and kept in memory. Ranking the last hour then reads
 * only the few rounds at its two ends.
 */
@Injectable()
export class PartialRollups {
  private readonly cache = new LRUCache<string, JoinedParts>({
    maxSize: MAX_BYTES,
    sizeCalculation: ({ data }) => data.length + 500,
    ttl: KEEP_MS,
    ttlAutopurge: true,
  });

  constructor(private readonly scanner: Scanner) {}

  /** No round may still be to come, or to finish, in the ten minutes from `start`. */
  async visit(
    source: Source,
    field: SeriesField,
    shards: readonly number[],
    start: number,
    visit: (rollup: Rollup) => void,
  ): Promise<void> {
    const { clusterId, resource } = source;
    const pace = new Pace();
    for (const shard of shards) {
      const key = `${clusterId} ${resource.name} ${field.id} ${shard} ${start}`;
      let parts = this.cache.get(key);
      if (!parts) {
        const builder = new RollupBuilder(resource, [field]);
        const piece = { form: 'digests', start, end: start + PARTIAL_MS } as const;
        await this.scanner.piece(source, piece, { shards: [shard], columns: [] }, (digest) =>
          builder.addSamples(digest),
        );
        this.cache.set(key, (parts = builder.pack()));
      }
      visit(new Rollup(start, openParts(parts)));
      if (pace.isDue()) await pace.giveWay();
    }
  }
}
