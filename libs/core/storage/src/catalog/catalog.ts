import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Level, USAGE_SHARE, type Labels, type ComponentInfo } from '#core/processing';
import { entityColumns, findForCluster, readForCluster, readPrepared } from '#platform/database';
import type { Slot } from '../rounds/slot.js';
import type { ComponentLocation } from '../shards.js';
import { UNMEASURED } from './catalog-changes.js';
import { whereClause, type ComponentConditions } from './conditions.js';
import { ComponentEntity, Shard } from './entities.js';
import { inheritedLabelSql } from './inherited-label.js';

/** The key that sorts components by name: name, namespace, pod, id. */
export type NameKey = [string, string, string, number];

export const nameKeyOf = ({ name, namespace, pod, id }: ComponentEntity): NameKey => [
  name,
  namespace ?? '',
  pod ?? '',
  id,
];

/** The pods of one workload that have the same role. */
export interface Replicas extends Pick<ComponentInfo, 'namespace' | 'workloadKind' | 'workload' | 'role'> {
  pods: string[];
}

/** A component's names, location and lifetime. Times are in ms since the epoch, and mean what the entity's do. */
export interface ListedComponent extends Pick<
  ComponentEntity,
  | 'id'
  | 'level'
  | 'shard'
  | 'key'
  | 'name'
  | 'node'
  | 'namespace'
  | 'workloadKind'
  | 'workload'
  | 'pod'
  | 'hostNetwork'
> {
  firstSeenAt: number;
  goneAt: number | null;
  idleSince: number | null;
}

/** The values that each of these columns may have. */
export type NameChoices = Partial<Record<(typeof NAME_COLUMNS)[number], readonly string[]>>;

const NAME_COLUMNS = ['name', 'namespace', 'node', 'pod'] as const;

const NAME_ORDER = ['name', "coalesce(namespace, '')", "coalesce(pod, '')", 'id'];

const MEASURED = `shard <> ${UNMEASURED}`;

const whereMeasured = (conditions: ComponentConditions, values: unknown[]): string =>
  `${whereClause(conditions, values)} AND ${MEASURED}`;

/** Looks up components in the database. A component that was never measured can be found only by its id. */
@Injectable()
export class Catalog {
  private readonly select: string;

  constructor(private readonly dataSource: DataSource) {
    this.select = `SELECT ${entityColumns(dataSource, ComponentEntity)} FROM component`;
  }

  inNameOrder(
    conditions: ComponentConditions,
    limit: number,
    after?: NameKey,
    { offset = 0, descending = false } = {},
  ): Promise<ComponentEntity[]> {
    const values: unknown[] = [];
    const parameter = (value: unknown): string => `$${values.push(value)}`;
    let where = whereMeasured(conditions, values);
    if (after)
      where += ` AND (${NAME_ORDER.join(', ')}) ${descending ? '<' : '>'} (${after.map(parameter).join(', ')})`;
    const order = NAME_ORDER.map((column) => (descending ? `${column} DESC` : column)).join(', ');
    return readForCluster(
      this.dataSource,
      `${this.select} ${where} ORDER BY ${order} LIMIT ${parameter(limit)} OFFSET ${parameter(offset)}`,
      values,
    );
  }

  /** Returns a page of components in order of id. It is several times faster than loading their entities. */
  async list(
    conditions: ComponentConditions,
    choices: NameChoices,
    { after, limit }: { after: number; limit: number },
  ): Promise<ListedComponent[]> {
    const values: unknown[] = [];
    const terms = [whereMeasured(conditions, values), `id > $${values.push(after)}`];
    for (const column of NAME_COLUMNS)
      if (choices[column]) terms.push(`${column} = ANY($${values.push(choices[column])}::text[])`);
    const inMs = (column: string): string => `round(date_part('epoch', ${column}) * 1000)`;
    const [row] = await readForCluster<{ found: ListedComponent[] | null }>(
      this.dataSource,
      `SELECT json_agg(listed ORDER BY id) AS found FROM (
         SELECT id, level, shard, key, name, node, namespace, workload_kind AS "workloadKind", workload, pod,
           host_network AS "hostNetwork", ${inMs('first_seen_at')} AS "firstSeenAt", ${inMs('gone_at')} AS "goneAt",
           ${inMs('idle_since')} AS "idleSince"
         FROM component ${terms.join(' AND ')} ORDER BY id LIMIT $${values.push(limit)}) AS listed`,
      values,
    );
    return row?.found ?? [];
  }

  async count(conditions: ComponentConditions): Promise<number> {
    return (await this.aggregate<{ count: number }>('count(*)', conditions))?.count ?? 0;
  }

  async locate(conditions: ComponentConditions): Promise<ComponentLocation[]> {
    // One row with two arrays is much faster to read than a row for each component.
    const columns = 'array_to_json(array_agg(id)) AS ids, array_to_json(array_agg(shard)) AS shards';
    const found = await this.aggregate<{ ids: number[] | null; shards: number[] }>(columns, conditions);
    return (
      found?.ids?.map((id, index) => ({ id, level: conditions.level, shard: found.shards[index] ?? 0 })) ?? []
    );
  }

  /** Returns the names of the pods that exist now. */
  livingReplicas(cluster: ComponentConditions['cluster']): Promise<Replicas[]> {
    const values: unknown[] = [];
    return readForCluster(
      this.dataSource,
      `SELECT namespace, workload_kind AS "workloadKind", workload, role, json_agg(name) AS pods
       FROM component ${whereMeasured({ cluster, level: Level.POD, alive: true }, values)} GROUP BY 1, 2, 3, 4`,
      values,
    );
  }

