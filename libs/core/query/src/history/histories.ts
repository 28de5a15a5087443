import { Injectable } from '@nestjs/common';
import type { Cluster } from '#core/clusters';
import {
  Calendar,
  Catalog,
  HistoryCache,
  PopulationReader,
  Ranker,
  ReadingsReader,
  SeriesReader,
  TotalReader,
} from '#core/storage';
import { Memo } from '#platform/common';
import { Clock } from '#platform/config';
import type { WindowArgs } from '../schema/inputs.js';
import { CachedCatalog } from './cached-catalog.js';
import { ClusterHistory, type HistoryServices } from './cluster-history.js';
import { FillForecast } from './fill-forecast.js';
import { toRequestedRange } from './range.js';
import { ReplyBudget } from './reply-budget.js';
import { WindowHistory } from './window-history.js';
import { WindowPlanner } from './window-planner.js';

/** No cluster has this id, so it has no history. */
const NO_CLUSTER = 0;

interface RequestState {
  now: number;
  budget: ReplyBudget;
  clusters: Memo<ClusterHistory>;
}

/**
 * Gives each request its own ClusterHistory objects. Nest's request scope is avoided because it would rebuild every
 * provider.
 */
@Injectable()
export class Histories {
  private readonly requests = new WeakMap<object, RequestState>();
  private readonly services: Omit<HistoryServices, 'catalog'>;

  constructor(
    private readonly clock: Clock,
    private readonly catalog: Catalog,
    private readonly cache: HistoryCache,
    calendar: Calendar,
    series: SeriesReader,
    ranker: Ranker,
    totals: TotalReader,
    populations: PopulationReader,
    readings: ReadingsReader,
    planner: WindowPlanner,
    forecast: FillForecast,
  ) {
    this.services = { calendar, series, ranker, totals, populations, readings, planner, forecast };
  }

  /** `request` comes from the parameter decorator `Execution`. */
  of(request: object, cluster: Cluster): ClusterHistory {
    const state = this.stateOf(request);
    return state.clusters.get(
      cluster.id,
      () =>
        new ClusterHistory(cluster, state.now, state.budget, {
          ...this.services,
          catalog: new CachedCatalog(cluster.id, this.catalog, this.cache),
        }),
    );
  }

  /** Returns the window that the arguments give when there is no history to read. */
  async emptyWindow(request: object, { range, step }: WindowArgs): Promise<WindowHistory> {
    const { now, budget } = this.stateOf(request);
    const requested = toRequestedRange(range, now);
    const storedForms = await this.services.calendar.storedForms(NO_CLUSTER, requested);
    const plan = await this.services.planner.plan(NO_CLUSTER, requested, step, now, storedForms);
    return new WindowHistory(NO_CLUSTER, plan, budget, this.services);
  }

  private stateOf(request: object): RequestState {
    const state = this.requests.get(request) ?? {
      now: this.clock.now(),
      budget: new ReplyBudget(),
      clusters: new Memo(),
    };
    this.requests.set(request, state);
    return state;
  }
}
