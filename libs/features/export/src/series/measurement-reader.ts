import { Injectable } from '@nestjs/common';
import { chunk } from 'es-toolkit';
import { resources, WHOLE, type Level, type Resource } from '#core/processing';
import { RoundReader, type ComponentRow, type Round } from '#core/storage';
import { seesNamespace } from '#platform/api';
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
  constructor(private readonly rounds: RoundReader) {}

  /** Returns the shards that hold the selection, in ascending order. */
  async shards({ clusterId, levels, rounds: [first] }: MeasurementSelection): Promise<number[]> {
    return first ? this.rounds.shardsSince(clusterId, first.slot, levels) : [];
  }

  /** Yields each resource with the measurements of each round, keyed by component and device. Give it few shards. */
  async *read(
    { clusterId, cluster, namespaces = null, levels, rounds }: MeasurementSelection,
    shards: readonly number[],
  ): AsyncGenerator<[Resource, Map<string, Measurement>[]]> {
    const slots = rounds.map(({ slot }) => slot.getTime());
    const identities = new Map<number, SeriesIdentity | null>();
    for (const resource of resources) {
      const rowsByRound = await this.rounds.rows(clusterId, resource, shards, slots);
      const unknown = new Set<number>();
      for (const rows of rowsByRound) for (const { id } of rows) if (!identities.has(id)) unknown.add(id);
      for (const ids of chunk([...unknown], COMPONENTS_PER_STATEMENT)) {
        for (const id of ids) identities.set(id, null);
        for (const named of await this.rounds.names(clusterId, ids, levels))
          if (seesNamespace({ namespaces }, named.namespace))
            identities.set(named.id, identityOf(cluster, named));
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
}
