import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Level } from '#core/processing';
import { entityColumns } from '#platform/database';
import { visibilityTerms, type VisibleCluster } from './conditions.js';
import { ComponentEntity } from './entities.js';

export interface NameQuery {
  clusters: readonly (VisibleCluster & { name: string })[];
  /**
   * Lowercase words. Each must occur in the component's name, its namespace or its cluster's name, and at least one
   * must occur in the component's name.
   */
  words: readonly string[];
}

/** The levels that are searched, in the order in which equally good matches are listed. */
const LEVELS = [Level.NAMESPACE, Level.WORKLOAD, Level.NODE, Level.CLAIM, Level.POD];

/** Components that are equal in these columns share a dashboard page, such as the recreated pods of a StatefulSet. */
const SAME_NAME_COLUMNS = `name, cluster_id, level, namespace, CASE level WHEN '${Level.WORKLOAD}' THEN workload_kind END`;

const sameNameKey = ({ name, clusterId, level, namespace, workloadKind }: ComponentEntity): string =>
  JSON.stringify([name, clusterId, level, namespace, level === Level.WORKLOAD && workloadKind]);

/** With more matches than this, looking up each name would be slower than reading the table. */
const MAX_LISTED_NAMES = 5000;

/** Returns a SQL condition that the name contains any of the words, and appends its parameters to `values`. */
const nameHasAny = (words: readonly string[], values: unknown[]): string =>
  `(${words.map((word) => `strpos(lower(name), $${values.push(word)}) > 0`).join(' OR ')})`;

interface SearchStep {
  condition: string;
  order: string;
}

/** Sorts matches by level, then by name. In the search query, $1 holds the search words and $2 the levels. */
const BY_LEVEL = 'array_position($2, level), name, namespace, cluster_id';
const STEPS: SearchStep[] = [
  { condition: 'name = ANY($1)', order: `gone_at IS NOT NULL, ${BY_LEVEL}` },
  { condition: `gone_at IS NULL AND level <> '${Level.POD}'`, order: `NOT name ^@ ANY($1), ${BY_LEVEL}` },
  { condition: `gone_at IS NULL AND level = '${Level.POD}'`, order: `NOT name ^@ ANY($1), ${BY_LEVEL}` },
  {
    condition: 'gone_at IS NOT NULL',
    order: `level = '${Level.POD}', NOT name ^@ ANY($1), gone_at DESC, ${BY_LEVEL}`,
  },
];

/** Finds components anywhere in the fleet by parts of their names. */
@Injectable()
export class NameSearch {
  constructor(private readonly dataSource: DataSource) {}

  /**
   * Returns exact matches first, then existing components, then deleted ones. Each step reads more rows than the one
   * before, so it runs only if `limit` has not been reached. If several components share a name, only the latest is
   * returned.
   */
  async find(query: NameQuery, limit: number): Promise<ComponentEntity[]> {
    const found = new Map<string, ComponentEntity>();
    const names = await this.matchingNames(query);
    if (names?.length === 0) return [];
    for (const step of STEPS) {
      if (found.size >= limit) break;
      for (const component of await this.read(query, names, step, limit)) {
        const key = sameNameKey(component);
        if (!found.has(key)) found.set(key, component);
      }
    }
    return [...found.values()].slice(0, limit);
  }

  /** Returns the names that contain any of the words, or null if there are too many. It reads only an index. */
  private async matchingNames({ clusters, words }: NameQuery): Promise<string[] | null> {
    const values: unknown[] = [clusters.map(({ id }) => id), LEVELS];
    const rows = await this.dataSource.query<{ name: string }[]>(
      `SELECT name FROM component WHERE cluster_id = ANY($1) AND level = ANY($2) AND ${nameHasAny(words, values)}
       ORDER BY cluster_id, level, name LIMIT ${MAX_LISTED_NAMES + 1}`,
      values,
    );
    return rows.length > MAX_LISTED_NAMES ? null : rows.map(({ name }) => name);
  }

  private async read(
    { clusters, words }: NameQuery,
    names: string[] | null,
    { condition, order }: SearchStep,
    limit: number,
  ): Promise<ComponentEntity[]> {
    const values: unknown[] = [words, LEVELS];
    const parameter = (value: unknown): string => `$${values.push(value)}`;
    const has = (column: string, word: string): string => `strpos(lower(${column}), ${parameter(word)}) > 0`;
    const clustersWith = (word: string): string =>
      parameter(clusters.filter(({ name }) => name.toLowerCase().includes(word)).map(({ id }) => id));
    const inCluster = `cluster_id = ANY(${parameter(clusters.map(({ id }) => id))})`;
    const terms = [
      inCluster,
      'level = ANY($2)',
      condition,
      ...visibilityTerms(clusters, values),
      names ? `name = ANY(${parameter(names)})` : nameHasAny(words, values),
      ...words.map(
        (word) =>
          `(${has('name', word)} OR ${has('namespace', word)} OR cluster_id = ANY(${clustersWith(word)}))`,
      ),
    ];
    // Only the columns that decide the order are sorted, since labels make whole rows wide.
    const best = await this.dataSource.query<{ id: number }[]>(
      `SELECT id FROM (
         SELECT DISTINCT ON (${SAME_NAME_COLUMNS}) id, cluster_id, level, name, namespace, gone_at FROM component
         WHERE ${terms.join(' AND ')} ORDER BY ${SAME_NAME_COLUMNS}, gone_at DESC
       ) AS latest ORDER BY ${order}, id LIMIT ${parameter(limit)}`,
      values,
    );
    if (best.length === 0) return [];
    return this.dataSource.query(
      `SELECT ${entityColumns(this.dataSource, ComponentEntity)} FROM component
       WHERE cluster_id = ANY($1) AND id = ANY($2) ORDER BY array_position($2, id)`,
      [clusters.map(({ id }) => id), best.map(({ id }) => id)],
    );
  }
}