  byIds(clusterId: number, ids: readonly number[]): Promise<ComponentEntity[]> {
    return readPrepared(
      this.dataSource,
      `${this.select} WHERE cluster_id = $1 AND id = ANY($2) AND level <> '${USAGE_SHARE}'`,
      [clusterId, ids],
    );
  }

  byKeys(clusterId: number, keys: readonly string[]): Promise<ComponentEntity[]> {
    return readForCluster(
      this.dataSource,
      `${this.select} WHERE cluster_id = $1 AND key = ANY($2::text[]) AND ${MEASURED}`,
      [clusterId, keys],
    );
  }

  /**
   * Returns the ids, by key, of components that existed at the given times. A component that no round has measured is
   * added to the catalog, marked as gone.
   */
  async identify(
    clusterId: number,
    observations: readonly { subject: ComponentInfo; at: number }[],
  ): Promise<Map<string, number>> {
    const measured = await this.byKeys(
      clusterId,
      observations.map(({ subject }) => subject.key),
    );
    const ids = new Map(measured.map(({ key, id }) => [key, id]));
    // Each insert is its own transaction, because one that locked several rows could deadlock with a round.
    for (const { subject, at } of observations.filter(({ subject }) => !ids.has(subject.key))) {
      const [{ id }] = await this.dataSource.query<[{ id: number }]>(
        `INSERT INTO component (cluster_id, id, key, level, name, node, namespace, workload_kind, workload, pod, labels,
                                host_network, role, shard, first_seen_at, last_seen_at, gone_at)
         SELECT $1, nextval('component_id'), given.*, ${UNMEASURED}, $2, $2, $2 FROM jsonb_to_record($3) AS given (
           key text, level text, name text, node text, namespace text, "workloadKind" text, workload text, pod text,
           labels jsonb, "hostNetwork" boolean, role text)
         ON CONFLICT (cluster_id, key) DO UPDATE SET
           last_seen_at = CASE component.shard WHEN ${UNMEASURED} THEN greatest(component.last_seen_at, excluded.last_seen_at)
                          ELSE component.last_seen_at END,
           gone_at = CASE component.shard WHEN ${UNMEASURED} THEN greatest(component.gone_at, excluded.gone_at)
                     ELSE component.gone_at END
         RETURNING id`,
        [clusterId, new Date(at), JSON.stringify(subject)],
      );
      ids.set(subject.key, id);
    }
    return ids;
  }

  /** Returns, by id, those of the given labels that each component has or inherits. */
  async inheritedLabels(
    clusterId: number,
    ids: readonly number[],
    keys: readonly string[],
  ): Promise<Map<number, Labels>> {
    if (ids.length === 0 || keys.length === 0) return new Map();
    const values: unknown[] = [clusterId, ids];
    const pairs = keys.map(
      (key) => `$${values.push(key)}::text, ${inheritedLabelSql({ table: 'component' }, key, values)}`,
    );
    const rows = await readPrepared<{ id: number; labels: Labels }>(
      this.dataSource,
      `SELECT id, jsonb_strip_nulls(jsonb_build_object(${pairs.join(', ')})) AS labels FROM component
       WHERE cluster_id = $1 AND id = ANY($2)`,
      values,
    );
    return new Map(rows.map(({ id, labels }) => [id, labels]));
  }

  /** Returns the labels, by id, that components had at the upgrade from 0.1.0. Newer components are left out. */
  async frozenLabels(clusterId: number, ids: readonly number[]): Promise<Map<number, Labels>> {
    const rows = await this.dataSource.query<{ id: number; labels: Labels }[]>(
      `SELECT id, frozen_labels AS labels FROM component
       WHERE cluster_id = $1 AND id = ANY($2) AND frozen_labels IS NOT NULL`,
      [clusterId, ids],
    );
    return new Map(rows.map(({ id, labels }) => [id, labels]));
  }

  liveComponents(clusterId: number): Promise<ComponentEntity[]> {
    return this.dataSource.query(`${this.select} WHERE cluster_id = $1 AND gone_at IS NULL`, [clusterId]);
  }

  /** Returns the slot of each shard's newest frames. */
  async lastSlots(clusterId: number, shards: readonly number[]): Promise<Map<number, Slot>> {
    const rows = await findForCluster(
      this.dataSource,
      Shard,
      clusterId,
      'shard = ANY($2::integer[])',
      shards,
    );
    return new Map(
      rows.map(({ shard, lastSlot, seconds }) => [shard, { start: lastSlot.getTime(), seconds }]),
    );
  }

  /** Returns the shard of every node that has history, whether or not it still exists. */
  async nodeShards(clusterId: number): Promise<number[]> {
    const [{ shards }] = await this.dataSource.query<[{ shards: number[] | null }]>(
      // A node that was never read has no row in the table `shard`.
      `SELECT json_agg(shard) AS shards FROM (
         SELECT shard FROM shard WHERE cluster_id = $1 AND shard > 0
         UNION SELECT shard FROM component WHERE cluster_id = $1 AND level = 'NODE' AND idle_since IS NOT NULL) AS used`,
      [clusterId],
    );
    return shards ?? [];
  }

  private async aggregate<Row extends object>(
    columns: string,
    conditions: ComponentConditions,
  ): Promise<Row | undefined> {
    const values: unknown[] = [];
    const text = `SELECT ${columns} FROM component ${whereMeasured(conditions, values)}`;
    return (await readForCluster<Row>(this.dataSource, text, values))[0];
  }
}
