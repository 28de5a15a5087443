import type { EntityManager } from 'typeorm';
import type { Subject } from '#processing';
import { endOf, type Slot } from '../rounds/slot.js';

/** Where a component's rows are. */
export interface Location {
  id: number;
  shard: number;
}

export interface Arrival {
  subject: Subject;
  /** Null for a node, which is its own shard. A component that is known already keeps the one it has. */
  shard: number | null;
}

/** The statements that change one cluster's catalogue in one round. Each can be repeated. */
export class CatalogueChanges {
  constructor(
    private readonly transaction: EntityManager,
    private readonly clusterId: number,
    private readonly slot: Slot,
  ) {}

  /** Records components that are new, changed or back. What is unknown now stays as it was last seen. */
  async arrive(arrivals: readonly Arrival[]): Promise<Map<string, Location>> {
    if (arrivals.length === 0) return new Map();
    const rows = await this.transaction.query<(Location & { key: string })[]>(
      `WITH given AS MATERIALIZED (
         SELECT nextval('component_id') AS id, *
         FROM jsonb_to_recordset($3) AS given (
           key text, level text, name text, node text, namespace text, "workloadKind" text, workload text, pod text,
           labels jsonb, "hostNetwork" boolean, shard bigint)
       ), returned AS (
         INSERT INTO component_absence (cluster_id, component_id, starts_at, ends_at)
         SELECT $1, component.id, gone_at, $2 FROM component JOIN given USING (key)
         WHERE cluster_id = $1 AND gone_at < $2
         ON CONFLICT DO NOTHING
       )
       INSERT INTO component (cluster_id, id, key, level, name, node, namespace, workload_kind, workload, pod, labels,
                              host_network, shard, first_seen_at)
       SELECT $1, id, key, level, name, node, namespace, "workloadKind", workload, pod, labels,
              "hostNetwork", coalesce(shard, id), $2
       FROM given
       ON CONFLICT (cluster_id, key) DO UPDATE SET
         name = excluded.name,
         workload_kind = coalesce(excluded.workload_kind, component.workload_kind),
         workload = coalesce(excluded.workload, component.workload),
         labels = coalesce(excluded.labels, component.labels),
         host_network = excluded.host_network,
         first_seen_at = least(excluded.first_seen_at, component.first_seen_at),
         last_seen_at = NULL,
         gone_at = NULL
       RETURNING key, id, shard`,
      [
        this.clusterId,
        new Date(this.slot.start),
        JSON.stringify(arrivals.map(({ subject, shard }) => ({ ...subject, shard }))),
      ],
    );
    return new Map(rows.map(({ key, id, shard }) => [key, { id, shard }]));
  }

  /** Dates each departure by its shard's last round, so it must come before `advanceShards`. */
  async depart(ids: readonly number[]): Promise<void> {
    if (ids.length === 0) return;
    await this.transaction.query(
      `UPDATE component SET last_seen_at = last_slot, gone_at = last_slot_end
       FROM shard
       WHERE component.cluster_id = $1 AND id = ANY($2) AND gone_at IS NULL
         AND shard.cluster_id = $1 AND shard.shard = component.shard`,
      [this.clusterId, ids],
    );
  }

  async advanceShards(shards: readonly number[]): Promise<void> {
    if (shards.length === 0) return;
    await this.transaction.query(
      `INSERT INTO shard (cluster_id, shard, last_slot, last_slot_end) SELECT $1, unnest($2::bigint[]), $3, $4
       ON CONFLICT (cluster_id, shard) DO UPDATE SET last_slot = $3, last_slot_end = $4`,
      [this.clusterId, shards, new Date(this.slot.start), new Date(endOf(this.slot))],
    );
  }
}
