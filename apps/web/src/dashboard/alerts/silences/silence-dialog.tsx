import { uniqBy } from 'es-toolkit';
import type { ReactNode } from 'react';
import { useClient } from 'urql';
import { usePermissions } from '../../api/permissions.js';
import { choicesOf, choicesWithAll } from '../../forms/choices.js';
import { Form, FormButtons, FormErrors } from '../../forms/form.js';
import { SelectField } from '../../forms/select-field.js';
import { TextField } from '../../forms/text-field.js';
import { useAfterSave } from '../../forms/use-after-save.js';
import { useForm, type FormResult } from '../../forms/use-form.js';
import { Button } from '../../ui/button.js';
import { Dialog } from '../../ui/dialog.js';
import { FilterFields, filterInput, type AlertFilter } from '../alert-filter.js';
import type { Alert, Choices } from '../operations.js';
import { MatchingAlerts } from './matching-alerts.js';
import { CreateSilence } from './operations.js';

const DURATIONS = choicesOf<string>({
  '30m': '30 minutes',
  '2h': '2 hours',
  '8h': '8 hours',
  '1d': '1 day',
  '3d': '3 days',
  '7d': '1 week',
  '30d': '30 days',
});

/** A filter that matches only the component that this alert is about. */
function filterFor({ level, name, namespace, pod, workloadKind }: Alert): AlertFilter {
  if (level === 'CLUSTER') return {};
  return {
    name,
    namespace,
    pod: level === 'CONTAINER' ? pod : null,
    workloadKind: level === 'WORKLOAD' ? workloadKind : null,
  };
}

interface SilenceDialogProps {
  /** If given, the form starts with conditions that match this alert. */
  alert?: Alert;
  choices: Choices | undefined;
  onClose: () => void;
}

export function SilenceDialog({ alert, choices, onClose }: SilenceDialogProps): ReactNode {
  const client = useClient();
  const afterSave = useAfterSave();
  const form = useForm(() => ({
    duration: '2h',
    ruleId: alert?.ruleId ?? '',
    clusterId: alert?.cluster.id ?? '',
    filter: alert ? filterFor(alert) : {},
    comment: '',
  }));
  const { duration, ruleId, clusterId, comment } = form.draft;
  const filter = filterInput(form.draft.filter);
  const conditions = { ruleId: ruleId || null, clusterId: clusterId || null, filter };
  const { isAdmin } = usePermissions();
  // An operator can silence the alerts of rules that it cannot list.
  const rules = uniqBy(
    [...(choices?.alertRules ?? []), ...(alert ? [{ id: alert.ruleId, name: alert.ruleName }] : [])],
    ({ id }) => id,
  );
  const everything = !ruleId && !clusterId && Object.keys(filter).length === 0;

  async function save(close: () => void): Promise<FormResult> {
    const input = { ...conditions, duration, comment };
    const { data, error } = await client.mutation(CreateSilence, { input });
    const userErrors = data?.silenceCreate.userErrors;
    if (userErrors?.length === 0) close();
    afterSave('The silence', { userErrors, error });
    return { userErrors, error };
  }

  return (
    <Dialog title="Silence alerts" wide onClose={onClose}>
      {(close) => (
        <Form form={form} onSubmit={() => form.run('saving', () => save(close))}>
          <p className="muted">
            Alerts that match every condition are not sent to receivers, but still show here.
            {!isAdmin && ' It applies only where you are an operator.'}
          </p>
          <div className="field-grid">
            <SelectField label="For" choices={DURATIONS} {...form.field('duration')} />
            <SelectField
              label="Rule"
              choices={choicesWithAll('Any', rules, ruleId)}
              {...form.field('ruleId')}
            />
            <SelectField
              label="Cluster"
              choices={choicesWithAll('Any', choices?.clusters, clusterId)}
              {...form.field('clusterId')}
            />
          </div>
          <FilterFields {...form.field('filter')} />
          <TextField label="Comment" placeholder="Why, and by whom" {...form.field('comment')} />
          <MatchingAlerts {...conditions} />
          <FormErrors form={form} />
          <FormButtons form={form}>
            <Button onClick={close}>Cancel</Button>
            <Button type="submit" variant={everything ? 'danger' : 'primary'}>
              {everything ? 'Silence everything' : 'Silence'}
            </Button>
          </FormButtons>
        </Form>
      )}
    </Dialog>
  );
}
