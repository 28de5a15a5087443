import { useState, type ReactNode } from 'react';
import { useClient } from 'urql';
import { changedFields } from '../../api/changed-fields.js';
import { useAfterSave } from '../../api/use-after-save.js';
import { Checkbox } from '../../clusters/form/checkbox.js';
import '../../clusters/form/cluster-form.css';
import { RadioGroup } from '../../clusters/form/radio-group.js';
import { TextField } from '../../clusters/form/text-field.js';
import { Button, ButtonLink } from '../../ui/button.js';
import { Panel } from '../../ui/panel.js';
import { choicesOf } from '../parts/choices.js';
import { SelectField } from '../parts/select-field.js';
import { useForm, type Outcome } from '../parts/use-form.js';
import {
  CreateReceiver,
  TestReceiver,
  UpdateReceiver,
  type Receiver,
  type TestResult,
} from './operations.js';
import { TestNotice } from './test-notice.js';
import { KINDS, leastSeverities } from './wording.js';

const KEPT = 'Leave empty to keep the stored one';

const draftOf = (saved?: Receiver) => ({
  name: saved?.name ?? '',
  kind: saved?.kind ?? 'SLACK',
  url: '',
  token: '',
  clearToken: false,
  certificateAuthority: saved?.certificateAuthority ?? '',
  minimumSeverity: saved?.minimumSeverity ?? 'INFO',
  clusterSelector: saved?.clusterSelector ?? '',
});

type Draft = ReturnType<typeof draftOf>;

/** An empty secret is left out, which keeps the stored one. */
const inputOf = ({ url, token, clearToken, ...others }: Draft) => ({
  ...others,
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
  // The server wants the URL again for another kind, and the token again for another origin.
  const keepsUrl = draft.kind === saved?.kind && !url.error;
  const staysAtOrigin = !URL.canParse(draft.url) || new URL(draft.url).origin === saved?.origin;
  const keepsToken = staysAtOrigin && !token.error;
  const storedTokenNote = keepsToken ? KEPT : 'Enter it again, or clear it';

  async function test(): Promise<Outcome> {
    const { data, error } = await client.mutation(TestReceiver, { id: saved?.id, input });
    setTested(data && { draft, result: data.test });
    return { faults: data?.test.userErrors, error };
  }

  async function save(): Promise<Outcome> {
    const { data, error } = saved
      ? await client.mutation(UpdateReceiver, { id: saved.id, input })
      : await client.mutation(CreateReceiver, { input: { ...inputOf(draft), url: draft.url } });
    const outcome = { faults: data?.saved.userErrors, error };
    afterSave(`The receiver “${draft.name}”`, outcome);
    return outcome;
  }

  return (
    <div className="cluster-form">
      <form
        ref={form.ref}
        className="stack"
        autoComplete="off"
        onSubmit={(event) => {
          event.preventDefault();
          form.run('saving', save);
        }}
      >
        <Panel title="Receiver">
          <TextField label="Name" {...form.field('name')} />
          <RadioGroup legend="Kind" options={KINDS} {...form.field('kind')} />
          <TextField
            label="URL"
            placeholder={keepsUrl ? KEPT : KINDS[draft.kind].example}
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
          {saved?.hasToken && (
            <Checkbox
              label="Clear the stored token"
              checked={draft.clearToken}
              onChange={(clearToken) => form.change({ clearToken })}
            />
          )}
          {(draft.kind !== 'SLACK' || draft.certificateAuthority) && (
            <TextField
              label="Certificate authority"
              rows={3}
              placeholder="PEM, if a private authority signs its certificate"
              {...form.field('certificateAuthority')}
            />
          )}
        </Panel>
        <Panel title="What it is told of">
          <div className="field-grid">
            <SelectField
              label="Alerts"
              choices={choicesOf(leastSeverities)}
              {...form.field('minimumSeverity')}
            />
            <TextField
              label="Clusters"
              placeholder="All"
              hint="By their labels, such as env=prod."
              {...form.field('clusterSelector')}
            />
          </div>
        </Panel>
        <div className="row" aria-busy={busy !== null}>
          <Button type="submit" variant="primary">
            {saved ? 'Save changes' : 'Add receiver'}
          </Button>
          <Button onClick={() => form.run('testing', test)}>
            {busy === 'testing' ? 'Sending…' : 'Send test'}
          </Button>
          <ButtonLink href="/alerts/receivers">Cancel</ButtonLink>
        </div>
        {form.notices}
        {!busy && tested?.draft === draft && <TestNotice result={tested.result} />}
      </form>
    </div>
  );
}
