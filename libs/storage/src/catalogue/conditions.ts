import { matchesSelector, type LabelSelector } from '#kubernetes';
import type { Level, Subject } from '#processing';
import type { Span } from '../rounds/slot.js';

/** All the conditions given must hold. */
export interface SubjectMatch {
  level?: Level;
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
}

/** Each reader must say through whose eyes it looks. */
export interface VisibleCluster {
  id: number;
  /** Null: the whole cluster. */
  visibleNamespaces: readonly string[] | null;
}

/** Which components. */
export interface Conditions extends SubjectMatch {
  cluster: VisibleCluster;
  level: Level;
  /** Alive at some moment of it. */
  during?: Span;
  alive?: boolean;
}

const EXACT = ['level', 'node', 'namespace', 'workload', 'pod', 'name'] as const;

/** The terms of a WHERE clause for a table with `SubjectColumns`. It adds its parameters to `values`. */
export function subjectTerms(match: SubjectMatch, values: unknown[]): string[] {
  const parameter = (value: unknown): string => `$${values.push(value)}`;
  const { workloadKind, search, selector = [] } = match;
  const terms = EXACT.filter((name) => match[name] !== undefined).map(
    (name) => `${name} = ${parameter(match[name])}`,
  );
  if (workloadKind !== undefined)
    terms.push(`lower(workload_kind) = ${parameter(workloadKind.toLowerCase())}`);
  if (search !== undefined) terms.push(`strpos(lower(name), ${parameter(search.toLowerCase())}) > 0`);
  for (const { key, operator, values: wanted } of selector) {
    terms.push(labelCondition(operator, `(labels ->> ${parameter(key)}::text)`, () => parameter(wanted)));
  }
  return terms;
}

/** Keeps to the namespaces that a caller may see, which leaves out nodes and clusters. */
export const namespaceTerms = (visible: readonly string[] | null, values: unknown[]): string[] =>
  visible ? [`namespace = ANY($${values.push(visible)})`] : [];

/** The same test, of a subject in memory. */
export function matchesSubject(match: SubjectMatch, subject: Subject): boolean {
  const { workloadKind, search, selector } = match;
  return (
    EXACT.every((name) => match[name] === undefined || match[name] === subject[name]) &&
    (workloadKind === undefined || workloadKind.toLowerCase() === subject.workloadKind?.toLowerCase()) &&
    (search === undefined || subject.name.toLowerCase().includes(search.toLowerCase())) &&
    (!selector || matchesSelector(selector, subject.labels))
  );
}

/** The WHERE clause for the table `component`. It adds its parameters to `values`. */
export function whereClause(conditions: Conditions, values: unknown[]): string {
  const parameter = (value: unknown): string => `$${values.push(value)}`;
  const { during, alive } = conditions;
  const cluster = parameter(conditions.cluster.id);
  const terms = [
    `cluster_id = ${cluster}`,
    ...namespaceTerms(conditions.cluster.visibleNamespaces, values),
    ...subjectTerms(conditions, values),
  ];
  if (alive !== undefined) terms.push(`gone_at IS ${alive ? 'NULL' : 'NOT NULL'}`);
  if (during) {
    const [start, end] = [parameter(new Date(during.start)), parameter(new Date(during.end))];
    terms.push(
      `first_seen_at < ${end} AND (gone_at IS NULL OR gone_at > ${start})`,
      `NOT EXISTS (SELECT FROM component_absence absence
         WHERE absence.cluster_id = ${cluster} AND component_id = id AND starts_at <= ${start} AND ends_at >= ${end})`,
    );
  }
  return `WHERE ${terms.join(' AND ')}`;
}

function labelCondition(
  operator: LabelSelector[number]['operator'],
  label: string,
  values: () => string,
): string {
  const number = `CASE WHEN ${label} ~ '^[0-9]+$' THEN CAST(${label} AS numeric) END`;
  switch (operator) {
    case 'exists':
      return `${label} IS NOT NULL`;
    case 'absent':
      return `${label} IS NULL`;
    case 'in':
      return `${label} = ANY(${values()})`;
    case 'notin':
      return `(${label} = ANY(${values()})) IS NOT TRUE`;
    case 'gt':
      return `${number} > ANY(${values()})`;
    case 'lt':
      return `${number} < ANY(${values()})`;
  }
}
