import { Injectable } from '@nestjs/common';

import { partition, sumBy } from 'es-toolkit';
import type { SeriesField } from '#core/processing';
import { withMemory } from '#platform/common';
import { HOUR_MS } from '#platform/config';
import { HistoryCache } from '../history-cache.js';
import { ceilTo, floorTo } from '../rounds/slot.js';
import { Statistics, type Statistic } from '../samples/statistics.js';
import { hasRollupsOf, type ComponentLocation } from '../shards.js';
import { contenderFilter, scoreBounds, type RankingPage, type ScoreBounds } from './contenders.js';
import { IdIndex } from './id-index.js';
import { PartialRollups } from './partial-rollups.js';
import { PieceReader, ShardSet } from './piece-reader.js';
import { isRollup, planRead, type Piece, type RollupPiece } from './read-plan.js';
import type { ResourceHistory } from './scanner.js';
import { StatisticsByComponent, STATISTICS_BYTES } from './statistics-by-component.js';
import { visibleSpan, type ReadWindow } from './window.js';

/** A component's id, and the value that it is ranked by. */
export interface Rank {
  id: number;
  value: number | null;
}

/**
 * Returns a comparator that puts null values last in either direction. Ids, which are unique across clusters, break
 * ties.
 */
export function rankOrder(descending: boolean): (a: Rank, b: Rank) => number {
  const direction = descending ? -1 : 1;
  return (a, b) => {
    if (a.value === b.value) return a.id - b.id;
    if (a.value === null || b.value === null) return a.value === null ? 1 : -1;
    return direction * (a.value - b.value);
  };
}

/** Components of one level, with what every ranking of them needs. Requests may share it. */
export class Candidates {
  readonly index: IdIndex;
  readonly shards: ShardSet;

  /**
   * Set `populationKey` if the components are all the members of a Population in the rollups that overlap the window.
   * What is read from those rollups can then be cached.
   */
  constructor(
    readonly components: readonly ComponentLocation[],
    readonly populationKey?: string,
  ) {
    this.index = new IdIndex(components);
    this.shards = new ShardSet(components);
  }
}

/** The components to rank, and the metric and statistic to rank them by. */
export interface RankingRequest {
  source: ResourceHistory;
  window: ReadWindow;
  candidates: Candidates;
  field: SeriesField;
  statistic: Statistic;
}

/** The heap that one component's cached statistics take, with its id. */
const CACHED_BYTES = 64;

/**
 * Finds the top components by one metric. A partial sealed hour at either end of the window has to be read from blocks,
 * one for each node, so it is read only for the components that could be on the page. See contenders.ts.
 */
@Injectable()
export class Ranker {
  constructor(
    private readonly pieces: PieceReader,
    private readonly partials: PartialRollups,
    private readonly cache: HistoryCache,
  ) {}

  /** Returns every component that is on the page, and possibly others, in no particular order. */
  contenders(request: RankingRequest, page: RankingPage): Promise<Rank[]> {
    const bytes = request.candidates.components.length * 4 * STATISTICS_BYTES;
    return withMemory(bytes, () => this.find(request, page));
  }

  /** Returns the ranked statistic of every component. */
  statistics(request: RankingRequest): Promise<StatisticsByComponent> {
    const bytes = request.candidates.components.length * 2 * STATISTICS_BYTES;
    return withMemory(bytes, () => this.read(request, planFor(request), request.statistic));
  }

