import { Injectable } from '@nestjs/common';
import type { Component } from '#core/query';
import { Catalog } from '#core/storage';
import { exportedLabelName, groupBy } from '#platform/common';
import { Settings } from '#platform/config';
import { exportedLabels } from '#platform/kubernetes';
import type { Cell } from './table.js';

/** The columns of the exported Kubernetes labels, which come last in a table. */
@Injectable()
export class LabelColumns {
  readonly header: string[];
  private readonly keys: readonly string[];

  constructor(
    private readonly catalog: Catalog,
    settings: Settings,
  ) {
    this.keys = settings.exportedLabels;
    this.header = this.keys.map(exportedLabelName);
  }

  /** Reads the components' labels, and returns a function that gives each one's cells. */
  async read(components: readonly Component[]): Promise<(component: Component) => Cell[]> {
    const byId = new Map<number, Record<string, string>>();
    for (const [clusterId, members] of groupBy(components, ({ cluster }) => cluster.id)) {
      const ids = members.map(({ id }) => id);
      for (const [id, labels] of await this.catalog.inheritedLabels(clusterId, ids, this.keys))
        byId.set(id, exportedLabels(this.keys, labels));
    }
    return ({ id }) => this.header.map((name) => byId.get(id)?.[name]);
  }
}
