import { Injectable } from '@nestjs/common';
import { uniq } from 'es-toolkit';
import type { Cluster } from '#core/clusters';
import { Level, poolOf, type Labels } from '#core/processing';
import { Histories, type ClusterHistory, type TimeRange } from '#core/query';
import { findNodeClasses, type ComponentLocation, type Span } from '#core/storage';
import { groupBy } from '#platform/common';
import { Settings } from '#platform/config';
import { NO_POOL, type Pool } from './pool.js';

/** Finds pools in the catalog, so it works on any replica, and while the cluster is unreachable. */
@Injectable()
export class PoolFinder {
  constructor(
    private readonly histories: Histories,
    private readonly settings: Settings,
  ) {}

  /** Returns the pools that have nodes now or had some in the range, by name. Null if no node is known. */
  async find(request: object, cluster: Cluster, range: TimeRange | null | undefined): Promise<Pool[] | null> {
    const history = this.histories.of(request, cluster);
    const totals = await this.classTotals(history, await history.roundAlignedSpan(range));
    const nodes = await history.services.catalog.inNameOrder(
      { cluster, level: Level.NODE, alive: true },
      Number.MAX_SAFE_INTEGER,
    );
    const byPool = groupBy(nodes, ({ labels }) => this.nameOf(labels ?? {}));
    const names = uniq([...byPool.keys(), ...totals.map(({ pool }) => pool)]).sort();
    if (names.length === 0) return null;
    return names.map((name) => ({ request, history, name, nodes: byPool.get(name) ?? [] }));
  }

  /** Returns the stored total of each node class that had nodes in a span, with its pool. */
  async classTotals(
    history: ClusterHistory,
    span: Span,
  ): Promise<{ pool: string; total: ComponentLocation }[]> {
    const classes = await findNodeClasses(history.services.catalog, history.cluster.id, span);
    return classes.map(({ labels, total }) => ({ pool: this.nameOf(labels), total }));
  }

  private nameOf(labels: Labels): string {
    return poolOf(labels, this.settings.poolLabels) ?? NO_POOL;
  }
}
