import { useState, type ReactNode } from 'react';
import { useClient, type CombinedError } from 'urql';
import { choicesOf } from '../../forms/choices.js';
import '../../forms/form-page.css';
import { Form, FormButtons, FormErrors } from '../../forms/form.js';
import { withoutBlankRows } from '../../forms/label-rows.js';
import { LabelsEditor } from '../../forms/labels-editor.js';
import { SelectField } from '../../forms/select-field.js';
import { TextField } from '../../forms/text-field.js';
import { useAfterSave } from '../../forms/use-after-save.js';
import { useForm, type FormResult } from '../../forms/use-form.js';
import { Button, ButtonLink } from '../../ui/button.js';
import { Panel } from '../../ui/panel.js';
import { ErrorNotice, Loading } from '../../ui/states.js';
import { FilterFields } from '../alert-filter.js';
import { severityNames } from '../severity-names.js';
import { ConditionFields } from './condition-fields.js';
import { conditionInput, ruleDraftOf, ruleInput, validateDraft } from './draft.js';
import { CreateRule, PreviewRule, ReadRules, UpdateRule, type Preview, type Rule } from './operations.js';
import { PreviewResult } from './preview-result.js';
import { ruleChanges } from './rule-changes.js';

export function RuleForm({ saved }: { saved?: Rule }): ReactNode {
  const client = useClient();
  const afterSave = useAfterSave('/alerts/rules');
  const form = useForm(() => ruleDraftOf(saved), {
    validate: validateDraft,
    hasField: (path, fields) => (path in fields && path !== 'labels') || /^labels\.\d+\./.test(path),
  });
  const { draft, busy, field } = form;
  const [previewed, setPreviewed] = useState<{
    condition: string;
    preview?: Preview;
    error?: CombinedError;
  }>();
  const condition = JSON.stringify(conditionInput(draft));
  const current = busy !== 'previewing' && previewed?.condition === condition ? previewed : undefined;

  async function preview(): Promise<FormResult> {
    const { data, error } = await client.query(PreviewRule, { input: conditionInput(draft) });
    setPreviewed({ condition, preview: data?.alertRulePreview, error });
    return {};
  }

  async function create(): Promise<FormResult> {
    const { data, error } = await client.mutation(CreateRule, { input: ruleInput(draft) });
    return { userErrors: data?.saved.userErrors, error };
  }

  async function update(opened: Rule): Promise<FormResult> {
    const read = await client.query(ReadRules, {});
    if (read.error) return { error: read.error };
    // If the rule was deleted, the update below reports that.
    const latest = read.data?.alertRules.find(({ id }) => id === opened.id) ?? opened;
    const changes = ruleChanges(draft, opened, latest);
    if ('userErrors' in changes) return changes;
    const { data, error } = await client.mutation(UpdateRule, { id: opened.id, input: changes.input });
    return { userErrors: data?.saved.userErrors, error };
  }

  async function save(): Promise<FormResult> {
    // Errors refer to labels by index, so the rows on the screen must be those that are sent.
    form.change({ labels: withoutBlankRows(draft.labels) });
    const result = await (saved ? update(saved) : create());
    afterSave(`The rule “${draft.name}”`, result);
    return result;
  }

  return (
    <div className="form-page">
      <Form form={form} onSubmit={() => form.run('saving', save)}>
        <Panel title="Rule">
          <div className="field-grid">
            <TextField label="Name" {...field('name')} />
            <SelectField label="Severity" choices={choicesOf(severityNames)} {...field('severity')} />
          </div>
          <TextField
            label="Description"
            rows={2}
            hint="It is sent with each alert."
            {...field('description')}
          />
          <TextField
            label="Runbook URL"
            placeholder="https://wiki.example.com/runbooks/…"
            {...field('runbookUrl')}
          />
          <LabelsEditor
            labels={draft.labels}
            example="team=platform"
            userErrors={form.userErrors}
            onChange={field('labels').onChange}
          />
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
        <FormButtons form={form}>
          <Button type="submit" variant="primary">
            {saved ? 'Save changes' : 'Add rule'}
          </Button>
          <ButtonLink href="/alerts/rules">Cancel</ButtonLink>
        </FormButtons>
        <FormErrors form={form} />
      </Form>
      {draft.signal === 'METRIC' && (
        <Panel
          title="Preview"
          actions={<Button onClick={() => form.run('previewing', preview)}>Try on last week</Button>}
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
