import { Injectable } from '@nestjs/common';
import { chunk } from 'es-toolkit';
import { ClusterRegistry } from '#core/clusters';
import {
  checkRanking,
  Component,
  Histories,
  topRanked,
  orderOf,
  rankedCount,
  toRequestedRange,
  toMatch,
  type LevelMatch,
  type Ranking,
} from '#core/query';
import { Catalog, nameKeyOf, type NameKey, type Rank } from '#core/storage';
import { badInput, type Scope } from '#platform/api';
import { ClusterChooser } from '../cluster-chooser.js';
import type { MetricsParameters } from '../parameters.js';
import { LabelColumns } from './label-columns.js';
import { layoutOf, type MetricsLayout } from './metrics-layout.js';
import { rowsOf } from './metrics-rows.js';
import type { ClusterWindow } from './metrics-sources.js';
import { checkOthers, othersRows } from './others-rows.js';
import type { Cell, CsvTable } from './table.js';

const PAGE_SIZE = 1000;

function rankingOf({ rankBy, rankStatistic, descending }: MetricsParameters): Ranking | undefined {
  if (rankBy) return { metric: rankBy, by: rankStatistic ?? null, descending: descending ?? null };
  if (rankStatistic !== undefined || descending !== undefined)
    throw badInput('rankStatistic and descending need rankBy.');
  return undefined;
}

type ClusterRank = Rank & Pick<ClusterWindow, 'history'>;

async function* pagesOf(ranks: readonly ClusterRank[]): AsyncGenerator<Component[]> {
  for (const page of chunk(ranks, PAGE_SIZE)) {
    const found = await Promise.all(
      page.map(async ({ id, history }) => {
        const stored = await history.component(id);
        return stored ? [new Component(history, stored)] : [];
      }),
    );
    yield found.flat();
  }
}

/** Builds the metrics CSV from every match of a query, reading one page at a time. */
@Injectable()
export class MetricsTable {
  constructor(
    private readonly clusters: ClusterChooser,
    private readonly registry: ClusterRegistry,
    private readonly histories: Histories,
    private readonly catalog: Catalog,
    private readonly labels: LabelColumns,
  ) {}

  async open(parameters: MetricsParameters, scope: Scope): Promise<CsvTable> {
    const layout = layoutOf(parameters, this.labels);
    const match = toMatch(layout.level, parameters);
    const ranking = rankingOf(parameters);
    if (ranking) checkRanking(ranking, layout.level);
    if (parameters.others) checkOthers(parameters);
    const request = {};
    const views = new Map<number, ClusterWindow>();
    for (const cluster of await this.clusters.choose(parameters, scope)) {
      const history = this.histories.of(request, cluster);
      const { window } = await history.services.planner.planAnyLength(
        cluster.id,
        toRequestedRange(parameters, history.now),
        parameters.step,
        history.now,
      );
      // Each read opens its own timeline, because hours may be sealed during a slow download.
      const timeline: ClusterWindow['timeline'] = (part) => this.histories.of({}, cluster).inWindow({}, part);
      views.set(cluster.id, { history, window, timeline });
    }
    const { first = Infinity } = parameters;
    const rows = ranking
      ? this.ranked(views, match, ranking, layout, parameters)
      : rowsOf(this.inNameOrder(views, match, first), views, layout);
    return { header: layout.header, batches: this.batches(views, rows) };
  }

  private async *batches(
    views: ReadonlyMap<number, ClusterWindow>,
    rows: AsyncIterable<Iterable<Cell[]>>,
  ): AsyncGenerator<Iterable<Cell[]>> {
    yield* rows;
    const remaining = new Set((await this.registry.list()).map(({ id }) => id));
    if ([...views.keys()].some((id) => !remaining.has(id)))
      throw badInput('A cluster was deleted during the export.');
  }

  private async *inNameOrder(
    views: ReadonlyMap<number, ClusterWindow>,
    match: LevelMatch,
    first: number,
  ): AsyncGenerator<Component[]> {
    let wanted = first;
    for (const { history, window } of views.values()) {
      let after: NameKey | undefined;
      while (wanted > 0) {
        const conditions = { ...match, cluster: history.cluster, during: window };
        const page = await this.catalog.inNameOrder(conditions, Math.min(wanted, PAGE_SIZE), after);
        const last = page.at(-1);
        if (!last) break;
        yield page.map((stored) => new Component(history, stored));
        wanted -= page.length;
        after = nameKeyOf(last);
      }
    }
  }

  /** Ranks each cluster separately, and merges the results. */
  private async *ranked(
    views: ReadonlyMap<number, ClusterWindow>,
    match: LevelMatch,
    ranking: Ranking,
    layout: MetricsLayout,
    { first = Infinity, others }: MetricsParameters,
  ): AsyncGenerator<Iterable<Cell[]>> {
    const all: ClusterRank[] = [];
    for (const { history, window, timeline } of views.values()) {
      const ranks = await topRanked(history, await timeline(window), match, ranking, {
        count: first,
      });
      for (const rank of ranks) all.push({ ...rank, history });
    }
    const leading = all.sort(orderOf(ranking)).slice(0, first);
    yield* rowsOf(pagesOf(leading), views, layout);
    if (!others) return;
    for (const view of views.values()) {
      const listed = leading.filter(({ history }) => history === view.history).map(({ id }) => id);
      if (listed.length < (await rankedCount(view.history, view, match)))
        yield await othersRows(view, { match, metric: ranking.metric, listed }, layout);
    }
  }
}
