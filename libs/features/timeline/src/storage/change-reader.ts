import { Injectable } from '@nestjs/common';
import { isUndefined, omitBy, sum } from 'es-toolkit';
import { DataSource } from 'typeorm';
import { Level, type ComponentInfo } from '#core/processing';
import {
  componentTerms,
  visibilityTerms,
  type VisibleCluster,
  type ComponentMatch,
  type Span,
} from '#core/storage';
import { toStorableText } from '#features/incidents';
import type { ChangeKind } from '../change-kind.js';
import { SOURCES, type ChangeSource, type StoredChange } from './change-sources.js';
import type { MergedPod } from './entities.js';

/** A node's change concerns a pod until this long after the pod's last round, since it may be why the pod ended. */
const AFTER_POD = `interval '10 minutes'`;

/** The conditions of a search of the timeline, combined with AND. */
export interface ChangeConditions {
  clusters: readonly VisibleCluster[];
  span: Span;
  match?: ComponentMatch;
  /** Only the changes that concern this component. */
  around?: ComponentInfo;
  kinds?: readonly ChangeKind[] | null;
  text?: string | null;
}

/** The sort key: the time in ms since the epoch, the index in `SOURCES`, and the row's id. */
export type ChangeKey = [number, number, number];

export interface FoundChange extends StoredChange {
  sortKey: ChangeKey;
  /** Unique over all the tables. */
  publicId: string;
}

type Parameter = (value: unknown) => string;

const parameterOf =
  (values: unknown[]): Parameter =>
  (value) =>
    `$${values.push(value)}`;

/** Whether an entry stands for a pod with these fields, to which it happened within the span. */
function hasPodTerm(pod: Partial<MergedPod>, { start, end }: Span, parameter: Parameter): string {
  const tests = Object.keys(pod).map((field) => `@.${field} == $${field}`);
  const path = `$[*] ? (${tests.join(' && ')} && @.lastAt >= $start && @.at < $end)`;
  return `jsonb_path_exists(pods, ${parameter(path)}::jsonpath, ${parameter({ ...pod, start, end })}::jsonb)`;
}

/** Returns the terms of a filter. An entry that was merged over pods matches each of them, and their nodes. */
function matchTerms(
  { table, listsPods }: ChangeSource,
  { match = {}, span }: ChangeConditions,
  values: unknown[],
) {
  const { node, pod, ...others } = match;
  if (!listsPods || (node ?? pod) === undefined) return componentTerms(match, values, { table });
  const own = componentTerms({ node, pod }, values).join(' AND ');
  const merged = hasPodTerm(omitBy({ node, name: pod }, isUndefined), span, parameterOf(values));
  return [...componentTerms(others, values, { table }), `(${own} OR ${merged})`];
}

function aroundTerm(
  component: ComponentInfo,
  { table, at, lastAt, listsPods }: ChangeSource,
  span: Span,
  parameter: Parameter,
): string {
  const { level, key, name, node, namespace, workloadKind, workload, pod } = component;
  const ofWorkload = (row: string): string =>
    `${row}.namespace = ${parameter(namespace)} AND ${row}.workload = ${parameter(workload)}
     AND ${row}.workload_kind = ${parameter(workloadKind)}`;
  const orHasPod = (fields: Partial<MergedPod>): string =>
    listsPods ? `OR ${hasPodTerm(fields, span, parameter)}` : '';
  switch (level) {
    case Level.CLUSTER:
      return 'true';
    case Level.NAMESPACE:
      return `namespace = ${parameter(namespace)}`;
    case Level.NODE:
      return `(node = ${parameter(node)} ${orHasPod({ node })})`;
    case Level.CLAIM:
      return `key = ${parameter(key)}`;
    case Level.WORKLOAD:
      return `(${ofWorkload(table)} OR level = '${Level.NODE}' AND EXISTS (
        SELECT FROM component AS own WHERE own.cluster_id = ${table}.cluster_id AND ${ofWorkload('own')}
          AND own.level = '${Level.POD}' AND own.node = ${table}.node AND own.first_seen_at <= ${table}.${lastAt}
          AND (own.gone_at IS NULL OR own.gone_at + ${AFTER_POD} >= ${table}.${at})))`;
    case Level.POD:
    case Level.CONTAINER: {
      const own = level === Level.POD ? 'true' : `(level = '${Level.POD}' OR name = ${parameter(name)})`;
      const [, , uid = ''] = key.split('/');
      // A StatefulSet reuses its pods' names, and a pod's key gains a node when it is scheduled, so the UID decides.
      const isThisPod = `split_part(key, '/', 3) = ${parameter(uid)}`;
      return `(namespace = ${parameter(namespace)} AND pod = ${parameter(pod)} AND ${isThisPod} AND ${own}
        OR level = '${Level.WORKLOAD}' AND ${ofWorkload(table)} OR level = '${Level.NODE}' AND node = ${parameter(node)}
        ${orHasPod({ name: pod ?? '', uid })})`;
    }
  }
}

