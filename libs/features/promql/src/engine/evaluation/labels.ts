import { PromqlError } from '../errors.js';
import { quote } from '../formatting.js';
import { labelValue } from '../matchers.js';
import { isGroupedBy, type Grouping } from '../parsing/tree.js';
import type { Labels } from '../source.js';

/** Without a limit, nested calls of `label_join` could double a value each time. */
const MAX_VALUE_LENGTH = 4096;

export function filterLabels(labels: Labels, keep: (name: string) => boolean): Record<string, string> {
  const kept: Record<string, string> = {};
  for (const name in labels) if (keep(name)) kept[name] = labels[name] as string;
  return kept;
}

export function groupLabels(labels: Labels, grouping: Grouping): Labels {
  return filterLabels(labels, (name) => isGroupedBy(grouping, name));
}

/** An empty value removes the label. */
export function withLabel(labels: Labels, name: string, value: string): Labels {
  if (labelValue(labels, name) === value) return labels;
  return value === '' ? filterLabels(labels, (other) => other !== name) : { ...labels, [name]: value };
}

export function checkValueLength(length: number): void {
  if (length > MAX_VALUE_LENGTH) {
    throw new PromqlError('execution', `a label value would be longer than ${MAX_VALUE_LENGTH} characters`);
  }
}

export function checkLabelName(name: string): string {
  if (name === '' || name === '__proto__' || /\p{Surrogate}/u.test(name)) {
    throw new PromqlError('execution', `invalid label name ${quote(name)}`);
  }
  return name;
}

/** Keeps a text from being mistaken for the separator that follows it, and keeps its order among other texts. */
const terminated = (text: string) => (text.includes('\0') ? text.replaceAll('\0', '\0\x01') : text) + '\0\0';

function keyOf(labels: Labels, names: string[]): string {
  let key = '';
  for (const name of names.sort()) key += terminated(name) + terminated(labels[name] as string);
  return key;
}

/** Equal labels have equal keys, and keys sort as Prometheus sorts series. */
export function labelsKey(labels: Labels): string {
  return keyOf(labels, Object.keys(labels));
}

/** Series with the same signature are in the same group, or match each other. */
export function signature(labels: Labels, grouping: Grouping): string {
  if (!grouping.only) {
    return keyOf(
      labels,
      Object.keys(labels).filter((name) => isGroupedBy(grouping, name)),
    );
  }
  if (grouping.names.length === 1) return labelValue(labels, grouping.names[0] as string);
  let key = '';
  for (const name of grouping.names) key += terminated(labelValue(labels, name));
  return key;
}
