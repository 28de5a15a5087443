import { Level, type StoredLevel, type ComponentInfo } from '#core/processing';
import { groupBy } from '#platform/common';
import { matchesSelector, type LabelSelector } from '#platform/kubernetes';
import type { Span } from '../rounds/slot.js';
import { inheritedLabelSql, type LabeledRows } from './inherited-label.js';

/** A filter on components. Every condition that is set must hold. */
export interface ComponentMatch {
  level?: StoredLevel;
  node?: string;
  namespace?: string;
  /** Matches a component in any of these namespaces. */
  namespaces?: readonly string[];
  /** Case-insensitive. */
  workloadKind?: string;
  workload?: string;
  pod?: string;
  /** A pod's component id. It matches the pod and its containers. */
  podId?: number;
  /** The component's own id. */
  id?: number;
  name?: string;
  /** A case-insensitive substring of the name. */
  search?: string;
  selector?: LabelSelector;
}

/** A cluster as one caller may see it. Every catalog query takes one, so none can omit the caller's limits. */
export interface VisibleCluster {
  id: number;
  /** The namespaces that the caller may see, or null if it may see the whole cluster. */
  visibleNamespaces: readonly string[] | null;
}

/** Selects components of one level in one cluster. */
export interface ComponentConditions extends ComponentMatch {
  cluster: VisibleCluster;
  level: StoredLevel;
  /** Matches components that existed at any time in this span. */
  during?: Span;
  alive?: boolean;
}

const EXACT = ['level', 'node', 'namespace', 'workload', 'pod', 'name'] as const;

/** A container's key is its pod's key, a slash and its name. */
const POD_KEY = `CASE level WHEN '${Level.CONTAINER}' THEN left(key, -length(name) - 1) ELSE key END`;

/**
 * Returns the terms of a WHERE clause for a table with `cluster_id` and `ComponentColumns`, and appends their
 * parameters to `values`. With `inheriting`, a selector also matches the labels that the rows inherit.
 */
export function componentTerms(match: ComponentMatch, values: unknown[], inheriting?: LabeledRows): string[] {
  const parameter = (value: unknown): string => `$${values.push(value)}`;
  const { namespaces, id, podId, workloadKind, search, selector = [] } = match;
  // Thousands of containers may have one name. The expression makes PostgreSQL use the index on the pod instead.
  const hasPod = match.pod !== undefined || podId !== undefined;
  const terms = EXACT.filter((column) => match[column] !== undefined).map(
    (column) => `${column === 'name' && hasPod ? "name || ''" : column} = ${parameter(match[column])}`,
  );
  terms.push(...namespaceTerms(namespaces ?? null, values));
  if (id !== undefined)
    terms.push(`(cluster_id, key) IN (SELECT cluster_id, key FROM component WHERE id = ${parameter(id)})`);
  if (podId !== undefined) {
    // The pod's name is compared too, so that the index on it can be used.
    terms.push(
      `(cluster_id, pod, ${POD_KEY}) IN (SELECT cluster_id, pod, key FROM component WHERE id = ${parameter(podId)})`,
    );
  }
  if (workloadKind !== undefined)
    terms.push(`lower(workload_kind) = ${parameter(workloadKind.toLowerCase())}`);
  if (search !== undefined) terms.push(`strpos(lower(name), ${parameter(search.toLowerCase())}) > 0`);
  for (const { key, operator, values: wanted } of selector) {
    const findsEmpty = operator === 'exists' || operator === 'absent' || wanted.includes('');
    const label = inheriting
      ? inheritedLabelSql(inheriting, key, values, findsEmpty)
      : `(labels ->> ${parameter(key)}::text)`;
    terms.push(labelCondition(operator, label, () => parameter(wanted)));
  }
  return terms;
}

/** Returns the terms that limit a query to some namespaces, which excludes nodes and clusters. Null is no limit. */
const namespaceTerms = (visible: readonly string[] | null, values: unknown[]): string[] =>
  visible ? [`namespace = ANY($${values.push(visible)})`] : [];

/**
 * Returns the terms that limit each cluster's rows to its own visible namespaces. The query must also keep to these
 * clusters.
 */
export function visibilityTerms(clusters: readonly VisibleCluster[], values: unknown[]): string[] {
  const groups = [
    ...groupBy(clusters, ({ visibleNamespaces }) => JSON.stringify(visibleNamespaces)).values(),
  ];
  const termsOf = (alike: readonly VisibleCluster[] = []) =>
    namespaceTerms(alike[0]?.visibleNamespaces ?? null, values);
  if (groups.length <= 1) return termsOf(groups[0]);
  const choices = groups.map((alike) =>
    [`cluster_id = ANY($${values.push(alike.map(({ id }) => id))})`, ...termsOf(alike)].join(' AND '),
  );
  return [`(${choices.join(' OR ')})`];
}

/**
 * The in-memory equivalent of `componentTerms`. It ignores `id` and `podId`, which only the database knows, and inherits
 * no labels.
 */
export function matchesComponent(match: ComponentMatch, component: ComponentInfo): boolean {
  const { namespaces, workloadKind, search, selector } = match;
  return (
    EXACT.every((name) => match[name] === undefined || match[name] === component[name]) &&
    (!namespaces || namespaces.includes(component.namespace ?? '')) &&
    (workloadKind === undefined || workloadKind.toLowerCase() === component.workloadKind?.toLowerCase()) &&
    (search === undefined || component.name.toLowerCase().includes(search.toLowerCase())) &&
    (!selector || matchesSelector(selector, component.labels))
  );
}

/** Returns the WHERE clause for the table `component`, and appends its parameters to `values`. */
export function whereClause(conditions: ComponentConditions, values: unknown[]): string {
  const parameter = (value: unknown): string => `$${values.push(value)}`;
  const { level, namespace, namespaces, during, alive } = conditions;
  const cluster = parameter(conditions.cluster.id);
  const parentTerms = (): string =>
    [
      `cluster_id = ${cluster}`,
      ...componentTerms({ namespace, namespaces }, values),
      ...(during ? [`(gone_at IS NULL OR gone_at > ${parameter(new Date(during.start))})`] : []),
    ].join(' AND ');
  const isFew = (conditions.id ?? conditions.podId ?? conditions.pod ?? conditions.node) !== undefined;
  const terms = [
    `cluster_id = ${cluster}`,
    ...namespaceTerms(conditions.cluster.visibleNamespaces, values),
    ...componentTerms(conditions, values, { table: 'component', level, ...(!isFew && { parentTerms }) }),
  ];
  if (alive !== undefined) terms.push(`gone_at IS ${alive ? 'NULL' : 'NOT NULL'}`);
  if (during) {
    const [start, end] = [parameter(new Date(during.start)), parameter(new Date(during.end))];
    terms.push(
      `first_seen_at < ${end} AND (gone_at IS NULL OR gone_at > ${start})`,
      `NOT EXISTS (SELECT FROM component_absence absence
         WHERE absence.cluster_id = ${cluster} AND component_id = id AND NOT idle
           AND starts_at <= ${start} AND ends_at >= ${end})`,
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
