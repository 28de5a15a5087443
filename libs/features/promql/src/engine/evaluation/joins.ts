import { PromqlError } from '../errors.js';
import { formatLabels } from '../formatting.js';
import { labelValue } from '../matchers.js';
import { isComparison, isGroupedBy, type Operation } from '../parsing/tree.js';
import type { Labels } from '../source.js';
import { combine } from './arithmetic.js';
import { SERIES_WORK, type Budget } from './budget.js';
import { filterLabels, groupLabels, labelsKey, signature, withLabel } from './labels.js';
import { ABSENT, groupRows, makeRow, mapValues, overlay, valueAt, type Row, type Span } from './rows.js';

/** `and`, `or` and `unless`. */
export async function applySetOperator(
  { operator, matching }: Operation,
  left: Row[],
  right: Row[],
  budget: Budget,
): Promise<Row[]> {
  const [filtered, others] = operator === 'or' ? [right, left] : [left, right];
  const keepsMatched = operator === 'and';
  const masks = new Map<string, Span>();
  for (const [key, group] of await groupRows(others, budget, (labels) => signature(labels, matching))) {
    masks.set(key, await overlay(group, budget));
  }
  const kept = await budget.map(filtered, (row) => {
    const mask = masks.get(signature(row.labels, matching));
    if (!mask) return keepsMatched ? null : row;
    const span = mapValues(row, budget, (value, step) =>
      (valueAt(mask, step) !== ABSENT) === keepsMatched ? value : ABSENT,
    );
    return makeRow(row.labels, row.dropsName, span);
  });
  return operator === 'or' ? left.concat(kept) : kept;
}

function resultLabels(
  { operator, matching, many, include }: Operation,
  ofMany: Labels,
  ofOne: Labels,
): Labels {
  const keepsName = isComparison(operator);
  let labels: Labels = filterLabels(ofMany, (name) =>
    name === '__name__'
      ? keepsName && (!!many || matching.only === matching.names.includes(name))
      : !!many || isGroupedBy(matching, name),
  );
  for (const name of include) labels = withLabel(labels, name, labelValue(ofOne, name));
  return labels;
}

/** Refuses two series with one signature on the "one" side, at a step at which the other side has any value. */
async function checkOneSide(operation: Operation, groups: Iterable<Row[]>, manyRows: Row[], budget: Budget) {
  let manySide: Span | undefined;
  for (const group of groups) {
    if (group.length === 1) continue;
    const others = (manySide ??= await overlay(manyRows, budget));
    await overlay(group, budget, (step) => {
      const isPresent = (span: Span) => valueAt(span, step) !== ABSENT;
      if (!isPresent(others)) return;
      const [a, b] = group.filter(isPresent) as [Row, Row];
      const matchGroup = formatLabels(groupLabels(a.labels, operation.matching));
      const side = operation.many === 'right' ? 'left' : 'right';
      throw new PromqlError(
        'execution',
        `found duplicate series for the match group ${matchGroup} on the ${side} hand-side of the operation: ` +
          `[${[a, b]
            .map((row) => formatLabels(row.labels))
            .sort()
            .join(', ')}];` +
          'many-to-many matching not allowed: matching labels must be unique on one side',
      );
    });
  }
}

interface Match {
  readonly labels: Labels;
  readonly many: Row;
  readonly one: Row;
}

/** Refuses matches that would give the same series at the same step, even if a comparison drops their values. */
async function checkUnique(operation: Operation, matches: Match[], budget: Budget): Promise<void> {
  const keyOf = operation.many ? labelsKey : () => '';
  for (const group of (await groupRows(matches, budget, keyOf)).values()) {
    if (group.length === 1) continue;
    const spans = await budget.map(group, ({ many, one }) =>
      combine({ operator: '+', bool: false }, many, one, budget),
    );
    await overlay(spans, budget, () => {
      const cause = operation.many
        ? 'grouping labels must ensure unique matches'
        : 'many-to-one matching must be explicit (group_left/group_right)';
      throw new PromqlError('execution', `multiple matches for labels: ${cause}`);
    });
  }
}

/** Different series of the "many" side can give the same labels only if the result drops what tells them apart. */
function canCollide({ many, include }: Operation, rows: [Row, ...Row[]]): boolean {
  if (rows.length === 1) return false;
  const differ = (name: string) => rows.some(({ labels }) => labels[name] !== rows[0].labels[name]);
  return !many || differ('__name__') || include.some(differ);
}

/** Applies an arithmetic or comparison operator to two vectors. */
export async function join(operation: Operation, left: Row[], right: Row[], budget: Budget): Promise<Row[]> {
  if (left.length === 0 || right.length === 0) return [];
  const isSwapped = operation.many === 'right';
  const [manyRows, oneRows] = isSwapped ? [right, left] : [left, right];
  const keyOf = (labels: Labels) => signature(labels, operation.matching);
  const oneGroups = await groupRows(oneRows, budget, keyOf);
  await checkOneSide(operation, oneGroups.values(), manyRows, budget);

  const results = new Map<Row, Row[]>();
  for (const [key, group] of await groupRows(manyRows, budget, keyOf)) {
    const ones = oneGroups.get(key);
    if (!ones) continue;
    const matches: Match[] = [];
    for (const many of group) {
      const rows: Row[] = [];
      for (const one of ones) {
        const span = isSwapped
          ? combine(operation, one, many, budget)
          : combine(operation, many, one, budget);
        if (!span) continue;
        const labels = resultLabels(operation, many.labels, one.labels);
        matches.push({ labels, many, one });
        rows.push(
          makeRow(labels, isComparison(operation.operator) && (operation.bool || many.dropsName), span),
        );
      }
      results.set(many, rows);
      if (budget.spend(SERIES_WORK * ones.length)) await budget.pause();
    }
    if (canCollide(operation, group)) await checkUnique(operation, matches, budget);
  }
  // The order of the "many" side is kept, because it may come from `sort` or `topk`.
  return manyRows.flatMap((many) => results.get(many) ?? []);
}
