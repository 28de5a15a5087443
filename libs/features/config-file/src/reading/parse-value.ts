// Checks a value against its zod schema, and words the problems as the API words its own.
import { get, set } from 'es-toolkit/compat';
import type { z } from 'zod';
import type { Path, YamlSource } from './yaml-source.js';

type Issue = z.core.$ZodIssue;

const MAX_LISTED_VALUES = 20;
const SECRETS = ['token', 'clientKey', 'kubeconfig', 'relayToken'];
const TYPES: Partial<Record<string, string>> = {
  string: 'text',
  number: 'a number, without quotes or a unit',
  boolean: 'true or false, without quotes',
  array: 'a list',
  object: 'a map of fields',
  record: 'a map, such as { env: prod }',
};

/** Returns what the author meant by a value that YAML gave another type, or that differs only in case. */
function intendedValue(issue: Issue, written: string | undefined): unknown {
  if (written === undefined || issue.input === null) return undefined;
  if (issue.code === 'invalid_type' && issue.expected === 'string') return written;
  if (issue.code !== 'invalid_value') return undefined;
  // Helm reads an unquoted OFF as false.
  const upper = issue.input === false ? 'OFF' : written.trim().toUpperCase();
  return issue.values.find((value) => String(value).toUpperCase() === upper);
}

function problemOf(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return 'is required.';
  if (issue.code === 'invalid_type') return `must be ${TYPES[issue.expected] ?? issue.expected}.`;
  if (issue.code !== 'invalid_value') return undefined;
  return issue.values.length > MAX_LISTED_VALUES
    ? 'is not one of the values that the JSON Schema lists.'
    : `must be one of ${issue.values.join(', ')}.`;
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
