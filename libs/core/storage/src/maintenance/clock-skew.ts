import { Injectable } from '@nestjs/common';
import { median } from 'es-toolkit';
import { DataSource } from 'typeorm';
import { cpu, valueAt } from '#core/processing';
import { Scanner } from '../reading/scanner.js';
import { Calendar } from '../rounds/calendar.js';
import { endOf, type Slot } from '../rounds/slot.js';
import { COLUMN } from '../samples/samples.js';

/** Compares the server's clock with those of a cluster's kubelets, as they were in a stored round. */
@Injectable()
export class ClockSkew {
  constructor(
    private readonly dataSource: DataSource,
    private readonly calendar: Calendar,
    private readonly scanner: Scanner,
  ) {}

  /** Returns how far the server was ahead of the median node, in ms. It is NaN if no stored reading has a time. */
  async inRound(clusterId: number, slot: Slot): Promise<number> {
    const span = { start: slot.start, end: endOf(slot) };
    const nodes = await this.dataSource.query<{ shard: number }[]>(
      `SELECT DISTINCT shard FROM component WHERE cluster_id = $1 AND level = 'NODE' AND shard > 0
         AND first_seen_at <= $2 AND (gone_at IS NULL OR gone_at > $2)`,
      [clusterId, new Date(slot.start)],
    );
    const skews: number[] = [];
    await this.scanner.samples(
      { clusterId, resource: cpu, storedForms: await this.calendar.storedForms(clusterId, span) },
      { span, shards: nodes.map(({ shard }) => shard), columns: [COLUMN.time], onDamaged: () => undefined },
      (samples, round, end) => {
        if (round === end) return;
        const timesOf = samples.cells(COLUMN.time);
        const times = samples.components.map((_, series) => valueAt(timesOf(series), round));
        const skew = (samples.rounds[round]?.collectedAt ?? NaN) - median(times.filter(Number.isFinite));
        if (!Number.isNaN(skew)) skews.push(skew);
      },
    );
    return median(skews);
  }
}
