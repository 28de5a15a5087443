import type { SelectQueryBuilder } from 'typeorm';
import type { LabelSelector } from '#kubernetes';
import type { Level } from '#processing';
import type { Span } from '../rounds/slot.js';
import type { StoredComponent } from './entities.js';

/** Which components; all the conditions given must hold. */
export interface Conditions {
  clusterId: number;
  level: Level;
  /** Alive at some moment of it. */
  during?: Span;
  node?: string;
  namespace?: string;
  /** In any letter case. */
  workloadKind?: string;
  workload?: string;
  pod?: string;
  name?: string;
  /** Part of the name, in any letter case. */
  search?: string;
  selector?: LabelSelector;
  alive?: boolean;
}

type Query = SelectQueryBuilder<StoredComponent>;

const EXACT = ['clusterId', 'level', 'node', 'namespace', 'workload', 'pod', 'name'] as const;

/** The query's alias must be `component`. */
export function applyConditions(query: Query, conditions: Conditions): Query {
  for (const name of EXACT) {
    if (conditions[name] !== undefined)
      query.andWhere(`component.${name} = :${name}`, { [name]: conditions[name] });
  }
  const { during, workloadKind, search, selector = [], alive } = conditions;
  if (workloadKind !== undefined) {
    query.andWhere('lower(component.workloadKind) = :workloadKind', {
      workloadKind: workloadKind.toLowerCase(),
    });
  }
  if (search !== undefined) {
    query.andWhere('strpos(lower(component.name), :search) > 0', { search: search.toLowerCase() });
  }
  if (alive !== undefined) query.andWhere(`component.goneAt IS ${alive ? 'NULL' : 'NOT NULL'}`);
  if (during) {
    query.andWhere(
      `component.firstSeenAt < :end AND (component.goneAt IS NULL OR component.goneAt > :start)
       AND NOT EXISTS (
         SELECT FROM component_absence absence
         WHERE absence.cluster_id = :clusterId AND absence.component_id = component.id
           AND absence.starts_at <= :start AND absence.ends_at >= :end)`,
      { start: new Date(during.start), end: new Date(during.end) },
    );
  }
  for (const [index, { key, operator, values }] of selector.entries()) {
    query.andWhere(labelCondition(operator, `(component.labels ->> :key${index})`, `:values${index}`), {
      [`key${index}`]: key,
      [`values${index}`]: values,
    });
  }
  return query;
}

function labelCondition(operator: LabelSelector[number]['operator'], label: string, values: string): string {
  const number = `CASE WHEN ${label} ~ '^[0-9]+$' THEN CAST(${label} AS numeric) END`;
  switch (operator) {
    case 'exists':
      return `${label} IS NOT NULL`;
    case 'absent':
      return `${label} IS NULL`;
    case 'in':
      return `${label} = ANY(${values})`;
    case 'notin':
      return `(${label} = ANY(${values})) IS NOT TRUE`;
    case 'gt':
      return `${number} > ANY(${values})`;
    case 'lt':
      return `${number} < ANY(${values})`;
  }
}
