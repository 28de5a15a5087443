import { PromqlError } from '../errors.js';
import { compileRegex, labelValue } from '../matchers.js';
import type { Expression } from '../parsing/tree.js';
import type { Labels } from '../source.js';
import type { Budget } from './budget.js';
import { checkLabelName, checkValueLength, withLabel } from './labels.js';
import { makeRow, mergeRows, type Row } from './rows.js';

/** A match cannot be interrupted. Its time is at most proportional to the value's length times the expression's size. */
const MAX_MATCH_WORK = 2_000_000;

/** `valueOf` gives null to leave a series as it is. */
async function setLabel(
  rows: Row[],
  name: string,
  budget: Budget,
  valueOf: (labels: Labels) => string | null,
) {
  checkLabelName(name);
  const changed = await budget.map(rows, (row) => {
    const value = valueOf(row.labels);
    if (value === null) return row;
    return makeRow(withLabel(row.labels, name, value), row.dropsName && name !== '__name__', row);
  });
  // A label that no series had cannot make two of them equal.
  if (rows.every((row) => labelValue(row.labels, name) === '')) return changed;
  return [...(await mergeRows(changed, budget)).values()];
}

function joined(parts: string[], separator: string): string {
  checkValueLength(
    parts.reduce((length, part) => length + part.length + separator.length, -separator.length),
  );
  return parts.join(separator);
}

export function labelJoin(rows: Row[], [name = '', separator = '', ...sources]: string[], budget: Budget) {
  sources.forEach(checkLabelName);
  return setLabel(rows, name, budget, (labels) =>
    joined(
      sources.map((source) => labelValue(labels, source)),
      separator,
    ),
  );
}

export function labelReplace(
  rows: Row[],
  [name = '', template = '', source = '', pattern = '']: string[],
  budget: Budget,
) {
  let regex: ReturnType<typeof compileRegex>;
  try {
    regex = compileRegex(pattern);
  } catch (error) {
    throw new PromqlError(
      'execution',
      `invalid regular expression in label_replace(): ${(error as Error).message}`,
    );
  }
  const named = new Map(Object.entries(regex.namedGroups()));
  // The odd parts are references, as in Go's Regexp.Expand.
  const parts = template.split(/\$(\$|\w+|\{\w+\})/);
  const replace = (value: string) => {
    const work = (value.length + 1) * regex.programSize();
    if (work > MAX_MATCH_WORK) {
      throw new PromqlError(
        'execution',
        'the regular expression in label_replace() is too large for so long a value',
      );
    }
    budget.count(work + parts.length);
    const match = regex.matcher(value);
    if (!match.matches()) return null;
    const expanded = parts.map((part, index) => {
      if (index % 2 === 0 || part === '$') return part;
      const reference = part.replace(/[{}]/g, '');
      const group = /^(0|[1-9]\d*)$/.test(reference) ? Number(reference) : (named.get(reference) ?? Infinity);
      return group <= regex.groupCount() ? (match.group(group) ?? '') : '';
    });
    return joined(expanded, '');
  };
  const known = new Map<string, string | null>();
  return setLabel(rows, name, budget, (labels) => {
    const value = labelValue(labels, source);
    if (!known.has(value)) known.set(value, replace(value));
    return known.get(value) ?? null;
  });
}

/** The labels that `absent` gives: those that the selector sets to one value. */
export function absentLabels(expression: Expression): Labels {
  let labels: Labels = {};
  const seen = new Set<string>();
  for (const { name, operator, value } of expression.kind === 'selector' ? expression.matchers : []) {
    if (name === '__name__') continue;
    labels = withLabel(labels, name, operator === '=' && !seen.has(name) ? value : '');
    if (operator === '=') seen.add(name);
  }
  return labels;
}
