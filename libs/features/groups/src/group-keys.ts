import { Level } from '#core/processing';
import { ApiError, badInput } from '#platform/api';
import { labelKeyProblem } from '#platform/kubernetes';

const { NODE, NAMESPACE, WORKLOAD, POD, CONTAINER, CLAIM } = Level;
const ANY_LEVEL = Object.values(Level);
const MAX_KEYS = 8;
/** Longer than any valid key. */
const MAX_QUOTED_LENGTH = 340;

/** The levels to which each kind of key applies. */
const LEVELS = {
  cluster: ANY_LEVEL,
  namespace: [NAMESPACE, WORKLOAD, POD, CONTAINER, CLAIM],
  workload: [WORKLOAD, POD, CONTAINER],
  pool: [NODE, WORKLOAD, POD, CONTAINER],
  label: [NODE, NAMESPACE, WORKLOAD, POD, CONTAINER, CLAIM],
  'node-label': [NODE, WORKLOAD, POD, CONTAINER],
  'cluster-label': ANY_LEVEL,
} satisfies Record<string, Level[]>;

type KeyKind = keyof typeof LEVELS;

/** One of the keys in `by`. */
export interface GroupKey {
  kind: KeyKind;
  /** The key of the label, or empty if the kind takes none. */
  label: string;
}

/** One value for each key. Null where the members have none. */
export type GroupValues = (string | null)[];

const isKind = (text: string): text is KeyKind => Object.hasOwn(LEVELS, text);

/** Whether all of a cluster's components have the same value. */
export const isClusterKey = ({ kind }: GroupKey): boolean => kind === 'cluster' || kind === 'cluster-label';

function parseKey(given: string, level: Level): GroupKey {
  const [name = '', ...rest] = given.split(':');
  const [kind, label] = [name.trim().toLowerCase(), rest.join(':').trim()];
  const quoted = JSON.stringify(given.slice(0, MAX_QUOTED_LENGTH));
  if (!isKind(kind) || kind.endsWith('label') !== rest.length > 0) {
    throw badInput(
      `by: ${quoted} is not a key. Use cluster, namespace, workload, pool, label:KEY, node-label:KEY or cluster-label:KEY, such as label:team.`,
    );
  }
  const problem = rest.length > 0 && labelKeyProblem(label);
  if (problem) throw badInput(`by: ${quoted} does not name a label. ${problem}`);
  const levels: Level[] = LEVELS[kind];
  if (!levels.includes(level))
    throw badInput(`by: ${kind} makes no sense for level ${level}; it applies to ${levels.join(', ')}.`);
  return { kind, label };
}

/** Validates the argument `by`. */
export function parseKeys(by: readonly string[], level: Level, seesNodes: boolean): GroupKey[] {
  if (by.length > MAX_KEYS) throw new ApiError('LIMIT_EXCEEDED', `by may have at most ${MAX_KEYS} keys.`);
  const keys = by.map((given) => parseKey(given, level));
  if (!seesNodes && keys.some(({ kind }) => kind === 'node-label')) {
    throw new ApiError(
      'FORBIDDEN',
      "An API key that is limited to namespaces cannot read nodes' labels. Group by pool instead.",
    );
  }
  return keys;
}

/** Returns a node's or cluster's label. Its value may be empty, as that of a node's role is. */
export const ownLabel = (labels: Readonly<Record<string, string>> | null, key: string): string | null =>
  labels && Object.hasOwn(labels, key) ? (labels[key] ?? null) : null;

/** Sorts by the first key, then by the next. Null comes last. */
export function valuesOrder(a: GroupValues, b: GroupValues): number {
  for (const [index, left] of a.entries()) {
    const right = b[index] ?? null;
    if (left !== right) return right === null || (left !== null && left < right) ? -1 : 1;
  }
  return 0;
}
