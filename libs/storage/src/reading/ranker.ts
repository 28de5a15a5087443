import { Injectable } from '@nestjs/common';
import { HOUR_MS } from '#config';
import { WHOLE, type SeriesField } from '#processing';
import { ceilTo, floorTo } from '../rounds/slot.js';
import { fieldCells } from '../samples/samples.js';
import type { Statistic } from '../samples/statistics.js';
import { summarises, type Location } from '../shards.js';
import { contention, prospectOf, type Cut, type Prospect } from './contenders.js';
import { PieceReader, Whereabouts } from './piece-reader.js';
import { planRead, type Piece } from './read-plan.js';
import type { Source } from './scanner.js';
import { Tallies } from './tallies.js';
import { visibleSpan, type Window } from './window.js';

export interface Rank {
  id: number;
  value: number | null;
}

export interface Contest {
  source: Source;
  window: Window;
  /** All of one level. */
  components: readonly Location[];
  field: SeriesField;
  statistic: Statistic;
}

/**
 * Finds the leaders among many components. The part of a sealed hour at a window's end lies in every node's block, so
 * it is read only for those that the hour's least and greatest values leave in contention.
 */
@Injectable()
export class Ranker {
  constructor(private readonly pieces: PieceReader) {}

  /** All that are in the cut, and perhaps others, in no order. */
  async contenders(contest: Contest, cut: Cut): Promise<Rank[]> {
    const { source, window, components, field, statistic } = contest;
    const where = new Whereabouts(components);
    const summarised = where.summary.every((shard) => summarises(shard, field));
    const latitude = summarised
      ? { hours: true, days: true, partials: true, digests: where.digestsServe }
      : {};
    const plan = planRead(source.survey, visibleSpan(window), latitude);
    const ends =
      summarised && components.length > cut.count ? plan.filter(({ form }) => form === 'blocks') : [];
    const rest = plan.filter((piece) => !ends.includes(piece));

    const ids = new Float64Array(components.map(({ id }) => id)).sort();
    const [read, unread] = [new Tallies(ids, field.scale), new Tallies(ids, field.scale)];
    await Promise.all([
      this.add(contest, rest, where, read, statistic),
      this.add(contest, ends.map(hoursAround), where, unread),
    ]);

    const unreadSeconds = ends.reduce((sum, { start, end }) => sum + (end - start) / 1000, 0);
    const prospects: Prospect[] = [];
    for (let index = 0; index < ids.length; index++) {
      prospects.push(
        prospectOf(
          read.at(index),
          ends.length > 0 ? unread.at(index) : null,
          unreadSeconds,
          statistic,
          cut.descending,
        ),
      );
    }
    const contends = contention(prospects, cut);
    const chosen = new Set(ids.filter((_, index) => contends(prospects[index] as Prospect)));
    // Their nodes' other components get their ends too, which does no harm.
    await this.add(
      contest,
      ends,
      new Whereabouts(components.filter(({ id }) => chosen.has(id))),
      read,
      statistic,
    );
    return [...chosen].map((id) => ({ id, value: read.of(id)?.get(statistic) ?? null }));
  }

  /** With `only`, just what that statistic needs is decoded. */
  private add(
    { source, field }: Contest,
    pieces: readonly Piece[],
    where: Whereabouts,
    tallies: Tallies,
    only?: Statistic,
  ): Promise<void> {
    return this.pieces.read(source, pieces, where, [field], {
      samples: (samples, from, to) => {
        const { components, rounds } = samples;
        const cells = fieldCells(source.resource, field, samples);
        for (let series = 0; series < components.length; series++) {
          if (samples.device(series) === WHOLE)
            tallies.of(components[series] ?? 0)?.add(rounds, cells(series), from, to);
        }
      },
      rollup: (rollup) => {
        const { components } = rollup;
        const summaries = rollup.summaries(field, only);
        for (let row = 0; row < components.length; row++) {
          const summary = summaries(row);
          if (summary) tallies.of(components[row] ?? 0)?.merge(summary);
        }
      },
    });
  }
}

const hoursAround = ({ start, end }: Piece): Piece => ({
  form: 'hours',
  start: floorTo(start, HOUR_MS),
  end: ceilTo(end, HOUR_MS),
});
