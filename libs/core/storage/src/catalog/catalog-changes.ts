import type { EntityManager } from 'typeorm';
import type { SampledComponent } from '#core/processing';
import type { Slot } from '../rounds/slot.js';
import type { ComponentLocation } from '../shards.js';

/** The shard of a component that is known only from an incident. It counts as gone until a round measures it. */
export const UNMEASURED = 0;

/** A component to add to the catalog, or to update there. */
export interface ComponentUpsert {
  component: SampledComponent;
  /** Ignored for a component that has been measured before, which keeps its shard. */
  shard: number;
}

export type RecordedComponent = ComponentLocation & { status: string | null };

/** When a component was last measured. */
export interface LastSeen {
  id: number;
  slot: Slot;
  /** The end of its last round, which may have had only its status. Null if it still exists, on an unread node. */
  goneAt: number | null;
}

/** The `idle_since` of a component that was never measured. */
const NEVER = `timestamptz 'epoch'`;

/** A component that stops being measured is marked as gone first, and then as idle if it still has status. */
const BECOME_IDLE = `idle_since = CASE component.shard WHEN ${UNMEASURED} THEN excluded.idle_since
                                  ELSE coalesce(component.idle_since, component.gone_at) END`;

/** Inserts the components in $3 into the cluster $1, in the round that starts at $2. */
const insertion = (idle: boolean): string =>
  `INSERT INTO component (cluster_id, id, key, level, name, node, namespace, workload_kind, workload, pod, labels,
                          host_network, role, run, shard, first_seen_at, last_seen_at, idle_since)
   SELECT $1, nextval('component_id'), key, level, name, node, namespace, "workloadKind", workload, pod, labels,
          "hostNetwork", role, run, shard, $2, ${idle ? `$2, ${NEVER}` : 'NULL, NULL'}
   FROM jsonb_to_recordset($3) AS given (
     key text, level text, name text, node text, namespace text, "workloadKind" text, workload text, pod text,
     labels jsonb, "hostNetwork" boolean, role text, run text, shard integer)`;

/** The SQL statements that change one cluster's catalog in one round. Each is idempotent. */
export class CatalogChanges {
  constructor(
    private readonly transaction: EntityManager,
    private readonly clusterId: number,
    readonly slot: Slot,
  ) {}

  /**
   * Records those of the components that the catalog has never had, and returns their locations by key. It is faster
   * than `upsert`, and has no query plan that could be wrong.
   */
  insertNew(
    upserts: readonly ComponentUpsert[],
    { idle }: { idle: boolean },
  ): Promise<Map<string, RecordedComponent>> {
    return this.record(`${insertion(idle)} ON CONFLICT (cluster_id, key) DO NOTHING`, upserts);
  }

  /**
   * Records components that are new, have changed or have come back, and returns their locations by key. A workload or
   * labels that are unknown now keep their stored values, and labels that change are saved in `past_labels`. With
   * `idle`, the round has only their status.
   */
  upsert(
    upserts: readonly ComponentUpsert[],
    { idle }: { idle: boolean },
  ): Promise<Map<string, RecordedComponent>> {
    const absent = `gone_at < $2${idle ? '' : ` OR (idle_since > ${NEVER} AND idle_since < $2)`}`;
    // PostgreSQL evaluates this once for the whole statement.
    const labelsByKey = `(SELECT jsonb_object_agg(key, labels) FROM jsonb_to_recordset($3) AS given (key text, labels jsonb)
                          WHERE labels IS NOT NULL)`;
    return this.record(
      `WITH stored AS (
         SELECT id, key, labels, gone_at, idle_since FROM component
         WHERE cluster_id = $1 AND key = ANY($4) AND shard <> ${UNMEASURED}
       ), returned AS (
         INSERT INTO component_absence (cluster_id, component_id, starts_at, ends_at, idle)
         SELECT $1, id, CASE WHEN gone_at < $2 THEN gone_at ELSE idle_since END, $2, (gone_at < $2) IS NOT TRUE
         FROM stored WHERE ${absent}
         ON CONFLICT DO NOTHING
       ), relabelled AS (
         INSERT INTO past_labels (cluster_id, component_id, ends_at, labels)
         SELECT $1, id, $2, labels FROM stored WHERE coalesce(${labelsByKey} -> key, labels) IS DISTINCT FROM labels
         ON CONFLICT DO NOTHING
       )
       ${insertion(idle)}
       ON CONFLICT (cluster_id, key) DO UPDATE SET
         name = excluded.name,
         workload_kind = coalesce(excluded.workload_kind, component.workload_kind),
         workload = coalesce(excluded.workload, component.workload),
         labels = coalesce(excluded.labels, component.labels),
         host_network = excluded.host_network,
         role = CASE WHEN excluded.workload IS NULL THEN component.role ELSE excluded.role END,
         run = CASE WHEN excluded.workload IS NULL THEN component.run
               WHEN component.level <> 'WORKLOAD' OR component.run = excluded.run THEN excluded.run END,
         shard = CASE component.shard WHEN ${UNMEASURED} THEN excluded.shard ELSE component.shard END,
         first_seen_at = CASE component.shard WHEN ${UNMEASURED} THEN excluded.first_seen_at
                         ELSE least(excluded.first_seen_at, component.first_seen_at) END,
         ${idle ? BECOME_IDLE : 'last_seen_at = NULL, idle_since = NULL'},
         gone_at = NULL`,
      upserts,
      [upserts.map(({ component }) => component.key)],
    );
  }

