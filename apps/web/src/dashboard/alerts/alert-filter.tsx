import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../api/graphql.js';
import { TextField } from '../forms/text-field.js';
import type { Level } from '../navigation/paths.js';

export const AlertFilter = graphql(`
  fragment AlertFilterFields on AlertFilter {
    namespace
    namespaces
    workloadKind
    workload
    node
    pod
    name
    search
    labelSelector
  }
`);

export type AlertFilter = Partial<ResultOf<typeof AlertFilter>>;

/** One field holds a namespace or a list of them. */
type Condition = Exclude<keyof AlertFilter, 'namespaces'>;

/** The conditions of a filter. One without `levels` applies at every level. */
const CONDITIONS: { key: Condition; label: string; nameInErrors?: string; levels?: Level[] }[] = [
  {
    key: 'namespace',
    label: 'Namespace',
    nameInErrors: 'namespaces',
    levels: ['NAMESPACE', 'WORKLOAD', 'POD', 'CONTAINER', 'CLAIM'],
  },
  { key: 'workloadKind', label: 'Workload kind', levels: ['WORKLOAD', 'POD', 'CONTAINER'] },
  { key: 'workload', label: 'Workload', levels: ['WORKLOAD', 'POD', 'CONTAINER'] },
  { key: 'node', label: 'Node', levels: ['NODE', 'POD', 'CONTAINER'] },
  { key: 'pod', label: 'Pod', levels: ['POD', 'CONTAINER'] },
  { key: 'name', label: 'Exact name' },
  { key: 'search', label: 'Name contains' },
  { key: 'labelSelector', label: 'Labels', nameInErrors: 'label selector' },
];

const PLACEHOLDERS: Partial<Record<Condition, string>> = {
  namespace: 'Any, or shop, edge',
  labelSelector: 'Any, or team=core',
};

const conditionsAt = (level?: Level) =>
  CONDITIONS.filter(({ levels }) => !level || !levels || levels.includes(level));

const textOf = (filter: AlertFilter, key: Condition): string =>
  (key === 'namespace' ? filter.namespaces?.join(', ') : null) ?? filter[key] ?? '';

/** The filter to send, without the conditions that are blank or do not apply at this level. */
export function filterInput(filter: AlertFilter, level?: Level): AlertFilter {
  const given = conditionsAt(level).flatMap(({ key }): [string, string | string[]][] => {
    const text = textOf(filter, key).trim();
    const values = (key === 'namespace' ? text.split(/[\s,;]+/) : [text]).filter(Boolean);
    return values.length > 1 ? [['namespaces', values]] : values.map((value) => [key, value]);
  });
  return Object.fromEntries(given);
}

export const describeFilter = (filter: AlertFilter): string[] =>
  CONDITIONS.flatMap(({ key, label }) => {
    const text = textOf(filter, key);
    return text ? `${label.toLowerCase()} ${text}` : [];
  });

interface FilterFieldsProps {
  level?: Level;
  value: AlertFilter;
  error?: string;
  onChange: (filter: AlertFilter) => void;
}

export function FilterFields({ level, value, error, onChange }: FilterFieldsProps): ReactNode {
  const conditions = conditionsAt(level);
  // The server names the condition only in its message, which starts as in "The workload kind must …".
  const named = conditions.find(({ key, label, nameInErrors = label }) =>
    new RegExp(`^The (${key}|${nameInErrors}) (?!kind)`, 'i').test(error ?? ''),
  );
  const invalid = named ?? conditions[0];
  return (
    <div className="field-grid">
      {conditions.map(({ key, label }) => (
        <TextField
          key={key}
          label={label}
          placeholder={PLACEHOLDERS[key] ?? 'Any'}
          value={textOf(value, key)}
          error={key === invalid?.key ? error : undefined}
          onChange={(text) =>
            onChange({ ...value, ...(key === 'namespace' && { namespaces: null }), [key]: text })
          }
        />
      ))}
    </div>
  );
}
