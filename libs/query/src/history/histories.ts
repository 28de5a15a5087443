import { Injectable } from '@nestjs/common';
import type { Cluster } from '#clusters';
import { Clock } from '#config';
import { Catalogue, HistoryReader, Rounds } from '#storage';
import { Memo } from './batch.js';
import { ClusterHistory, type HistoryServices } from './cluster-history.js';
import { PointBudget } from './point-budget.js';
import { WindowPlanner } from './window-planner.js';

interface RequestState {
  now: number;
  budget: PointBudget;
  clusters: Memo<ClusterHistory>;
}

/** Hands each request its own view of each cluster's history. Nest's request scope would rebuild every provider. */
@Injectable()
export class Histories {
  private readonly requests = new WeakMap<object, RequestState>();
  private readonly services: HistoryServices;

  constructor(
    private readonly clock: Clock,
    catalogue: Catalogue,
    reader: HistoryReader,
    rounds: Rounds,
    planner: WindowPlanner,
  ) {
    this.services = { catalogue, reader, rounds, planner };
  }

  /** `request` comes from the parameter decorator `Execution`. */
  of(request: object, cluster: Cluster): ClusterHistory {
    const state = this.requests.get(request) ?? {
      now: this.clock.now(),
      budget: new PointBudget(),
      clusters: new Memo(),
    };
    this.requests.set(request, state);
    return state.clusters.get(
      cluster.id,
      () => new ClusterHistory(cluster, state.now, state.budget, this.services),
    );
  }
}
