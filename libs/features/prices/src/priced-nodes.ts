import { Injectable } from '@nestjs/common';
import { omit } from 'es-toolkit';
import type { Cluster } from '#core/clusters';
import { componentKeys, cpu, gpu, Level, memory, otherPerNodeLabels, type Resource } from '#core/processing';
import {
  Calendar,
  Catalog,
  floorTo,
  Statistic,
  TotalReader,
  type ComponentEntity,
  type Span,
  type StoredForms,
} from '#core/storage';
import { GIB } from '#platform/common';
import { DAY_MS, Settings } from '#platform/config';
import type { PricedNode } from './price-list.js';

type NodeSize = PricedNode['size'];

/** Reads what the price of a node depends on: its newest labels and size. Results are indexed by the node's name. */
@Injectable()
export class PricedNodes {
  constructor(
    private readonly calendar: Calendar,
    private readonly totals: TotalReader,
    private readonly catalog: Catalog,
    private readonly settings: Settings,
  ) {}

  /** Returns the nodes that a cluster has now. One that has not been read today or yesterday has no size. */
  async present(cluster: Cluster, now: number): Promise<Map<string, PricedNode>> {
    const alive = await this.aliveIn(cluster);
    return this.read(cluster.id, alive, alive, { start: floorTo(now - DAY_MS, DAY_MS), end: now + 1 });
  }

  /** Returns nodes as they last were in the span, even if they are gone. It ignores API key scopes. */
  async named(clusterId: number, names: readonly string[], span: Span): Promise<Map<string, PricedNode>> {
    const [nodes, alive] = await Promise.all([
      this.catalog.byKeys(clusterId, names.map(componentKeys.node)),
      this.aliveIn({ id: clusterId, visibleNamespaces: null }),
    ]);
    return this.read(clusterId, nodes, alive, span);
  }

  private aliveIn(cluster: Pick<Cluster, 'id' | 'visibleNamespaces'>): Promise<ComponentEntity[]> {
    return this.catalog.inNameOrder({ cluster, level: Level.NODE, alive: true }, Number.MAX_SAFE_INTEGER);
  }

  private async read(
    clusterId: number,
    nodes: readonly ComponentEntity[],
    alive: readonly ComponentEntity[],
    span: Span,
  ): Promise<Map<string, PricedNode>> {
    const storedForms = await this.calendar.storedForms(clusterId, span);
    // Nearly all nodes were read in one of the last two rounds, so the whole span is read only for the others.
    const { start = 0, seconds = 0 } = storedForms.newestRound ?? {};
    const recent = { start: Math.max(span.start, Math.min(start, span.end) - seconds * 1000), end: span.end };
    const sizes = await this.sizesIn(clusterId, storedForms, nodes, recent);
    const others = nodes.filter(({ id }) => !sizes.get(id)?.cores || !sizes.get(id)?.gib);
    for (const [id, size] of await this.sizesIn(clusterId, storedForms, others, span)) sizes.set(id, size);
    // Node classes lack these labels, so a price that selects by one is in no usage report either.
    const labelSets = alive.map(({ labels }) => ({ labels: labels ?? {}, nodeCount: 1 }));
    const perNode = [...otherPerNodeLabels(labelSets, this.settings.poolLabels)];
    return new Map(
      nodes.map(({ id, name, labels }) => [
        name,
        { labels: omit(labels ?? {}, perNode), size: sizes.get(id) as NodeSize },
      ]),
    );
  }

  private async sizesIn(
    clusterId: number,
    storedForms: StoredForms,
    nodes: readonly ComponentEntity[],
    span: Span,
  ): Promise<Map<number, NodeSize>> {
    const latest = async (resource: Resource, name: string) => {
      const source = { clusterId, resource, storedForms };
      const fields = [resource.seriesField(name)];
      const [totals] = await this.totals.read(source, span, nodes, fields, Statistic.LATEST);
      return (id: number) => {
        const statistics = totals?.of(id);
        return { amount: statistics?.get(Statistic.LATEST) ?? 0, at: statistics?.figure('LATEST_AT') ?? 0 };
      };
    };
    if (nodes.length === 0) return new Map();
    const [cores, bytes, gpus] = await Promise.all([
      latest(cpu, 'allocatableCores'),
      latest(memory, 'allocatableBytes'),
      latest(gpu, 'allocatableGpus'),
    ]);
    const sizeOf = (id: number): NodeSize => ({
      cores: cores(id).amount,
      gib: bytes(id).amount / GIB,
      // A node without GPUs has no rows of them, so an older row is from an earlier node with that name.
      gpus: gpus(id).at >= cores(id).at ? gpus(id).amount : 0,
    });
    return new Map(nodes.map(({ id }) => [id, sizeOf(id)]));
  }
}
