import { RE2JS } from 're2js';
import { PromqlError } from './errors.js';
import type { Labels, Matcher, MatchOperator } from './source.js';

/** The time of a match is proportional to the size of the compiled expression. */
const MAX_PROGRAM_SIZE = 20_000;
const LITERAL = String.raw`(?:[^\\.+*?()|[\]{}^$]|\\[!-/:-@[-\x60{-~])*`;
const IS_LITERAL = new RegExp(`^${LITERAL}$`);

/** Compiles an expression in which `.` also matches a line break, as in Prometheus 3. */
export function compileRegex(pattern: string): RE2JS {
  let regex: RE2JS;
  try {
    regex = RE2JS.compile(pattern, RE2JS.DOTALL);
  } catch (error) {
    throw new PromqlError('bad_data', (error as Error).message.replace('(?s)', ''));
  }
  if (regex.programSize() > MAX_PROGRAM_SIZE) {
    throw new PromqlError('bad_data', 'error parsing regexp: the expression is too large');
  }
  return regex;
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
    if (matches === undefined) known.set(value, (matches = regex.matches(value)));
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
