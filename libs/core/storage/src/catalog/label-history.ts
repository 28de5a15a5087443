import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { USAGE_SHARE, type ComponentInfo, type Labels } from '#core/processing';
import { groupBy, TimeSlice, type PastLabels } from '#platform/common';
import { readForCluster } from '#platform/database';
import type { Span } from '../rounds/slot.js';
import type { ComponentLocation } from '../shards.js';
import { UNMEASURED } from './catalog-changes.js';
import { whereClause, type ComponentConditions } from './conditions.js';

type Place = Pick<ComponentInfo, 'key' | 'name' | 'node' | 'namespace' | 'workloadKind' | 'workload' | 'run'>;

/** A component, with the span in which it existed and the labels that it had. */
export interface LabelledComponent extends ComponentLocation, Place, Span {
  labels: Labels | null;
  /** Oldest first. */
  pastLabels: readonly PastLabels[];
}

type LabelConditions = ComponentConditions & { during: Span; ids?: readonly number[] };

const NO_PAST_LABELS: readonly PastLabels[] = [];

const inMs = (column: string): string => `date_part('epoch', ${column}) * 1000`;

/** Selects the labels with these keys, or all if there is no list. */
function labelsColumn(keys: readonly string[] | undefined, values: unknown[]): string {
  if (!keys) return 'labels';
  const pairs = keys.map((key) => {
    const parameter = `$${values.push(key)}::text`;
    return `jsonb_build_object(${parameter}, labels -> ${parameter})`;
  });
  return pairs.length === 0 ? 'NULL AS labels' : `jsonb_strip_nulls(${pairs.join(' || ')}) AS labels`;
}

/** Looks up components with their labels as they were at each time. */
@Injectable()
export class LabelHistory {
  constructor(private readonly dataSource: DataSource) {}

  /** Returns the matches in order of id. With `keys`, other labels are left out, which is much faster. */
  async find(conditions: LabelConditions, keys?: readonly string[]): Promise<LabelledComponent[]> {
    const values: unknown[] = [];
    let where = whereClause(conditions, values);
    if (conditions.ids) where += ` AND id = ANY($${values.push(conditions.ids)})`;
    const found = await readForCluster<LabelledComponent>(
      this.dataSource,
      `SELECT id, level, shard, key, name, node, namespace, workload_kind AS "workloadKind", workload, run,
         ${inMs('first_seen_at')} AS start, coalesce(${inMs('gone_at')}, 'Infinity') AS "end",
         ${labelsColumn(keys, values)}, NULL AS "pastLabels"
       FROM component ${where} AND shard <> ${UNMEASURED}`,
      values,
    );
    // The past is read second, so that labels that are replaced in between are not lost. A share's labels never change.
    const hasPast = conditions.level !== USAGE_SHARE && keys?.length !== 0 && found.length > 0;
    const past = hasPast ? await this.pastLabels(conditions, found, keys) : undefined;
    await new TimeSlice().forEach(found, (component) => {
      component.pastLabels = past?.get(component.id) ?? NO_PAST_LABELS;
    });
    return found.sort((a, b) => a.id - b.id);
  }

  /** Returns where the matches are stored, by key. This is much faster than `find`. */
  async locateByKey(conditions: ComponentConditions): Promise<Map<string, ComponentLocation>> {
    const values: unknown[] = [];
    const [found] = await readForCluster<{ keys: string[] | null; ids: number[]; shards: number[] }>(
      this.dataSource,
      `SELECT to_json(array_agg(key)) AS keys, to_json(array_agg(id)) AS ids, to_json(array_agg(shard)) AS shards
       FROM component ${whereClause(conditions, values)} AND shard <> ${UNMEASURED}`,
      values,
    );
    const { level } = conditions;
    return new Map(
      found?.keys?.map((key, index) => [
        key,
        { id: found.ids[index] ?? 0, level, shard: found.shards[index] ?? 0 },
      ]),
    );
  }

  /** Returns the usage shares without their ids. Those that differ only in node class or in other labels come once. */
  async distinctShares(
    conditions: Omit<ComponentConditions, 'level'>,
    keys: readonly string[],
  ): Promise<Pick<LabelledComponent, 'name' | 'namespace' | 'workloadKind' | 'workload' | 'labels'>[]> {
    const values: unknown[] = [];
    const where = whereClause({ ...conditions, level: USAGE_SHARE }, values);
    // Text is much faster to compare than jsonb, and one row is much faster to send than many.
    const labels = keys.map((key) => `labels ->> $${values.push(key)}::text`);
    const columns = ['name', 'namespace', 'workload_kind', 'workload', ...labels].join(', ');
    const [found] = await readForCluster<{ shares: [string, ...(string | null)[]][] }>(
      this.dataSource,
      `SELECT to_json(ARRAY(SELECT to_json(ARRAY[${columns}]) FROM component ${where} GROUP BY ${columns})) AS shares`,
      values,
    );
    return (found?.shares ?? []).map(
      ([name, namespace = null, workloadKind = null, workload = null, ...own]) => ({
        name,
        namespace,
        workloadKind,
        workload,
        labels: Object.fromEntries(
          keys.map((key, index) => [key, own[index]]).filter(([, value]) => value !== null),
        ) as Labels,
      }),
    );
  }

  private async pastLabels(
    { cluster, during }: LabelConditions,
    components: readonly ComponentLocation[],
    keys: readonly string[] | undefined,
  ) {
    const values: unknown[] = [cluster.id, new Date(during.start), components.map(({ id }) => id)];
    const rows = await readForCluster<PastLabels & { id: number }>(
      this.dataSource,
      `SELECT component_id AS id, ${inMs('ends_at')} AS "endsAt", ${labelsColumn(keys, values)}
       FROM past_labels WHERE cluster_id = $1 AND ends_at > $2 AND component_id = ANY($3) ORDER BY ends_at`,
      values,
    );
    return groupBy(rows, ({ id }) => id);
  }
}
