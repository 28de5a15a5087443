import { isRecord } from '#platform/common';
import {
  formatLabelSelector,
  isDnsName,
  kinds,
  pathInNamespace,
  matchesSelector,
  type KindName,
  type KubernetesObject,
  type LabelSelector,
} from '#platform/kubernetes';

const MAX_VALUE_LENGTH = 1024;
const NAME_FIELDS = ['metadata.name', 'spec.nodeName'];

export interface FieldTerm {
  field: string;
  value: string;
  negated?: boolean;
}

/** Selects objects of one kind, using only conditions that the API server can apply. */
export interface ObjectSelection<Kind extends KindName = KindName> {
  kind: Kind;
  namespace?: string | undefined;
  labels?: LabelSelector;
  fields?: readonly FieldTerm[];
}

/** Returns an equality term for each field that has a value. */
export function fieldsEqual(values: Record<string, string | undefined>): FieldTerm[] {
  return Object.entries(values).flatMap(([field, value]) => (value === undefined ? [] : { field, value }));
}

/** Returns false if the selection has a name or value that no object can have. Such a selection is never sent. */
export function canMatch({ namespace, fields = [] }: ObjectSelection): boolean {
  return (
    (namespace === undefined || isDnsName(namespace)) &&
    fields.every(({ field, value }) =>
      NAME_FIELDS.includes(field) ? isDnsName(value) : value.length <= MAX_VALUE_LENGTH,
    )
  );
}

const formatTerm = ({ field, value, negated }: FieldTerm): string =>
  `${field}${negated ? '!=' : '='}${value.replace(/[\\,=]/g, '\\$&')}`;

export function toListRequest({ kind, namespace, labels = [], fields = [] }: ObjectSelection) {
  return {
    path: namespace === undefined ? kinds[kind].path : pathInNamespace(kinds[kind], namespace),
    query: {
      labelSelector: formatLabelSelector(labels) || null,
      fieldSelector: fields.map(formatTerm).join(',') || null,
    },
  };
}

export const keyOf = (selection: ObjectSelection): string => JSON.stringify(toListRequest(selection));

export function fieldValue(object: KubernetesObject, field: string): unknown {
  return (
    field.split('.').reduce<unknown>((value, key) => (isRecord(value) ? value[key] : undefined), object) ?? ''
  );
}

/** Applies a selection locally, as the API server would, to an object from a wider list. */
export function matchesSelection(
  { namespace, labels = [], fields = [] }: ObjectSelection,
  object: KubernetesObject,
): boolean {
  return (
    (namespace === undefined || object.metadata?.namespace === namespace) &&
    matchesSelector(labels, object.metadata?.labels) &&
    fields.every(({ field, value, negated = false }) => (fieldValue(object, field) === value) !== negated)
  );
}