  private async find(request: RankingRequest, page: RankingPage): Promise<Rank[]> {
    const { source, candidates, field, statistic } = request;
    const { components, index } = candidates;
    const isWorthBounding = hasRollups(request) && components.length > page.count;
    const [partialHours, rest] = partition(
      planFor(request),
      ({ form }) => isWorthBounding && form === 'blocks',
    );
    const [read, unread] = await Promise.all([
      this.read(request, rest, statistic),
      partialHours.length > 0 ? this.read(request, partialHours.map(hoursAround)) : null,
    ]);

    const unreadSeconds = sumBy(partialHours, ({ start, end }) => (end - start) / 1000);
    const [ofRead, ofUnread] = [new Statistics(), new Statistics()];
    const bounds: ScoreBounds[] = [];
    for (let position = 0; position < index.ids.length; position++) {
      bounds.push(
        scoreBounds(
          read.at(position, ofRead),
          unread?.at(position, ofUnread) ?? null,
          unreadSeconds,
          statistic,
          page.descending,
        ),
      );
    }
    const isContender = contenderFilter(bounds, page);
    const chosen = components.filter(({ id }) => isContender(bounds[index.positionOf(id)] as ScoreBounds));
    const unfinished = chosen.filter(({ id }) => unread?.at(index.positionOf(id), ofUnread).seconds);
    // This also adds samples to the other components of the same nodes, which is harmless.
    await this.pieces.read(source, partialHours, new ShardSet(unfinished), [field], read);
    return chosen.map(({ id }) => ({ id, value: read.of(id)?.get(statistic) ?? null }));
  }

  /** Reads pieces for all the candidates. If `only` is set, the other statistics may be wrong. */
  private async read(
    request: RankingRequest,
    pieces: Piece[],
    only?: Statistic,
  ): Promise<StatisticsByComponent> {
    const { source, candidates, field } = request;
    const read = new StatisticsByComponent(candidates.index, source.resource, field, only);
    const [rollups, samples] = partition(pieces, isRollup);
    await Promise.all([
      rollups.length > 0 && this.merged(request, rollups, only).then((merged) => read.mergeAll(merged)),
      this.pieces.read(source, samples, candidates.shards, [field], read),
    ]);
    return read;
  }

  /** A window that moves with the clock keeps the same rollups for ten minutes, so a population's are merged only once. */
  private merged(
    request: RankingRequest,
    rollups: RollupPiece[],
    only?: Statistic,
  ): Promise<StatisticsByComponent> {
    const { source, candidates, field } = request;
    const { components, index, shards, populationKey: key } = candidates;
    const load = async (): Promise<StatisticsByComponent> => {
      const merged = new StatisticsByComponent(index, source.resource, field, only);
      if (key && !hasStoredRollups(request))
        await this.partials.visitUnstored(source, rollups, field, { key, components }, merged.rollup);
      else await this.pieces.read(source, rollups, shards, [field], merged);
      return merged;
    };
    if (!key) return load();
    return this.cache.ofSamples(source.storedForms.version, Math.max(...rollups.map(({ end }) => end)), {
      key: `merged ${key} ${source.resource.name} ${field.id} ${JSON.stringify([only, rollups])}`,
      load,
      bytesOf: () => CACHED_BYTES * components.length,
    });
  }
}

const hasStoredRollups = ({ candidates, field }: RankingRequest): boolean =>
  candidates.shards.rolledUp.every((shard) => hasRollupsOf(shard, field));

/** A metric without stored rollups can have cached ones, for a population on enough nodes. */
function hasRollups(request: RankingRequest): boolean {
  const { shards, populationKey } = request.candidates;
  return hasStoredRollups(request) || (shards.prefersDigests && populationKey !== undefined);
}

/** Returns the pieces that cover the window. */
function planFor(request: RankingRequest): Piece[] {
  const { source, window, candidates } = request;
  const allowed = hasRollups(request)
    ? { hours: true, days: true, partials: true, digests: candidates.shards.prefersDigests }
    : {};
  const plan = planRead(source.storedForms, visibleSpan(window), allowed);
  return hasStoredRollups(request) ? plan : plan.map(withoutDigests);
}

const withoutDigests = (piece: Piece): Piece =>
  piece.form === 'digests' ? { ...piece, form: 'frames' } : piece;

const hoursAround = ({ start, end }: Piece): Piece => ({
  form: 'hours',
  start: floorTo(start, HOUR_MS),
  end: ceilTo(end, HOUR_MS),
});
