import { Injectable } from '@nestjs/common';
import { HOUR_MS } from '#config';
import { WHOLE, type SeriesField } from '#processing';
import { ceilTo, floorTo } from '../rounds/slot.js';
import { fieldCells } from '../samples/samples.js';
import { Statistics, type Statistic } from '../samples/statistics.js';
import { summarises, type Location } from '../shards.js';
import { contention, prospectOf, type Cut } from './contenders.js';
import { PieceReader, Whereabouts } from './piece-reader.js';
import { planRead, type Piece } from './read-plan.js';
import type { Source } from './scanner.js';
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

    const blank = () => new Map(components.map(({ id }) => [id, new Statistics(field.scale)]));
    const [read, unread] = [blank(), ends.length > 0 ? blank() : null];
    await Promise.all([
      this.add(contest, rest, where, read, statistic),
      unread && this.add(contest, ends.map(hoursAround), where, unread),
    ]);

    const unreadSeconds = ends.reduce((sum, { start, end }) => sum + (end - start) / 1000, 0);
    const prospects = [...read].map(([id, statistics]) => {
      const around = unread?.get(id);
      return prospectOf(
        statistics,
        around?.seconds ? around : undefined,
        unreadSeconds,
        statistic,
        cut.descending,
      );
    });
    const contends = prospects.map(contention(prospects, cut));
    const chosen = components.filter((_, index) => contends[index]);
    const exact = new Map(chosen.map(({ id }) => [id, read.get(id) as Statistics]));
    await this.add(contest, ends, new Whereabouts(chosen), exact, statistic);
    return [...exact].map(([id, statistics]) => ({ id, value: statistics.get(statistic) }));
  }

  /** With `only`, just what that statistic needs is decoded. */
  private add(
    { source, field }: Contest,
    pieces: readonly Piece[],
    where: Whereabouts,
    byId: ReadonlyMap<number | undefined, Statistics>,
    only?: Statistic,
  ): Promise<void> {
    return this.pieces.read(source, pieces, where, [field], {
      samples: (samples, from, to) => {
        const { components, rounds } = samples;
        const cells = fieldCells(source.resource, field, samples);
        for (let series = 0; series < components.length; series++) {
          if (samples.device(series) === WHOLE)
            byId.get(components[series])?.add(rounds, cells(series), from, to);
        }
      },
      rollup: (rollup) => {
        const { components } = rollup;
        const summaries = rollup.summaries(field, only);
        for (let row = 0; row < components.length; row++) {
          const summary = summaries(row);
          if (summary) byId.get(components[row])?.merge(summary);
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