  /**
   * Updates the planner's statistics, unless another session is doing so. While they lack a cluster, PostgreSQL takes it
   * to be tiny, and reads all of its rows to find a few.
   */
  async analyze(): Promise<void> {
    await this.transaction.query(
      'ANALYZE (SKIP_LOCKED) component (cluster_id, id, key, level, name, node, namespace, workload, pod, gone_at)',
    );
  }

  /** Records when components were last measured, which an idle component has already. */
  async setLastSeen(components: readonly LastSeen[]): Promise<void> {
    if (components.length === 0) return;
    await this.transaction.query(
      `UPDATE component SET gone_at = seen."end", status = CASE WHEN seen."end" IS NULL THEN status END,
         last_seen_at = CASE WHEN idle_since IS NULL THEN seen.start ELSE last_seen_at END
       FROM unnest($2::bigint[], $3::timestamptz[], $4::timestamptz[]) AS seen (id, start, "end")
       WHERE cluster_id = $1 AND component.id = seen.id AND gone_at IS NULL`,
      [
        this.clusterId,
        components.map(({ id }) => id),
        components.map(({ slot }) => new Date(slot.start)),
        components.map(({ goneAt }) => (goneAt === null ? null : new Date(goneAt))),
      ],
    );
  }

  async setStatuses(components: readonly { id: number; status: string | null }[]): Promise<void> {
    if (components.length === 0) return;
    await this.transaction.query(
      `UPDATE component SET status = given.status FROM unnest($2::bigint[], $3::text[]) AS given (id, status)
       WHERE cluster_id = $1 AND component.id = given.id`,
      [this.clusterId, components.map(({ id }) => id), components.map(({ status }) => status)],
    );
  }

  /**
   * Gives pods that have been scheduled their new key, node and shard, so that each keeps its id. Returns the ids of
   * those that it changed. It skips a pod that an incident has already recorded under the new key.
   */
  async moveToNodes(pods: readonly (ComponentUpsert & { id: number })[]): Promise<number[]> {
    if (pods.length === 0) return [];
    const given = pods.map(({ id, shard, component: { key, node } }) => ({ id, key, node, shard }));
    const [moved] = await this.transaction.query<[{ id: number }[], number]>(
      `UPDATE component SET key = given.key, node = given.node, shard = given.shard
       FROM jsonb_to_recordset($2) AS given (id bigint, key text, node text, shard integer)
       WHERE cluster_id = $1 AND component.id = given.id
         AND NOT EXISTS (SELECT FROM component taken WHERE taken.cluster_id = $1 AND taken.key = given.key)
       RETURNING component.id`,
      [this.clusterId, JSON.stringify(given)],
    );
    return moved.map(({ id }) => id);
  }

  private async record(
    statement: string,
    upserts: readonly ComponentUpsert[],
    moreValues: unknown[] = [],
  ): Promise<Map<string, RecordedComponent>> {
    if (upserts.length === 0) return new Map();
    // With the spread first, V8 would make a hidden class for each object, which only a full garbage collection frees.
    const given = JSON.stringify(upserts.map(({ component, shard }) => ({ shard, ...component })));
    const rows = await this.transaction.query<(RecordedComponent & { key: string })[]>(
      `${statement} RETURNING key, id, level, shard, status`,
      [this.clusterId, new Date(this.slot.start), given, ...moreValues],
    );
    return new Map(rows.map((row) => [row.key, row]));
  }
}