function fromClause(source: ChangeSource, conditions: ChangeConditions, values: unknown[]): string {
  const { clusters, span, around, kinds, text } = conditions;
  const parameter = parameterOf(values);
  const terms = [
    `cluster_id = ANY(${parameter(clusters.map(({ id }) => id))})`,
    `${source.lastAt} >= ${parameter(new Date(span.start))} AND ${source.at} < ${parameter(new Date(span.end))}`,
    ...visibilityTerms(clusters, values),
    ...matchTerms(source, conditions, values),
  ];
  if (around) terms.push(aroundTerm(around, source, span, parameter));
  if (kinds && source.kinds.length > 1) terms.push(`kind = ANY(${parameter(kinds)})`);
  if (text) {
    const searched = `concat_ws(' ', namespace, workload, pod, name, ${source.text})`;
    const wanted = `${parameter(toStorableText(text))}::text`;
    terms.push(`strpos(lower(${searched} COLLATE "C"), lower(${wanted} COLLATE "C")) > 0`);
  }
  return `FROM ${source.table} WHERE ${terms.join(' AND ')}`;
}

const sourcesOf = ({ kinds }: ChangeConditions): ChangeSource[] =>
  SOURCES.filter((source) => !kinds || source.kinds.some((kind) => kinds.includes(kind)));

/** Finds the entries of the timeline. */
@Injectable()
export class ChangeReader {
  constructor(private readonly dataSource: DataSource) {}

  async newestFirst(conditions: ChangeConditions, limit: number, after?: ChangeKey): Promise<FoundChange[]> {
    const found = await Promise.all(
      sourcesOf(conditions).map((source) => this.read(source, conditions, limit, after)),
    );
    return found
      .flat()
      .sort(({ sortKey: a }, { sortKey: b }) => b[0] - a[0] || b[1] - a[1] || b[2] - a[2])
      .slice(0, limit);
  }

  async count(conditions: ChangeConditions): Promise<number> {
    const counts = sourcesOf(conditions).map(async (source) => {
      const values: unknown[] = [];
      const text = `SELECT count(*) ${fromClause(source, conditions, values)}`;
      return (await this.dataSource.query<[{ count: number }]>(text, values))[0].count;
    });
    return sum(await Promise.all(counts));
  }

  private async read(
    source: ChangeSource,
    conditions: ChangeConditions,
    limit: number,
    after: ChangeKey | undefined,
  ): Promise<FoundChange[]> {
    const { name, table, at, columns } = source;
    const index = SOURCES.indexOf(source);
    const values: unknown[] = after ? [limit, new Date(after[0]), after[1], after[2]] : [limit];
    const rows = await this.dataSource.query<never[]>(
      `SELECT ${columns} ${fromClause(source, conditions, values)}
         ${after ? `AND (${at}, ${index}, id) < ($2, $3, $4)` : ''}
       ORDER BY ${table}.${at} DESC, id DESC LIMIT $1`,
      values,
    );
    return rows.map((row) => {
      const change = source.toChange(row);
      return {
        ...change,
        sortKey: [change.at.getTime(), index, change.id],
        publicId: `${name}-${change.id}`,
      };
    });
  }
}
