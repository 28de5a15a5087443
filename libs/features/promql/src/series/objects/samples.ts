// The forms of sample that kube-state-metrics uses for several kinds.
import { exportedLabelName, parseQuantity } from '#platform/common';
import type { owner, Quantities } from './states/fields.js';

/** A label that is undefined or empty is left out. */
export type LabelValues = Record<string, string | boolean | undefined>;

/** An unknown value has no sample. */
type Value = number | boolean | null | undefined;

export type Sample = [value: Value, labels?: LabelValues];

export type Samples = Value | Sample[];

export const info = (labels: LabelValues): Sample[] => [[1, labels]];

/** Returns a sample for each choice, which is 1 for the actual one. */
export const oneOf = (
  label: string,
  choices: readonly string[],
  actual: string | undefined,
  more?: LabelValues,
): Sample[] =>
  actual === undefined ? [] : choices.map((choice) => [choice === actual, { [label]: choice, ...more }]);

export const conditionStatus = (label: string, status: string | undefined, more?: LabelValues): Sample[] =>
  oneOf(label, ['true', 'false', 'unknown'], status?.toLowerCase(), more);

export const conditionSamples = (conditions: Record<string, string> = {}): Sample[] =>
  Object.entries(conditions).flatMap(([condition, status]) =>
    conditionStatus('status', status, { condition }),
  );

function unitOf(resource: string): string {
  if (resource === 'cpu') return 'core';
  return /^(memory|storage|ephemeral-storage|hugepages-.*|attachable-volumes-.*)$/.test(resource)
    ? 'byte'
    : 'integer';
}

export const resourceSamples = (quantities: Quantities = {}, more?: LabelValues): Sample[] =>
  Object.entries(quantities).map(([resource, quantity]) => [
    parseQuantity(quantity),
    { resource: resource.replace(/\W/g, '_'), unit: unitOf(resource), ...more },
  ]);

/** kube-state-metrics also turns camel case into snake case. */
const labelName = (key: string): string =>
  exportedLabelName(key)
    .replace(/([a-z0-9])([A-Z])/g, '$1_$2')
    .toLowerCase();

export const CREATED: [string, (state: { own: { created?: number } }) => Samples] = [
  'When it was created, in seconds since the epoch.',
  ({ own }) => own.created,
];

export const labelSamples = (labels: Record<string, string> = {}): Sample[] =>
  info(Object.fromEntries(Object.entries(labels).map(([key, value]) => [labelName(key), value])));

export const LABELS: [string, (state: { common: { labels?: Record<string, string> } }) => Samples] = [
  'Its Kubernetes labels. The value is always 1.',
  ({ common }) => labelSamples(common.labels),
];

export const OWNER: [string, (state: { common: { owner: ReturnType<typeof owner> } }) => Samples] = [
  'Its controller, or else its first owner. The value is always 1.',
  ({ common: { owner } }) =>
    info(
      owner
        ? { owner_kind: owner.kind, owner_name: owner.name, owner_is_controller: owner.controller === true }
        : {},
    ),
];
