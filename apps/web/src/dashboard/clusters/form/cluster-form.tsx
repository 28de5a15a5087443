import { useState, type ReactNode } from 'react';
import { useClient } from 'urql';
import { Checkbox } from '../../forms/checkbox.js';
import { choicesOf } from '../../forms/choices.js';
import '../../forms/form-page.css';
import { Form, FormButtons, FormErrors } from '../../forms/form.js';
import { LabelsEditor } from '../../forms/labels-editor.js';
import { SelectField } from '../../forms/select-field.js';
import { TextField } from '../../forms/text-field.js';
import { useAfterSave } from '../../forms/use-after-save.js';
import { useForm, type FormResult } from '../../forms/use-form.js';
import { Button, ButtonLink } from '../../ui/button.js';
import { Panel } from '../../ui/panel.js';
import { KubeconfigSteps } from '../access/kubeconfig-steps.js';
import { TokenSteps } from '../access/token-steps.js';
import { ConnectionReport, Testing } from '../connection-report.js';
import {
  CreateCluster,
  TestConnection,
  UpdateCluster,
  type ConnectionTestReport,
  type SavedCluster,
} from '../operations.js';
import { useSetRelayToken } from '../relay/new-tokens.js';
import { ConnectionFields } from './connection-fields.js';
import {
  changedLabels,
  connectionChanges,
  connectionInput,
  createInput,
  clusterDraftOf,
  updateInput,
  withoutBlankLabels,
} from './draft.js';
import {
  flattenConnectionErrors,
  hasField,
  mapLabelErrorsToRows,
  requireKubeconfig,
} from './field-errors.js';

const CADVISOR_MODES = choicesOf({
  AUTO: 'Automatically',
  EVERY_ROUND: 'Every round',
  EVERY_5_MINUTES: 'Every 5 minutes',
  OFF: 'Never',
});

/** Adds a cluster, or changes the `saved` one. */
export function ClusterForm({ saved }: { saved?: SavedCluster }): ReactNode {
  const client = useClient();
  const afterSave = useAfterSave('/clusters');
  const setRelayToken = useSetRelayToken();
  const form = useForm(() => clusterDraftOf(saved), { validate: requireKubeconfig, hasField });
  const { draft, busy, field } = form;
  const [tested, setTested] = useState<{ connection: string; report?: ConnectionTestReport | null }>();
  const connection = JSON.stringify(connectionInput(draft));
  // A report is shown only while the form holds the connection that was tested.
  const report = !busy && tested?.connection === connection ? tested.report : null;

  async function test(): Promise<FormResult> {
    const { data, error } = await client.mutation(TestConnection, {
      id: saved?.id,
      connection: saved ? connectionChanges(draft, saved) : connectionInput(draft),
    });
    setTested({ connection, report: data?.test.report });
    return { userErrors: flattenConnectionErrors(data?.test.userErrors), error };
  }

  async function save(): Promise<FormResult> {
    // Errors refer to labels by index, so the rows on the screen must be those that are sent.
    const sent = withoutBlankLabels(draft);
    form.change({ labels: sent.labels });
    setTested(undefined);
    const { data, error } = saved
      ? await client.mutation(UpdateCluster, { id: saved.id, input: updateInput(sent, saved) })
      : await client.mutation(CreateCluster, { input: createInput(sent) });
    const userErrors = flattenConnectionErrors(data?.saved.userErrors);
    if (data?.saved.cluster && data.saved.relayToken)
      setRelayToken(data.saved.cluster.id, data.saved.relayToken);
    afterSave(`The cluster “${sent.name}”`, { userErrors, error });
    return {
      userErrors: saved
        ? mapLabelErrorsToRows(userErrors, sent.labels, changedLabels(sent, saved))
        : userErrors,
      error,
    };
  }

  return (
    <div className="form-page">
      <Form form={form} onSubmit={() => form.run('saving', save)}>
        <Panel title="Cluster">
          <TextField label="Name" {...field('name')} />
          <LabelsEditor
            labels={draft.labels}
            userErrors={form.userErrors}
            onChange={field('labels').onChange}
          />
          <Checkbox
            label="Keep the logs of containers that die"
            hint="Stores the last 200 lines with each incident. Turn it off if logs must not be stored."
            {...field('captureLogs')}
          />
        </Panel>
        <Panel title="Connection">
          <ConnectionFields form={form} saved={saved} />
          {draft.source !== 'METRICS_API' && (
            <SelectField
              label="Read cAdvisor"
              hint="For CPU throttling, disk IO, packets and page cache. Automatically, each node is read every round in a small cluster, and at least every 5 minutes in a large one."
              choices={CADVISOR_MODES}
              {...field('cadvisor')}
            />
          )}
          {saved && (
            <Checkbox
              label="The cluster was rebuilt"
              hint="On saving, accepts whichever cluster is now at this address, and continues the history with it."
              {...field('acceptRebuiltCluster')}
            />
          )}
        </Panel>
        <FormButtons form={form}>
          <Button type="submit" variant="primary">
            {busy === 'saving' ? 'Saving…' : saved ? 'Save changes' : 'Add cluster'}
          </Button>
          {(draft.method !== 'relay' || saved?.relay) && (
            <Button onClick={() => form.run('testing', test)}>Test connection</Button>
          )}
          <ButtonLink href="/clusters">Cancel</ButtonLink>
        </FormButtons>
        {busy === 'testing' && <Testing />}
        <FormErrors form={form} />
        {report && (
          <Panel title="Connection test">
            <ConnectionReport report={report} source={draft.source} />
          </Panel>
        )}
      </Form>
      {draft.method === 'address' && <TokenSteps source={draft.source} />}
      {draft.method === 'kubeconfig' && <KubeconfigSteps />}
      {draft.method === 'relay' && (
        <Panel title="The relay">
          <p>
            For a cluster that kubetide cannot reach. One small pod connects to kubetide, and forwards only a
            fixed list of read requests. No credential leaves the cluster.
          </p>
          <p>
            {saved?.relay
              ? 'After changing the source, apply the relay’s manifest again. It is in the list of clusters.'
              : 'Saving gives you its manifest and its token.'}
          </p>
        </Panel>
      )}
    </div>
  );
}
