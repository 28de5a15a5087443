import { useState, type ReactNode } from 'react';
import { useClient, type CombinedError } from 'urql';
import { useAfterSave } from '../../api/use-after-save.js';
import '../../clusters/form/cluster-form.css';
import { TextField } from '../../clusters/form/text-field.js';
import { Button, ButtonLink } from '../../ui/button.js';
import { Panel } from '../../ui/panel.js';
import { ErrorNotice, Loading } from '../../ui/states.js';
import { choicesOf } from '../parts/choices.js';
import { FilterFields } from '../parts/filter.js';
import { SelectField } from '../parts/select-field.js';
import { severityNames } from '../parts/severity-names.js';
import { useForm, type Outcome } from '../parts/use-form.js';
import { ConditionFields } from './condition-fields.js';
import { conditionInput, draftOf, ruleInput, typingFaults } from './draft.js';
import { CreateRule, PreviewRule, ReadRules, UpdateRule, type Preview, type Rule } from './operations.js';
import { PreviewResult } from './preview-result.js';
import { ruleChanges } from './rule-changes.js';

export function RuleForm({ saved }: { saved?: Rule }): ReactNode {
  const client = useClient();
  const afterSave = useAfterSave('/alerts/rules');
  const form = useForm(() => draftOf(saved));
  const { draft, busy, field } = form;
  const [previewed, setPreviewed] = useState<{
    condition: string;
    preview?: Preview;
    error?: CombinedError;
  }>();
  const condition = JSON.stringify(conditionInput(draft));
  const current = busy !== 'previewing' && previewed?.condition === condition ? previewed : undefined;

  function attempt(activity: string, work: () => Promise<Outcome>): void {
    const faults = typingFaults(draft);
    form.run(activity, faults.length > 0 ? () => Promise.resolve({ faults }) : work);
  }

  async function preview(): Promise<Outcome> {
    const { data, error } = await client.query(PreviewRule, { input: conditionInput(draft) });
    setPreviewed({ condition, preview: data?.alertRulePreview, error });
    return {};
  }

  async function create(): Promise<Outcome> {
    const { data, error } = await client.mutation(CreateRule, { input: ruleInput(draft) });
    return { faults: data?.saved.userErrors, error };
  }

  async function update(opened: Rule): Promise<Outcome> {
    const read = await client.query(ReadRules, {});
    if (read.error) return { error: read.error };
    // If it was deleted, the update says so.
    const latest = read.data?.alertRules.find(({ id }) => id === opened.id) ?? opened;
    const changes = ruleChanges(draft, opened, latest);
    if ('faults' in changes) return changes;
    const { data, error } = await client.mutation(UpdateRule, { id: opened.id, input: changes.input });
    return { faults: data?.saved.userErrors, error };
  }

  async function save(): Promise<Outcome> {
    const outcome = await (saved ? update(saved) : create());
    afterSave(`The rule “${draft.name}”`, outcome);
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
          attempt('saving', save);
        }}
      >
        <Panel title="Rule">
          <div className="field-grid">
            <TextField label="Name" {...field('name')} />
            <SelectField label="Severity" choices={choicesOf(severityNames)} {...field('severity')} />
          </div>
          <TextField label="Description" rows={2} {...field('description')} />
        </Panel>
        <Panel title="Condition">
          <ConditionFields form={form} />
        </Panel>
        <Panel title="Applies to">
          <TextField
            label="Clusters"
            placeholder="All"
            hint="By their labels, such as env=prod."
            {...field('clusterSelector')}
          />
          <FilterFields level={draft.level} {...field('filter')} />
        </Panel>
        <div className="row" aria-busy={busy !== null}>
          <Button type="submit" variant="primary">
            {saved ? 'Save changes' : 'Add rule'}
          </Button>
          <ButtonLink href="/alerts/rules">Cancel</ButtonLink>
        </div>
        {form.notices}
      </form>
      {draft.signal === 'METRIC' && (
        <Panel
          title="Preview"
          actions={<Button onClick={() => attempt('previewing', preview)}>Try on last week</Button>}
        >
          {busy === 'previewing' && <Loading />}
          {busy !== 'previewing' && !current && (
            <p className="muted">
              See when this rule would have fired, by the stored history. Nothing is saved.
            </p>
          )}
          {current?.error && <ErrorNotice error={current.error} />}
          {current?.preview && <PreviewResult preview={current.preview} metric={draft.metric} />}
        </Panel>
      )}
    </div>
  );
}
