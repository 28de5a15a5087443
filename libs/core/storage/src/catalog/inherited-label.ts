// The SQL form of `selectableLabel`, over the labels that the catalog last saw. A test compares the two.
import { Level, USAGE_SHARE, type StoredLevel } from '#core/processing';
import { isGeneratedLabel, isVersionLabel } from '#platform/kubernetes';

type ParentLevel = typeof Level.NAMESPACE | typeof Level.WORKLOAD;

/** The rows whose labels are wanted. They are in a table with `cluster_id` and `ComponentColumns`. */
export interface LabeledRows {
  table: string;
  /** Their level, if they all have the same. */
  level?: StoredLevel;
  /**
   * For rows of one cluster: returns SQL that narrows `component` to those that can be their parents. The parents are
   * then read once, which for many rows is far cheaper than two lookups for each.
   */
  parentTerms?: () => string;
}

const INHERITING_LEVELS: StoredLevel[] = [Level.WORKLOAD, Level.POD, Level.CONTAINER, Level.CLAIM];

/** `key` is the SQL of the label's key, here and below. */
function ofParent({ table, parentTerms }: LabeledRows, level: ParentLevel, key: string): string {
  const parentKey =
    level === Level.NAMESPACE
      ? `'namespace/' || ${table}.namespace`
      : `'workload/' || ${table}.namespace || '/' || ${table}.workload_kind || '/' || ${table}.workload`;
  return parentTerms
    ? `(SELECT jsonb_object_agg(key, labels -> ${key}) FROM component AS parent
        WHERE ${parentTerms()} AND level = '${level}' AND labels ->> ${key} IS NOT NULL) ->> (${parentKey})`
    : `(SELECT labels ->> ${key} FROM component AS parent
        WHERE cluster_id = ${table}.cluster_id AND key = ${parentKey})`;
}

/** Many teams label only the pod template. Pods expire long before their workload, but its usage shares do not. */
function ofNewestPod({ table }: LabeledRows, key: string): string {
  const newest = (level: StoredLevel, order: string): string =>
    `(SELECT labels FROM component AS part
      WHERE cluster_id = ${table}.cluster_id AND namespace = ${table}.namespace AND workload = ${table}.workload
        AND workload_kind = ${table}.workload_kind AND level = '${level}' AND labels IS NOT NULL
      ORDER BY ${order} LIMIT 1)`;
  return `CASE ${table}.level WHEN '${Level.WORKLOAD}'
    THEN coalesce(${newest(Level.POD, 'id DESC')}, ${newest(USAGE_SHARE, 'gone_at DESC, id DESC')}) ->> ${key} END`;
}

/**
 * Returns SQL for the value that a label has in each row, and appends its parameters to `values`. Finding an inherited
 * label that is empty takes a second lookup, so it may be null unless `findsEmpty` is set.
 */
export function inheritedLabelSql(
  rows: LabeledRows,
  labelKey: string,
  values: unknown[],
  findsEmpty = false,
): string {
  const { table, level } = rows;
  const key = `$${values.push(labelKey)}::text`;
  const own = `(${table}.labels ->> ${key})`;
  if (isGeneratedLabel(labelKey) || (level && !INHERITING_LEVELS.includes(level))) return own;

  const sources = [own];
  if (level !== Level.WORKLOAD && level !== Level.CLAIM) {
    const workload = ofParent(rows, Level.WORKLOAD, key);
    // A workload that is made of separate Jobs or bare pods has the labels of only its latest run.
    sources.push(`CASE WHEN ${table}.workload_kind <> 'Pod' THEN ${workload} END`);
    if (!isVersionLabel(labelKey))
      sources.unshift(`CASE WHEN ${table}.workload_kind NOT IN ('Job', 'Pod') THEN ${workload} END`);
  }
  if (!level || level === Level.WORKLOAD) sources.push(ofNewestPod(rows, key));
  sources.push(ofParent(rows, Level.NAMESPACE, key));
  const withValues = sources.map((source) => `nullif(${source}, '')`);
  return `coalesce(${[...withValues, ...(findsEmpty ? sources : [])].join(', ')})`;
}
