import type { ReactNode } from 'react';
import { usePermissions } from '../api/permissions.js';
import { CheckboxGroup } from '../forms/checkbox-group.js';
import { choicesOf } from '../forms/choices.js';
import { Form } from '../forms/form.js';
import { SelectField } from '../forms/select-field.js';
import { TextField } from '../forms/text-field.js';
import { useForm } from '../forms/use-form.js';
import { setParams } from '../navigation/use-params.js';
import { Button } from '../ui/button.js';
import { keysIn, LABEL_KINDS, labelKeysOf, NAMED_KEYS, splitList, type LabelKind } from './grouping.js';

const MEMBERS = choicesOf<string>({ '': 'Pods', nodes: 'Nodes' });

/** Submitting writes the choices to the URL, from which the page reads them. */
export function GroupsForm({ params }: { params: URLSearchParams }): ReactNode {
  const { seesNodes } = usePermissions();
  const param = (name: string): string => params.get(name) ?? '';
  const labelKeys = (kind: LabelKind): string => labelKeysOf(keysIn(params), kind).join(', ');
  const form = useForm(() => ({
    named: keysIn(params).filter((key) => Object.hasOwn(NAMED_KEYS, key)),
    label: labelKeys('label'),
    'node-label': labelKeys('node-label'),
    'cluster-label': labelKeys('cluster-label'),
    of: param('of'),
    namespace: param('namespace'),
    workload: param('workload'),
    labels: param('labels'),
    clusters: param('clusters'),
  }));
  const { draft, field } = form;
  const { named, of, namespace, workload, labels, clusters } = draft;
  const ofNodes = of === 'nodes';
  const isOffered = (key: string): boolean =>
    ofNodes ? !['namespace', 'workload', 'label'].includes(key) : seesNodes || key !== 'node-label';

  function submit(): void {
    const byLabels = LABEL_KINDS.filter(isOffered).flatMap((kind) =>
      splitList(draft[kind]).map((key) => `${kind}:${key}`),
    );
    setParams({
      by: [...byLabels, ...named.filter(isOffered)].join(',') || 'cluster',
      of,
      namespace: ofNodes ? null : namespace,
      workload: ofNodes ? null : workload,
      // The kind comes from a workload's link, and has no field.
      ...((ofNodes || workload !== param('workload')) && { kind: null }),
      labels,
      clusters,
      after: null,
    });
  }

  return (
    <Form form={form} className="groups-form panel stack" aria-label="What to group" onSubmit={submit}>
      <CheckboxGroup
        label="Group by"
        choices={choicesOf(NAMED_KEYS).filter(({ id }) => isOffered(id))}
        value={named}
        onChange={(named) => form.change({ named })}
      />
      <div className="field-grid">
        {isOffered('label') && <TextField label="By label" placeholder="Such as team" {...field('label')} />}
        {isOffered('node-label') && (
          <TextField
            label="By node label"
            placeholder="Such as kubernetes.io/arch"
            {...field('node-label')}
          />
        )}
        <TextField label="By cluster label" placeholder="Such as env" {...field('cluster-label')} />
        {(seesNodes || ofNodes) && <SelectField label="Add up" choices={MEMBERS} {...field('of')} />}
      </div>
      <div className="field-grid">
        {!ofNodes && (
          <>
            <TextField label="Only namespaces" {...field('namespace')} />
            <TextField label="Only workload" {...field('workload')} />
          </>
        )}
        <TextField
          label="Only with labels"
          placeholder={ofNodes ? 'Such as kubernetes.io/os=linux' : 'Such as team=core'}
          {...field('labels')}
        />
        <TextField label="Clusters with labels" placeholder="Such as env=prod" {...field('clusters')} />
      </div>
      <div>
        <Button type="submit" variant="primary">
          Show
        </Button>
      </div>
    </Form>
  );
}
