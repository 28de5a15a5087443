import { Injectable } from '@nestjs/common';
import { HOUR_MS } from '#platform/config';
import { Catalog } from '../catalog/catalog.js';
import type { ComponentConditions } from '../catalog/conditions.js';
import { HistoryCache } from '../history-cache.js';
import { ceilTo, floorTo, type Span } from '../rounds/slot.js';
import { Statistic, type Figure } from '../samples/statistics.js';
import type { ComponentLocation } from '../shards.js';
import type { IdIndex } from './id-index.js';
import { Candidates, Ranker, rankOrder, type Rank, type RankingRequest } from './ranker.js';
import { PARTIALS } from './read-plan.js';
import type { ResourceHistory } from './scanner.js';
import { visibleSpan } from './window.js';

/** The heap that each cached item takes. */
const BYTES = { member: 64, rank: 64, figure: 16 };
/** A client that pages through a ranking makes it be computed only a few times, each this many times longer. */
const GROWTH = 8;

/** Selects components by properties that never change, so that its ranking of past samples does not change either. */
export type Population = Pick<ComponentConditions, 'cluster' | 'level' | 'node' | 'namespace' | 'namespaces'>;

export interface PopulationRequest extends Pick<RankingRequest, 'source' | 'window' | 'field'> {
  population: Population;
}

interface LeadersRequest extends PopulationRequest {
  statistic: Statistic;
  descending: boolean;
}

/** The start of a ranking, in order. It has only components with a value. */
export interface LeadingRanks {
  ranks: readonly Rank[];
  /** Whether no other component has a value. */
  isComplete: boolean;
}

const keyOf = ({ cluster, level, node, namespace, namespaces }: Population): string =>
  JSON.stringify([cluster.visibleNamespaces, level, node, namespace, namespaces]);

/** Reads one metric of a whole population and caches the result, so that later pages and other clients read no samples. */
@Injectable()
export class PopulationReader {
  constructor(
    private readonly catalog: Catalog,
    private readonly ranker: Ranker,
    private readonly cache: HistoryCache,
  ) {}

  /**
   * Returns the start of a ranking. It usually has `count` ranks that follow `after`, if that many exist. It may have
   * fewer if the earlier pages are not cached.
   */
  leaders(request: LeadersRequest, count: number, after: Rank | undefined): Promise<LeadingRanks> {
    const { source, window, population, field, statistic, descending } = request;
    const span = visibleSpan(window);
    const order = rankOrder(descending);
    const hasPage = ({ ranks }: LeadingRanks): boolean => {
      const first = ranks.at(-count);
      return first !== undefined && (!after || order(first, after) > 0);
    };
    return this.cache.ofSamples<LeadingRanks>(source.storedForms.version, span.end, {
      key: `leaders ${keyOf(population)} ${source.resource.name} ${field.id} ${statistic} ${descending} ${span.start} ${span.end}`,
      accepts: (cached) => cached.isComplete || hasPage(cached),
      load: (tooShort) => this.rank(request, count + GROWTH * (tooShort?.ranks.length ?? 0)),
      bytesOf: ({ ranks }) => BYTES.rank * ranks.length,
    });
  }

  /** Returns one figure of each of some members, in their order. */
  async figures(
    { population, ...request }: PopulationRequest,
    figure: Figure,
    members: readonly ComponentLocation[],
  ): Promise<(number | null)[]> {
    const { source, window, field } = request;
    const span = visibleSpan(window);
    const { index, values } = await this.cache.ofSamples<{ index: IdIndex; values: Float64Array }>(
      source.storedForms.version,
      span.end,
      {
        key: `figures ${keyOf(population)} ${source.resource.name} ${field.id} ${figure} ${span.start} ${span.end}`,
        load: async () => {
          const candidates = await this.members(source, population, span);
          const read = await this.ranker.statistics({
            ...request,
            candidates,
            statistic: figure === 'LATEST_AT' ? Statistic.LATEST : figure,
          });
          return {
            index: candidates.index,
            values: candidates.index.ids.map((_, position) => read.at(position).figure(figure) ?? NaN),
          };
        },
        bytesOf: ({ values }) => BYTES.figure * values.length,
      },
    );
    return members.map(({ id }) => {
      const value = values[index.positionOf(id)] ?? NaN;
      return Number.isNaN(value) ? null : value;
    });
  }

  private async rank(
    { population, descending, ...request }: LeadersRequest,
    count: number,
  ): Promise<LeadingRanks> {
    const candidates = await this.members(request.source, population, visibleSpan(request.window));
    const contenders = await this.ranker.contenders({ ...request, candidates }, { count, descending });
    const ranks = contenders
      .filter(({ value }) => value !== null)
      .sort(rankOrder(descending))
      .slice(0, count);
    return { ranks, isComplete: ranks.length < count };
  }

  /**
   * Returns every member that has samples in the span, or in a rollup that overlaps it. The others that it returns get
   * no value, so windows that differ by a few minutes can share the result.
   */
  private members({ storedForms }: ResourceHistory, population: Population, span: Span): Promise<Candidates> {
    const { version, hoursWithFrames } = storedForms;
    const startsUnsealed = hoursWithFrames.some(
      ({ start, sealed }) => !sealed && start === floorTo(span.start, HOUR_MS),
    );
    const during = {
      start: floorTo(span.start, startsUnsealed ? PARTIALS.tenMinutes.lengthMs : HOUR_MS),
      end: Math.max(span.end, Math.min(ceilTo(span.end, HOUR_MS), version.finalUntil)),
    };
    return this.cache.ofSamples(version, during.end, {
      key: `members ${keyOf(population)} ${during.start} ${during.end}`,
      load: async () =>
        new Candidates(await this.catalog.locate({ ...population, during }), keyOf(population)),
      bytesOf: ({ components }) => BYTES.member * components.length,
    });
  }
}
