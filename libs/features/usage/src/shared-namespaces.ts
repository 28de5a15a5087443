import { Injectable } from '@nestjs/common';
import { ClusterRegistry } from '#core/clusters';
import { Level, USAGE_SHARE, type StoredLevel } from '#core/processing';
import { Catalog } from '#core/storage';
import { badInput, type Scope } from '#platform/api';

/** A namespace that has only unmounted PVCs has shares but no total, and one from version 0.1.0 has only a total. */
const LEVELS: StoredLevel[] = [Level.NAMESPACE, USAGE_SHARE];

/** Finds mistakes in the names of the namespaces whose cost a report shares out. */
@Injectable()
export class SharedNamespaces {
  constructor(
    private readonly registry: ClusterRegistry,
    private readonly catalog: Catalog,
  ) {}

  /**
   * Throws for the first name that no cluster in the scope has ever had. It looks beyond the report's own clusters and
   * time, so that one list of names works for every report.
   */
  async check(names: Iterable<string>, scope: Scope): Promise<void> {
    for (const namespace of names) {
      if (await this.exists(namespace, scope)) continue;
      throw badInput(
        `Cannot share out the namespace ${JSON.stringify(namespace)}, because none of your clusters has had pods or PVCs in it. Check its spelling.`,
      );
    }
  }

  private async exists(namespace: string, scope: Scope): Promise<boolean> {
    const clusters = await this.registry.visibleTo(scope);
    for (const level of LEVELS) {
      const counts = await Promise.all(
        clusters.map((cluster) => this.catalog.count({ cluster, level, namespace })),
      );
      if (counts.some((count) => count > 0)) return true;
    }
    return false;
  }
}
