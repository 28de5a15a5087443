import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { ComponentInfo } from '#core/processing';
import {
  visibilityTerms,
  type VisibleCluster,
  componentTerms,
  type Span,
  type ComponentMatch,
} from '#core/storage';
import { readPrepared } from '#platform/database';
import type { IncidentKind } from '../incident-kind.js';
import { toSearchText } from '../text.js';
import { SUBJECT_SQL, type Evidence, type IncidentEntity } from './incident.entity.js';

const MAX_RECENT = 2000;

export interface StoredIncident extends Pick<
  IncidentEntity,
  'clusterId' | 'id' | 'kind' | 'at' | 'firstAt' | 'endedAt' | 'componentId' | 'details' | 'whyNoLogs'
> {
  subject: ComponentInfo;
  count: number;
}

/** The conditions of a search for incidents, combined with AND. */
export interface IncidentConditions {
  clusters: readonly VisibleCluster[];
  span: Span;
  match: ComponentMatch;
  alive: boolean | null;
  kinds: readonly IncidentKind[] | null;
  text: string | null;
}

/** An incident's sort key: its time in ms since the epoch, and its id. */
export type IncidentKey = [number, number];

/** Selects a `StoredIncident` from the table `incident`. */
export const INCIDENT_COLUMNS = `cluster_id AS "clusterId", id, kind, at, first_at AS "firstAt", ended_at AS "endedAt",
  component_id AS "componentId", details, why_no_logs AS "whyNoLogs", ${SUBJECT_SQL} AS subject,
  cardinality(merged) + 1 AS count`;
const SELECT = `SELECT ${INCIDENT_COLUMNS} FROM incident`;

function whereClause(
  { clusters, span, match, alive, kinds, text }: IncidentConditions,
  values: unknown[],
): string {
  const parameter = (value: unknown): string => `$${values.push(value)}`;
  const terms = [
    `cluster_id = ANY(${parameter(clusters.map(({ id }) => id))})`,
    `at >= ${parameter(new Date(span.start))} AND at < ${parameter(new Date(span.end))}`,
    ...visibilityTerms(clusters, values),
    ...componentTerms(match, values, { table: 'incident' }),
  ];
  if (kinds) terms.push(`kind = ANY(${parameter(kinds)})`);
  if (alive !== null) {
    terms.push(`${alive ? '' : 'NOT'} EXISTS (SELECT FROM component
      WHERE component.cluster_id = incident.cluster_id AND component.id = component_id AND gone_at IS NULL)`);
  }
  if (text !== null) {
    const wanted = parameter(toSearchText(text));
    terms.push(`(strpos(details_text, ${wanted}) > 0 OR strpos(evidence_text, ${wanted}) > 0)`);
  }
  return `WHERE ${terms.join(' AND ')}`;
}

/** Finds the incidents that have been recorded. */
@Injectable()
export class IncidentReader {
  constructor(private readonly dataSource: DataSource) {}

  /** Returns each subject's newest incident at or after `sinceMs`, which is in ms since the epoch. */
  async recent(
    clusterId: number,
    kind: IncidentKind,
    sinceMs: number,
  ): Promise<{ id: number; at: number; subject: ComponentInfo }[]> {
    const rows = await readPrepared<{ id: number; at: Date; subject: ComponentInfo }>(
      this.dataSource,
      `SELECT * FROM (
         SELECT DISTINCT ON (key) id, at, ${SUBJECT_SQL} AS subject FROM incident
         WHERE cluster_id = $1 AND kind = $2 AND at >= $3 ORDER BY key, at DESC, id DESC
       ) AS newest ORDER BY at DESC, id DESC LIMIT ${MAX_RECENT}`,
      [clusterId, kind, new Date(sinceMs)],
    );
    return rows.map((row) => ({ ...row, at: row.at.getTime() }));
  }

  newestFirst(
    conditions: IncidentConditions,
    limit: number,
    after?: IncidentKey,
    offset = 0,
  ): Promise<StoredIncident[]> {
    const values: unknown[] = after ? [limit, offset, new Date(after[0]), after[1]] : [limit, offset];
    const where = whereClause(conditions, values) + (after ? ' AND (at, id) < ($3, $4)' : '');
    return this.dataSource.query(`${SELECT} ${where} ORDER BY at DESC, id DESC LIMIT $1 OFFSET $2`, values);
  }

  /** Counts the matching incidents, and the deaths and outages that they represent. */
  async count(conditions: IncidentConditions): Promise<{ incidents: number; occurrences: number }> {
    const values: unknown[] = [];
    const [counts] = await this.dataSource.query<[{ incidents: number; occurrences: number }]>(
      `SELECT count(*) AS incidents, count(*) + coalesce(sum(cardinality(merged)), 0) AS occurrences
       FROM incident ${whereClause(conditions, values)}`,
      values,
    );
    return counts;
  }

  async find(clusterIds: readonly number[], id: number): Promise<StoredIncident | undefined> {
    const text = `${SELECT} WHERE cluster_id = ANY($1) AND id = $2`;
    return (await this.dataSource.query<StoredIncident[]>(text, [clusterIds, id]))[0];
  }

  /** Returns the evidence for each id, in the same order. */
  async evidence(clusterId: number, ids: readonly number[]): Promise<(Evidence | null)[]> {
    const rows = await this.dataSource.query<Pick<IncidentEntity, 'id' | 'evidence'>[]>(
      'SELECT id, evidence FROM incident WHERE cluster_id = $1 AND id = ANY($2)',
      [clusterId, ids],
    );
    const byId = new Map(rows.map(({ id, evidence }) => [id, evidence]));
    return ids.map((id) => byId.get(id) ?? null);
  }
}
