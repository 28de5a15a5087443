import type { ReactNode } from 'react';
import { useClient } from 'urql';
import { Checkbox } from '../forms/checkbox.js';
import { choicesOf } from '../forms/choices.js';
import { Form, FormButtons, FormErrors } from '../forms/form.js';
import { SelectField } from '../forms/select-field.js';
import { TextField } from '../forms/text-field.js';
import { useAfterSave } from '../forms/use-after-save.js';
import { useForm, type FormResult } from '../forms/use-form.js';
import { Button } from '../ui/button.js';
import { Dialog } from '../ui/dialog.js';
import { Notice } from '../ui/states.js';
import { NamespaceWarnings } from './key-namespace-warning.js';
import { newKeys } from './key-secrets.js';
import { CreateKey, type NamedCluster } from './operations.js';

const ROLES = choicesOf({
  VIEWER: 'Viewer: only reads',
  OPERATOR: 'Operator: also manages alerts',
  ADMIN: 'Admin: does everything',
});
const LIFETIMES = choicesOf<string>({
  '1d': 'In 1 day',
  '30d': 'In 30 days',
  '90d': 'In 90 days',
  '365d': 'In 1 year',
  never: 'Never',
});

interface Draft {
  name: string;
  role: (typeof ROLES)[number]['id'];
  expiresIn: string;
  /** The clusters that the key may see, or null for all clusters. */
  clusterIds: string[] | null;
  namespaces: string;
  logs: boolean;
}

interface KeyDialogProps {
  clusters: NamedCluster[];
  onClose: () => void;
}

export function KeyDialog({ clusters, onClose }: KeyDialogProps): ReactNode {
  const client = useClient();
  const updateNewKeys = newKeys.useUpdate();
  const afterSave = useAfterSave();
  const form = useForm<Draft>(() => ({
    name: '',
    role: 'VIEWER',
    expiresIn: '90d',
    clusterIds: null,
    namespaces: '',
    logs: false,
  }));
  const { name, role, expiresIn, clusterIds, namespaces, logs } = form.draft;
  const namespaceList = namespaces.trim() ? namespaces.split(/[\s,]+/).filter(Boolean) : null;
  const clustersError = form.field('clusterIds').error;

  async function save(close: () => void): Promise<FormResult> {
    const input = {
      name,
      role,
      expiresIn: expiresIn === 'never' ? null : expiresIn,
      ...(role !== 'ADMIN' && { clusterIds, logs, namespaces: namespaceList }),
    };
    const { data, error } = await client.mutation(CreateKey, { input });
    const { apiKey, secret, userErrors } = data?.apiKeyCreate ?? {};
    if (apiKey && secret) {
      updateNewKeys((keys) => [{ ...apiKey, secret }, ...keys]);
      close();
    }
    const result = { userErrors, error };
    afterSave(`The key “${name}”`, result);
    return result;
  }

  return (
    <Dialog title="Create a key" wide onClose={onClose}>
      {(close) => (
        <Form form={form} onSubmit={() => form.run('saving', () => save(close))}>
          <TextField label="Name" placeholder="Who or what will hold it" {...form.field('name')} />
          <div className="field-grid">
            <SelectField label="Role" choices={ROLES} {...form.field('role')} />
            <SelectField label="Expires" choices={LIFETIMES} {...form.field('expiresIn')} />
          </div>
          {role !== 'ADMIN' && (
            <>
              <Checkbox
                label="All clusters"
                hint="Includes clusters that are added later."
                value={!clusterIds}
                onChange={(all) => form.change({ clusterIds: all ? null : [] })}
              />
              {clusterIds && (
                <div className="field-grid" role="group" aria-label="Clusters">
                  {clusters.map(({ id, name: label }) => (
                    <Checkbox
                      key={id}
                      label={label}
                      value={clusterIds.includes(id)}
                      onChange={(on) =>
                        form.change({
                          clusterIds: on ? [...clusterIds, id] : clusterIds.filter((each) => each !== id),
                        })
                      }
                    />
                  ))}
                </div>
              )}
              {clustersError && (
                <Notice tone="bad">
                  {clusterIds?.length ? clustersError : 'Choose a cluster, or all of them.'}
                </Notice>
              )}
              <TextField
                label="Namespaces"
                placeholder="All"
                hint="Separated by commas. A key restricted to namespaces cannot see nodes or cluster totals."
                {...form.field('namespaces')}
              />
              <NamespaceWarnings namespaces={namespaceList} clusterIds={clusterIds} />
              <Checkbox label="May read logs" {...form.field('logs')} />
            </>
          )}
          <FormErrors form={form} />
          <FormButtons form={form}>
            <Button onClick={close}>Cancel</Button>
            <Button type="submit" variant="primary">
              Create
            </Button>
          </FormButtons>
        </Form>
      )}
    </Dialog>
  );
}
