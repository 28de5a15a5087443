// Checks a value against its zod schema, and words the problems as the API words its own.
import { intersection, words } from 'es-toolkit';
import { get, set } from 'es-toolkit/compat';
import type { z } from 'zod';
import { parseJson } from '#platform/common';
import type { Path, YamlSource } from './yaml-source.js';

type Issue = z.core.$ZodIssue;

const MAX_LISTED_VALUES = 20;
const MAX_SIMILAR_VALUES = 6;
const SECRETS = ['token', 'clientKey', 'kubeconfig', 'relayToken'];
const TYPES: Partial<Record<string, string>> = {
  string: 'text',
  number: 'a number, without a unit',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map of fields',
  record: 'a map, such as { env: prod }',
};

/** Templates often put quotes around numbers, true and false. */
function unquoted(written: string, expected: string): unknown {
  const value = parseJson(written.toLowerCase());
  return ['number', 'boolean'].includes(expected) && typeof value === expected ? value : undefined;
}

/** Returns what the author meant by a value that YAML gave another type, or that differs only in case. */
function intendedValue(issue: Issue, written: string | undefined): unknown {
  if (written === undefined || issue.input === null) return undefined;
  if (issue.code === 'invalid_type')
    return issue.expected === 'string' ? written : unquoted(written, issue.expected);
  if (issue.code !== 'invalid_value') return undefined;
  // Helm reads an unquoted OFF as false.
  const upper = issue.input === false ? 'OFF' : written.trim().toUpperCase();
  return issue.values.find((value) => String(value).toUpperCase() === upper);
}

/** Returns the values that share the most words with the given one. */
function similarValues(given: unknown, values: string[]): string[] {
  const wanted = typeof given === 'string' ? words(given.toUpperCase()) : [];
  const shared = values.map((value) => intersection(words(value), wanted).length);
  const most = Math.max(1, ...shared);
  return values.filter((_, index) => shared[index] === most).slice(0, MAX_SIMILAR_VALUES);
}

function problemOf(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return 'is required.';
  if (issue.code === 'invalid_type') return `must be ${TYPES[issue.expected] ?? issue.expected}.`;
  if (issue.code !== 'invalid_value') return undefined;
  if (issue.values.length <= MAX_LISTED_VALUES) return `must be one of ${issue.values.join(', ')}.`;
  const similar = similarValues(issue.input, issue.values.map(String));
  const hint = similar.length > 0 ? ` Similar ones are ${similar.join(', ')}.` : '';
  return `is not one of the values that the JSON Schema lists.${hint}`;
}

function unknownKeyProblem(key: string): string {
  if (SECRETS.includes(key)) return `${key} is a secret. Put it in a file, and name that in ${key}File.`;
  return key === 'clusterId' ? "Give the cluster's name, as cluster." : `${key} is not a known field here.`;
}

function report(issue: Issue, path: Path, source: YamlSource): void {
  if (issue.code === 'unrecognized_keys') {
    for (const key of issue.keys) source.add([...path, key], unknownKeyProblem(key));
    return;
  }
  const last = path.at(-1) ?? 'The file';
  // A file that was cut off often ends in such a field, so it never counts as omitted.
  const problem = issue.input === null ? 'has no value. Give one, or remove it.' : issue.message;
  source.add(path, `${typeof last === 'string' ? last : 'This item'} ${problem.replace(/\.?$/, '.')}`);
}

/** Returns the parsed value, or undefined after adding its problems. `path` leads to the value. */
export function parseValue<Output>(
  schema: z.ZodType<Output>,
  given: unknown,
  path: Path,
  source: YamlSource,
): Output | undefined {
  const holder = { value: given };
  const parse = () => schema.safeParse(holder.value, { reportInput: true, error: problemOf });
  for (const issue of parse().error?.issues ?? []) {
    const intended = intendedValue(issue, source.writtenAt([...path, ...issue.path]));
    const place = ['value', ...issue.path];
    if (intended !== undefined && get(holder, place) !== undefined) set(holder, place, intended);
  }
  const { data, error } = parse();
  for (const issue of error?.issues ?? []) report(issue, [...path, ...issue.path], source);
  return data;
}
