import { RE2JS } from 're2js';
import { PromqlError } from './errors.js';
import type { Labels, Matcher, MatchOperator } from './source.js';

/** The time to compile an expression, and to match it, is proportional to its size. */
export const MAX_REGEX_SIZE = 20_000;
const LITERAL = String.raw`(?:[^\\.+*?()|[\]{}^$]|\\[!-/:-@[-\x60{-~])*`;
const IS_LITERAL = new RegExp(`^${LITERAL}$`);

/** An upper estimate of an expression's length with its counted repetitions written out. */
export function regexSize(pattern: string): number {
  let size = pattern.length;
  let copies = 1;
  for (const [, group, min, max] of pattern.matchAll(/(\)?)\{(\d+)(?:,(\d*))?\}/g)) {
    const count = Math.max(1, Number(min), Number(max ?? 0));
    if (group) copies *= count;
    else size += count;
  }
  // RE2 refuses nested repetitions of more than 1,000 copies.
  return size * Math.min(copies, 1000);
}

/** Compiles an expression in which `.` also matches a line break, as in Prometheus 3. */
export function compileRegex(pattern: string): RE2JS {
  if (regexSize(pattern) > MAX_REGEX_SIZE) {
    throw new PromqlError('bad_data', 'error parsing regexp: the expression is too large');
  }
  try {
    return RE2JS.compile(pattern, RE2JS.DOTALL);
  } catch (error) {
    throw new PromqlError('bad_data', (error as Error).message.replace('(?s)', ''));
  }
}

/** Grafana writes a variable with several values as `(a|b\.c)`. */
function literalsOf(pattern: string): string[] | null {
  const parts = (/^\((?:\?:)?(.*)\)$/s.exec(pattern)?.[1] ?? pattern).split('|');
  if (!parts.every((part) => IS_LITERAL.test(part))) return null;
  return [...new Set(parts.map((part) => part.replace(/\\(.)/g, '$1')))];
}

function regexTest(pattern: string): (value: string) => boolean {
  if (pattern === '.*') return () => true;
  if (pattern === '.+') return (value) => value !== '';
  const regex = compileRegex(pattern);
  const known = new Map<string, boolean>();
  return (value) => {
    let matches = known.get(value);
    if (matches === undefined) known.set(value, (matches = regex.testExact(value)));
    return matches;
  };
}

export function createMatcher(name: string, operator: MatchOperator, value: string): Matcher {
  const literals = operator.endsWith('~') ? literalsOf(value) : [value];
  const set = new Set(literals);
  const test = literals ? (candidate: string) => set.has(candidate) : regexTest(value);
  const matches = operator.startsWith('!') ? (candidate: string) => !test(candidate) : test;
  return { name, operator, value, literals, matches };
}

/** A label may be named `constructor`, which every plain object inherits. */
export function labelValue(labels: Labels, name: string): string {
  const value: unknown = labels[name];
  return typeof value === 'string' ? value : '';
}

export function matchesAll(matchers: readonly Matcher[], labels: Labels): boolean {
  return matchers.every((matcher) => matcher.matches(labelValue(labels, matcher.name)));
}
