import { Injectable } from '@nestjs/common';
import { partition } from 'es-toolkit';
import { DataSource } from 'typeorm';
import { status, valueAt, WHOLE, type SeriesField } from '#core/processing';
import type { Slot, Span } from '../rounds/slot.js';
import { COLUMN, fieldCells, sourceColumns } from '../samples/samples.js';
import { UNSCHEDULED_SHARD, type ComponentLocation } from '../shards.js';
import { ShardSet } from './piece-reader.js';
import { Scanner, type ResourceHistory, type SamplesVisitor } from './scanner.js';

export interface SampleScan {
  span: Span;
  components: readonly ComponentLocation[];
  fields: readonly SeriesField[];
  signal?: AbortSignal;
}

/** Reads history sample by sample, for questions that statistics cannot answer. */
@Injectable()
export class SampleReader {
  constructor(
    private readonly scanner: Scanner,
    private readonly dataSource: DataSource,
  ) {}

  /**
   * Visits each component's samples, oldest first. The values are in the order and units of `fields`, and NaN means
   * unknown. The array is reused by the next visit.
   */
  async forEachSample(
    source: ResourceHistory,
    { span, components, fields, signal }: SampleScan,
    visit: (id: number, slot: Slot, values: readonly number[]) => void,
  ): Promise<void> {
    const ids = new Set(components.map(({ id }) => id));
    const shards = new ShardSet(components).of(source.resource).own;
    const scan = {
      span,
      columns: [COLUMN.flags, ...sourceColumns(source.resource, fields)],
      isDone: () => signal?.aborted ?? false,
    };
    const values = fields.map(() => NaN);
    const visitSamples: SamplesVisitor = (samples, from, to) => {
      const readers = fields.map((field) => fieldCells(source.resource, field, samples));
      const flagCells = samples.cells(COLUMN.flags);
      const { components } = samples;
      for (let series = 0; series < components.length; series++) {
        const id = valueAt(components, series);
        if (!ids.has(id) || samples.device(series) !== WHOLE) continue;
        const flags = flagCells(series);
        const columns = readers.map((cells) => cells(series));
        for (let round = from; round < to; round++) {
          if (Number.isNaN(valueAt(flags, round))) continue;
          fields.forEach(
            ({ scale = 1 }, index) => (values[index] = valueAt(columns[index] ?? [], round) / scale),
          );
          visit(id, samples.rounds[round] as Slot, values);
        }
      }
    };
    // The rounds before a pod was scheduled are its oldest.
    for (const some of partition(shards, (shard) => shard === UNSCHEDULED_SHARD))
      if (some.length > 0) await this.scanner.samples(source, { ...scan, shards: some }, visitSamples);
    signal?.throwIfAborted();
  }

  /**
   * Returns, by component id, every time at which the component disappeared, oldest first. For any resource but status,
   * becoming idle counts too.
   */
  async deletionTimes(
    { clusterId, resource }: ResourceHistory,
    ids: readonly number[],
  ): Promise<Map<number, number[]>> {
    const [absent, end] =
      resource === status ? ['NOT idle', 'gone_at'] : ['true', 'coalesce(idle_since, gone_at)'];
    const rows = await this.dataSource.query<{ id: number; times: Date[] }[]>(
      `SELECT id, array_agg(time ORDER BY time) AS times FROM (
         SELECT component_id AS id, starts_at AS time FROM component_absence
         WHERE cluster_id = $1 AND component_id = ANY($2) AND ${absent}
         UNION ALL
         SELECT id, ${end} FROM component WHERE cluster_id = $1 AND id = ANY($2) AND ${end} > 'epoch'
       ) AS departure GROUP BY id`,
      [clusterId, ids],
    );
    return new Map(rows.map(({ id, times }) => [id, times.map((time) => time.getTime())]));
  }
}
