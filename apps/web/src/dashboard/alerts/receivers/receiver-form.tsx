import { useState, type ReactNode } from 'react';
import { useClient } from 'urql';
import { changedFields } from '../../forms/changed-fields.js';
import { Checkbox } from '../../forms/checkbox.js';
import { choicesOf } from '../../forms/choices.js';
import '../../forms/form-page.css';
import { Form, FormButtons, FormErrors } from '../../forms/form.js';
import { RadioGroup } from '../../forms/radio-group.js';
import { SelectField } from '../../forms/select-field.js';
import { TextField } from '../../forms/text-field.js';
import { useAfterSave } from '../../forms/use-after-save.js';
import { useForm, type FormResult } from '../../forms/use-form.js';
import { Button, ButtonLink } from '../../ui/button.js';
import { Panel } from '../../ui/panel.js';
import { FilterFields, filterInput } from '../alert-filter.js';
import {
  CreateReceiver,
  TestReceiver,
  UpdateReceiver,
  type Receiver,
  type TestResult,
} from './operations.js';
import { TestNotice } from './test-notice.js';
import { minimumSeverityNames, RECEIVER_KINDS } from './wording.js';

const KEPT = 'Leave empty to keep the stored one';

const draftOf = (saved?: Receiver) => ({
  name: saved?.name ?? '',
  kind: saved?.kind ?? 'SLACK',
  url: '',
  token: '',
  clearToken: false,
  certificateAuthority: saved?.certificateAuthority ?? '',
  minimumSeverity: saved?.minimumSeverity ?? 'WARNING',
  clusterSelector: saved?.clusterSelector ?? '',
  filter: filterInput(saved?.filter ?? {}),
});

type Draft = ReturnType<typeof draftOf>;

/** Builds the mutation's input. An empty URL or token is omitted, which keeps the stored one. */
const inputOf = ({ url, token, clearToken, filter, ...others }: Draft) => ({
  ...others,
  filter: filterInput(filter),
  url: url.trim() || undefined,
  token: token.trim() || (clearToken ? null : undefined),
});

export function ReceiverForm({ saved }: { saved?: Receiver }): ReactNode {
  const client = useClient();
  const afterSave = useAfterSave('/alerts/receivers');
  const form = useForm(() => draftOf(saved));
  const [tested, setTested] = useState<{ draft: Draft; result: TestResult }>();
  const { draft, busy } = form;
  const input = saved ? changedFields(inputOf(draftOf(saved)), inputOf(draft)) : inputOf(draft);
  const url = form.field('url');
  const token = form.field('token');
  // The server requires the URL again if the kind changes, and the token again if the URL's origin changes.
  const keepsUrl = draft.kind === saved?.kind && !url.error;
  const staysAtOrigin = !URL.canParse(draft.url) || new URL(draft.url).origin === saved?.origin;
  const keepsToken = staysAtOrigin && !token.error;
  const storedTokenNote = keepsToken ? KEPT : 'Enter it again, or clear it';

  async function test(): Promise<FormResult> {
    const { data, error } = await client.mutation(TestReceiver, { id: saved?.id, input });
    setTested(data && { draft, result: data.test });
    return { userErrors: data?.test.userErrors, error };
  }

  async function save(): Promise<FormResult> {
    const { data, error } = saved
      ? await client.mutation(UpdateReceiver, { id: saved.id, input })
      : await client.mutation(CreateReceiver, { input: { ...inputOf(draft), url: draft.url } });
    const result = { userErrors: data?.saved.userErrors, error };
    afterSave(`The receiver “${draft.name}”`, result);
    return result;
  }

  return (
    <div className="form-page">
      <Form form={form} onSubmit={() => form.run('saving', save)}>
        <Panel title="Receiver">
          <TextField label="Name" {...form.field('name')} />
          <RadioGroup legend="Kind" options={RECEIVER_KINDS} {...form.field('kind')} />
          <TextField
            label="URL"
            placeholder={keepsUrl ? KEPT : RECEIVER_KINDS[draft.kind].example}
            hint={
              saved
                ? `The stored one is at ${saved.origin}.`
                : 'It is encrypted, and only its host is shown again.'
            }
            {...url}
          />
          {(draft.kind !== 'SLACK' || draft.token || saved?.hasToken) && (
            <TextField
              label="Bearer token"
              placeholder={saved?.hasToken && !draft.clearToken ? storedTokenNote : 'None'}
              hint="For basic authentication, put user:password@ in the URL instead."
              {...token}
            />
          )}
          {saved?.hasToken && <Checkbox label="Clear the stored token" {...form.field('clearToken')} />}
          {(draft.kind !== 'SLACK' || draft.certificateAuthority) && (
            <TextField
              label="CA certificate"
              rows={3}
              placeholder="PEM, if a private CA signs its certificate"
              {...form.field('certificateAuthority')}
            />
          )}
        </Panel>
        <Panel title="Which alerts it receives">
          <div className="field-grid">
            <SelectField
              label="Alerts"
              choices={choicesOf(minimumSeverityNames)}
              {...form.field('minimumSeverity')}
            />
            <TextField
              label="Clusters"
              placeholder="All"
              hint="By their labels, such as env=prod."
              {...form.field('clusterSelector')}
            />
          </div>
          <FilterFields {...form.field('filter')} />
        </Panel>
        <FormButtons form={form}>
          <Button type="submit" variant="primary">
            {saved ? 'Save changes' : 'Add receiver'}
          </Button>
          <Button onClick={() => form.run('testing', test)}>
            {busy === 'testing' ? 'Sending…' : 'Send test'}
          </Button>
          <ButtonLink href="/alerts/receivers">Cancel</ButtonLink>
        </FormButtons>
        <FormErrors form={form} />
        {!busy && tested?.draft === draft && <TestNotice result={tested.result} />}
      </Form>
    </div>
  );
}
