import { useState } from 'react';
import { useClient, type CombinedError } from 'urql';
import { useAfterSave } from '../../api/use-after-save.js';
import {
  CreateCluster,
  TestConnection,
  UpdateCluster,
  type Fault,
  type Report,
  type SavedCluster,
} from '../operations.js';
import {
  changedLabels,
  connectionChanges,
  connectionInput,
  createInput,
  draftOf,
  updateInput,
  withoutBlankLabels,
  type ConnectionDraft,
  type Draft,
} from './draft.js';
import { atLabelRows, blankKubeconfig, placeOf } from './faults.js';

/** Of the last test or save. */
export interface Outcome {
  faults: Fault[];
  error?: CombinedError;
  test?: { report: Report; connection: ConnectionDraft };
}

interface ClusterFormState {
  draft: Draft;
  outcome: Outcome;
  /** The outcome's, less those of fields that have been changed since. */
  faults: Fault[];
  busy: 'testing' | 'saving' | null;
  change: (changes: Partial<Draft>) => void;
  changeConnection: (changes: Partial<ConnectionDraft>) => void;
  test: () => void;
  save: () => void;
}

export function useClusterForm(saved?: SavedCluster): ClusterFormState {
  const client = useClient();
  const afterSave = useAfterSave('/clusters');
  const [draft, setDraft] = useState(() => draftOf(saved));
  const [outcome, setOutcome] = useState<Outcome>({ faults: [] });
  const [faults, setFaults] = useState<Fault[]>([]);
  const [busy, setBusy] = useState<ClusterFormState['busy']>(null);

  function forgetFaultsOf(changes: object): void {
    if ('method' in changes) setFaults([]);
    else setFaults(faults.filter((fault) => !((placeOf(fault).split('.')[0] ?? '') in changes)));
  }

  async function run(activity: 'testing' | 'saving', work: () => Promise<Outcome>): Promise<void> {
    if (busy) return;
    setBusy(activity);
    const blank = blankKubeconfig(draft.connection);
    const result = blank.length > 0 ? { faults: blank } : await work();
    setOutcome(result);
    setFaults(result.faults);
    setBusy(null);
  }

  async function test(): Promise<Outcome> {
    const { connection } = draft;
    const { data, error } = await client.mutation(TestConnection, {
      id: saved?.id,
      connection: saved ? connectionChanges(connection, saved) : connectionInput(connection),
    });
    const report = data?.test.report;
    return { error, faults: data?.test.userErrors ?? [], ...(report && { test: { report, connection } }) };
  }

  async function save(): Promise<Outcome> {
    // Faults name a label by its place, so the rows on the screen must be those that are sent.
    const sent = withoutBlankLabels(draft);
    setDraft(sent);
    const { data, error } = saved
      ? await client.mutation(UpdateCluster, { id: saved.id, input: updateInput(sent, saved) })
      : await client.mutation(CreateCluster, { input: createInput(sent) });
    const faults = data?.saved.userErrors ?? [];
    afterSave(`The cluster “${sent.name}”`, { faults, error });
    return { error, faults: saved ? atLabelRows(faults, sent.labels, changedLabels(sent, saved)) : faults };
  }

  return {
    draft,
    outcome,
    faults,
    busy,
    change(changes) {
      setDraft({ ...draft, ...changes });
      forgetFaultsOf(changes);
    },
    changeConnection(changes) {
      setDraft({ ...draft, connection: { ...draft.connection, ...changes } });
      forgetFaultsOf(changes);
    },
    test: () => void run('testing', test),
    save: () => void run('saving', save),
  };
}
