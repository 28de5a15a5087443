import type { ReactNode } from 'react';
import { useClient } from 'urql';
import { browserZone } from '../format/time.js';
import { choicesWithAll } from '../forms/choices.js';
import { Form, FormButtons, FormErrors } from '../forms/form.js';
import { SelectField } from '../forms/select-field.js';
import { TextField } from '../forms/text-field.js';
import { useAfterSave } from '../forms/use-after-save.js';
import { succeeded, useForm, type FormResult } from '../forms/use-form.js';
import type { UserError } from '../forms/user-errors.js';
import { Button } from '../ui/button.js';
import { Dialog } from '../ui/dialog.js';
import { AMOUNT_LABELS, AMOUNT_NAMES, eachAmount, type AmountName } from './amounts.js';
import { EndPrice, SetPrice, type NamedCluster, type Price } from './operations.js';
import { useFinishedMonths } from './use-finished-months.js';

type Draft = Record<AmountName | 'clusterId' | 'nodeSelector' | 'from' | 'timeZone', string>;

/** What the dialog does. Only a new price lets its cluster and selector be chosen. */
export type PriceEdit = { action: 'add' } | { action: 'change' | 'end'; price: Price };

const TITLES = { add: 'Add a price', change: 'Change a price', end: 'End a price' };

const validate = (draft: Draft): UserError[] =>
  AMOUNT_NAMES.filter((name) => !Number.isFinite(Number(draft[name]))).map((name) => ({
    field: [name],
    message: 'Give a number such as 0.03, with no currency sign.',
  }));

interface PriceDialogProps {
  edit: PriceEdit;
  clusters: NamedCluster[];
  onClose: () => void;
}

export function PriceDialog({ edit, clusters, onClose }: PriceDialogProps): ReactNode {
  const client = useClient();
  const afterSave = useAfterSave();
  const { changeFinishedMonths, checkbox, noteErrors } = useFinishedMonths();
  const price = edit.action === 'add' ? null : edit.price;
  const form = useForm<Draft>(
    () => ({
      clusterId: price?.clusterId ?? '',
      nodeSelector: price?.nodeSelector ?? '',
      // A price that has not begun is changed in place, because a change from this hour would not last.
      from: price && Date.parse(price.from) > Date.now() ? price.from : '',
      timeZone: browserZone(),
      ...eachAmount((name) => String(price?.[name] ?? '')),
    }),
    { validate, hasField: (path, draft) => path in draft && !(price && path === 'clusterId') },
  );
  const { draft } = form;
  const clusterChoices = choicesWithAll('All clusters', clusters, draft.clusterId);

  async function save(close: () => void): Promise<FormResult> {
    const { nodeSelector, from, timeZone } = draft;
    const change = { clusterId: draft.clusterId || null, nodeSelector, from, timeZone, changeFinishedMonths };
    const amounts = eachAmount((name) => (draft[name].trim() ? Number(draft[name]) : null));
    const { data, error } = await (edit.action === 'end'
      ? client.mutation(EndPrice, { input: change })
      : client.mutation(SetPrice, { input: { ...change, ...amounts } }));
    const result = { userErrors: data?.result.userErrors, error };
    noteErrors(result.userErrors);
    if (succeeded(result)) close();
    afterSave('The price', result);
    return result;
  }

  return (
    <Dialog title={TITLES[edit.action]} wide onClose={onClose}>
      {(close) => (
        <Form form={form} onSubmit={() => form.run('saving', () => save(close))}>
          {price ? (
            <p>
              {clusterChoices.find(({ id }) => id === draft.clusterId)?.label},{' '}
              {price.nodeSelector ? <code>{price.nodeSelector}</code> : 'all nodes'}. Earlier hours keep the
              price that they had.
            </p>
          ) : (
            <>
              <SelectField label="Cluster" choices={clusterChoices} {...form.field('clusterId')} />
              <TextField
                label="Node selector"
                placeholder="All nodes"
                hint="Such as node.kubernetes.io/instance-type=m7i.large,karpenter.sh/capacity-type=spot"
                {...form.field('nodeSelector')}
              />
            </>
          )}
          <div className="field-grid">
            <TextField
              label="From"
              placeholder="This hour"
              hint="A month, day or time, such as 2026-11."
              {...form.field('from')}
            />
            <TextField label="Time zone" hint="The one that you bill in." {...form.field('timeZone')} />
          </div>
          {edit.action !== 'end' && (
            <>
              <p className="muted">
                Price whole nodes, or cores and GiB. Use the same currency for every price.
              </p>
              <div className="field-grid">
                {AMOUNT_NAMES.map((name) => (
                  <TextField key={name} label={AMOUNT_LABELS[name]} {...form.field(name)} />
                ))}
              </div>
            </>
          )}
          {checkbox}
          <FormErrors form={form} />
          <FormButtons form={form}>
            <Button onClick={close}>Cancel</Button>
            <Button type="submit" variant="primary">
              Save
            </Button>
          </FormButtons>
        </Form>
      )}
    </Dialog>
  );
}
