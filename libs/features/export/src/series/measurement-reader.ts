import { Injectable } from '@nestjs/common';
import { chunk } from 'es-toolkit';
import { Level, resources, WHOLE, type Resource } from '#core/processing';
import { Catalog, RoundReader, type ComponentRow, type Round } from '#core/storage';
import { seesNamespace } from '#platform/api';
import { Settings } from '#platform/config';
import { exportedLabels } from '#platform/kubernetes';
import { identityOf, type SeriesIdentity, type Measurement } from './measurement.js';

const COMPONENTS_PER_STATEMENT = 1000;

/** Which rounds and components of a cluster to read. */
export interface MeasurementSelection {
  clusterId: number;
  /** The value of the label `cluster`. */
  cluster: string;
  /** If given, only these namespaces are read. */
  namespaces?: readonly string[] | null;
  levels: readonly Level[];
  /** Consecutive rounds, oldest first. */
  rounds: readonly Round[];
}

const keyOf = ({ id, device }: ComponentRow): string => `${id}/${device}`;

/** Reads stored rounds, and gives each measurement its Prometheus labels. */
@Injectable()
export class MeasurementReader {
  constructor(
    private readonly rounds: RoundReader,
    private readonly catalog: Catalog,
    private readonly settings: Settings,
  ) {}

  /** Returns the shards that hold the selection, in ascending order. */
  async shards({ clusterId, levels, rounds: [first] }: MeasurementSelection): Promise<number[]> {
    return first ? this.rounds.shardsSince(clusterId, first.slot, levels) : [];
  }

  /** Yields each resource with the measurements of each round, keyed by component and device. Give it few shards. */
  async *read(
    selection: MeasurementSelection,
    shards: readonly number[],
  ): AsyncGenerator<[Resource, Map<string, Measurement>[]]> {
    const { clusterId, rounds } = selection;
    const slots = rounds.map(({ slot }) => slot.getTime());
    const identities = new Map<number, SeriesIdentity | null>();
    for (const resource of resources) {
      const rowsByRound = await this.rounds.rows(clusterId, resource, shards, slots);
      const unknown = new Set<number>();
      for (const rows of rowsByRound) for (const { id } of rows) if (!identities.has(id)) unknown.add(id);
      for (const ids of chunk([...unknown], COMPONENTS_PER_STATEMENT)) {
        for (const id of ids) identities.set(id, null);
        for (const [id, identity] of await this.identify(selection, ids)) identities.set(id, identity);
      }

      const byRound = [];
      for (const rows of rowsByRound) {
        const measurements = new Map<string, Measurement>();
        for (const row of rows) {
          const identity = identities.get(row.id);
          if (!identity) continue;
          const labels =
            row.device === WHOLE ? identity.labels : { ...identity.labels, interface: row.device };
          measurements.set(keyOf(row), { identity, labels, row });
        }
        byRound.push(measurements);
      }
      yield [resource, byRound];
    }
  }

  /** Leaves out the components that are not selected. */
  private async identify(
    { clusterId, cluster, namespaces = null, levels }: MeasurementSelection,
    ids: readonly number[],
  ): Promise<[number, SeriesIdentity][]> {
    const found = await this.rounds.names(clusterId, ids, levels);
    const visible = found.filter(({ namespace }) => seesNamespace({ namespaces }, namespace));
    const keys = this.settings.exportedLabels;
    // A container has its pod's labels, so it needs no series for them.
    const labeled = visible.filter(({ level }) => level !== Level.CONTAINER).map(({ id }) => id);
    const labels = await this.catalog.inheritedLabels(clusterId, labeled, keys);
    return visible.map((named) => [
      named.id,
      identityOf(cluster, named, exportedLabels(keys, labels.get(named.id) ?? null)),
    ]);
  }
}
