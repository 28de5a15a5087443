import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Level } from '#core/processing';
import { readForCluster } from '#platform/database';
import type { ComponentLocation } from '../shards.js';
import { whereClause, type ComponentConditions } from './conditions.js';

/** The containers that share a name, a workload and a pod role. Times are in ms since the epoch. */
export interface ContainerGroup {
  namespace: string;
  workloadKind: string;
  workload: string;
  role: string | null;
  name: string;
  /** Measured containers come first, newest first. The others follow, most recently gone first. */
  members: ComponentLocation[];
  /** How many of the members are still measured. */
  living: number;
  /** The node of each member that is still measured, or of every member if none is. */
  nodes: string[];
  /** How many runs of a batch job the members were part of. */
  runs: number;
  firstSeenAt: number;
  /** The start of the first round that measured `members[0]`. */
  newestSeenFrom: number;
  /** The start of the last round that measured `members[0]`. Null while every round of its shard measures it. */
  lastSeenAt: number | null;
}

/** An idle container counts as gone, because it gives no evidence of usage. */
const MEASURED_UNTIL = 'coalesce(idle_since, gone_at)';
const NEWEST_FIRST = `ORDER BY ${MEASURED_UNTIL} DESC NULLS FIRST, first_seen_at DESC, id DESC`;
const inMs = (time: string): string => `date_part('epoch', ${time}) * 1000`;

/** Groups the catalog's containers by workload, for recommendations. */
@Injectable()
export class ContainerGroups {
  constructor(private readonly dataSource: DataSource) {}

  /** Includes only containers that have been measured and whose workload is known. */
  async find(conditions: Omit<ComponentConditions, 'level'>): Promise<ContainerGroup[]> {
    const level = Level.CONTAINER;
    const values: unknown[] = [];
    const rows = await readForCluster<ContainerGroup & { ids: number[]; shards: number[] }>(
      this.dataSource,
      `SELECT namespace, workload_kind AS "workloadKind", workload, role, name, count(DISTINCT run) AS runs,
              json_agg(id ${NEWEST_FIRST}) AS ids, json_agg(shard ${NEWEST_FIRST}) AS shards,
              coalesce(json_agg(node) FILTER (WHERE ${MEASURED_UNTIL} IS NULL), json_agg(node)) AS nodes,
              count(*) FILTER (WHERE ${MEASURED_UNTIL} IS NULL) AS living, ${inMs('min(first_seen_at)')} AS "firstSeenAt",
              ${inMs(`(array_agg(first_seen_at ${NEWEST_FIRST}))[1]`)} AS "newestSeenFrom",
              ${inMs(`(array_agg(last_seen_at ${NEWEST_FIRST}))[1]`)} AS "lastSeenAt"
       FROM component ${whereClause({ ...conditions, level }, values)} AND workload IS NOT NULL AND shard > 0
         AND (idle_since IS NULL OR idle_since > $${values.push(new Date(conditions.during?.start ?? 0))})
       GROUP BY 1, 2, 3, 4, 5`,
      values,
    );
    return rows.map(({ ids, shards, ...group }) => ({
      ...group,
      members: ids.map((id, index): ComponentLocation => ({ id, level, shard: shards[index] ?? 0 })),
    }));
  }
}
