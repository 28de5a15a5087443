import { useEffect, useRef, type ReactNode, type SubmitEvent } from 'react';
import { Button, ButtonLink } from '../../ui/button.js';
import { Panel } from '../../ui/panel.js';
import { ErrorNotice } from '../../ui/states.js';
import { KubeconfigSteps } from '../access/kubeconfig-steps.js';
import { TokenSteps } from '../access/token-steps.js';
import { ConnectionReport, Testing } from '../connection-report.js';
import { FaultsNotice } from '../faults-notice.js';
import type { SavedCluster } from '../operations.js';
import { Checkbox } from './checkbox.js';
import { ConnectionFields } from './connection-fields.js';
import { errorAt, hasField } from './faults.js';
import { LabelsEditor } from './labels-editor.js';
import { TextField } from './text-field.js';
import { useClusterForm } from './use-cluster-form.js';
import './cluster-form.css';

/** Adds a cluster, or changes the `saved` one. */
export function ClusterForm({ saved }: { saved?: SavedCluster }): ReactNode {
  const { draft, outcome, faults, busy, change, changeConnection, test, save } = useClusterForm(saved);
  const { connection } = draft;
  const form = useRef<HTMLFormElement>(null);

  useEffect(() => {
    const invalid = form.current?.querySelector<HTMLElement>('[aria-invalid="true"]');
    if (invalid) invalid.focus();
    else form.current?.querySelector('.notice')?.scrollIntoView({ block: 'center' });
  }, [outcome]);

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    save();
  }

  return (
    <div className="cluster-form">
      <form ref={form} className="stack" autoComplete="off" onSubmit={submit}>
        <Panel title="Cluster">
          <TextField
            label="Name"
            value={draft.name}
            error={errorAt(faults, 'name')}
            onChange={(name) => change({ name })}
          />
          <LabelsEditor labels={draft.labels} faults={faults} onChange={(labels) => change({ labels })} />
          <Checkbox
            label="Keep the logs of containers that die"
            hint="Stores the last 200 lines with each incident. Turn it off if logs must not be stored."
            checked={draft.captureLogs}
            onChange={(captureLogs) => change({ captureLogs })}
          />
        </Panel>
        <Panel title="Connection">
          <ConnectionFields draft={connection} saved={saved} faults={faults} onChange={changeConnection} />
          {saved && (
            <Checkbox
              label="The cluster was rebuilt"
              hint="On saving, accepts whichever cluster is now at this address, and carries the history on with it."
              checked={draft.acceptRebuiltCluster}
              onChange={(acceptRebuiltCluster) => change({ acceptRebuiltCluster })}
            />
          )}
        </Panel>
        {/* Not disabled while busy, which would drop the keyboard's focus. */}
        <div className="row" aria-busy={busy !== null}>
          <Button type="submit" variant="primary">
            {busy === 'saving' ? 'Saving…' : saved ? 'Save changes' : 'Add cluster'}
          </Button>
          <Button onClick={test}>Test connection</Button>
          <ButtonLink href="/clusters">Cancel</ButtonLink>
        </div>
        {busy === 'testing' && <Testing />}
        {!busy && outcome.error && <ErrorNotice error={outcome.error} />}
        <FaultsNotice faults={faults.filter((fault) => !hasField(fault, connection))} />
        {!busy && outcome.test?.connection === connection && (
          <Panel title="Connection test">
            <ConnectionReport report={outcome.test.report} source={connection.source} />
          </Panel>
        )}
      </form>
      {connection.method === 'address' ? <TokenSteps source={connection.source} /> : <KubeconfigSteps />}
    </div>
  );
}
