import { Injectable } from '@nestjs/common';
import { badInput, parseId, selectorArgument } from '#api';
import { ClusterRegistry, type Cluster } from '#clusters';

export const NO_SUCH_CLUSTER = 'No cluster has that name or id.';

/** Finds the clusters that a URL names. */
@Injectable()
export class ClusterChooser {
  constructor(private readonly registry: ClusterRegistry) {}

  /** A name wins over an id. */
  async find(nameOrId: string): Promise<Cluster | null> {
    return (await this.registry.findByName(nameOrId)) ?? this.registry.find(parseId(nameOrId) ?? 0);
  }

  /** With neither, all. */
  async choose({
    cluster,
    clusterSelector,
  }: {
    cluster?: string;
    clusterSelector?: string;
  }): Promise<Cluster[]> {
    if (cluster === undefined)
      return this.registry.list(selectorArgument('clusterSelector', clusterSelector));
    if (clusterSelector !== undefined)
      throw badInput('Give either cluster or clusterSelector, but not both.');
    const found = await this.find(cluster);
    if (!found) throw badInput(`cluster: ${NO_SUCH_CLUSTER}`);
    return [found];
  }
}
