import { Injectable } from '@nestjs/common';
import { uniq } from 'es-toolkit';
import type { SeriesField } from '#core/processing';
import { withMemory } from '#platform/common';
import type { Span } from '../rounds/slot.js';
import type { Statistic } from '../samples/statistics.js';
import type { ComponentLocation } from '../shards.js';
import { IdIndex } from './id-index.js';
import { PieceReader, ShardSet } from './piece-reader.js';
import { planRead } from './read-plan.js';
import type { ResourceHistory } from './scanner.js';
import { StatisticsByComponent, STATISTICS_BYTES, visitorOfAll } from './statistics-by-component.js';

/** One result for each field. */
type Totals = Pick<StatisticsByComponent, 'of'>[];

/** Reads statistics for many components in one scan, from the coarsest stored forms that provide them. */
@Injectable()
export class TotalReader {
  constructor(private readonly pieces: PieceReader) {}

  /** Reads the same statistic of each field. See `readEach`. */
  read(
    source: ResourceHistory,
    span: Span,
    components: readonly ComponentLocation[],
    fields: readonly SeriesField[],
    statistic: Statistic,
    areAll = false,
  ): Promise<Totals> {
    return this.readEach(
      source,
      span,
      components,
      fields.map((field) => ({ field, statistic })),
      areAll,
    );
  }

  /**
   * Every field must have rollups for these components. `areAll` says that the cluster has few others of their level, so
   * that digests are cheaper to read however few nodes it has.
   */
  async readEach(
    source: ResourceHistory,
    span: Span,
    components: readonly ComponentLocation[],
    wanted: readonly { field: SeriesField; statistic: Statistic }[],
    areAll = false,
  ): Promise<Totals> {
    const index = new IdIndex(components);
    const shards = new ShardSet(components);
    const byField = wanted.map(
      ({ field, statistic }) => new StatisticsByComponent(index, source.resource, field, statistic),
    );
    const fields = uniq(wanted.map(({ field }) => field));
    const plan = planRead(source.storedForms, span, {
      hours: true,
      days: true,
      digests: areAll || shards.prefersDigests,
    });
    await withMemory(components.length * wanted.length * STATISTICS_BYTES, () =>
      this.pieces.read(source, plan, shards, fields, visitorOfAll(index, byField)),
    );
    return byField;
  }
}
