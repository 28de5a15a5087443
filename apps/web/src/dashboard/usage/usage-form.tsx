import { mapValues } from 'es-toolkit';
import { DateTime } from 'luxon';
import { useId, type ReactNode } from 'react';
import { usePermissions } from '../api/permissions.js';
import { CheckboxGroup } from '../forms/checkbox-group.js';
import { Checkbox } from '../forms/checkbox.js';
import { choicesOf } from '../forms/choices.js';
import { Form } from '../forms/form.js';
import { SelectField } from '../forms/select-field.js';
import { TextField } from '../forms/text-field.js';
import { useForm } from '../forms/use-form.js';
import { setParams } from '../navigation/use-params.js';
import { Button } from '../ui/button.js';
import { GROUPINGS, PRICES, RECENT_TIMES, type ReportOptions } from './report-options.js';

const DAYS = 'days';
const PERIODS = choicesOf<string>({ '': 'All as one', day: 'Each day', month: 'Each month' });

/** The choices of the Time select. Each id is the value of `month` in the URL. */
function monthChoices(current: string): { id: string; label: string }[] {
  const earlier = Array.from({ length: 12 }, (_, index) => DateTime.now().minus({ months: index + 2 }));
  const choices = new Map([
    ...Object.entries(RECENT_TIMES),
    ['', 'This month so far'],
    ['last', 'Last month'],
    ...earlier.map((month) => [month.toISODate().slice(0, 7), month.toFormat('LLLL y')] as const),
    [DAYS, 'Choose days…'],
  ]);
  if (!choices.has(current)) choices.set(current, current);
  return [...choices].map(([id, label]) => ({ id, label }));
}

/** Submitting writes the choices to the URL, from which the page reads its report options. */
export function UsageForm({
  params,
  options,
}: {
  params: URLSearchParams;
  options: ReportOptions;
}): ReactNode {
  const param = (name: string): string => params.get(name) ?? '';
  const form = useForm(() => ({
    by: options.groupBy?.filter((each) => each !== 'LABEL').map(String) ?? [],
    label: param('label'),
    month: options.range && params.has('from') ? DAYS : param('month').trim(),
    from: param('from'),
    to: param('to'),
    period: options.period?.toLowerCase() ?? '',
    zone: options.timeZone ?? '',
    clusters: param('clusters'),
    shareIdle: options.shareIdle ?? false,
    sharedNamespaces: param('sharedNamespaces'),
    ...mapValues(PRICES, (_label, name) => param(name)),
  }));
  const { draft, field } = form;
  const { by, month } = draft;
  const { seesNodes } = usePermissions();
  const isShared = Boolean(options.shareIdle ?? options.sharedNamespaces);
  const zonesId = useId();

  function submit(): void {
    const time = month === DAYS ? { month: null } : { from: null, to: null };
    const shareIdle = draft.shareIdle ? 'true' : null;
    setParams({ ...draft, ...time, shareIdle, by: by.join(',').toLowerCase(), shown: null });
  }

  return (
    <Form form={form} className="usage-form panel stack" aria-label="What to report" onSubmit={submit}>
      <CheckboxGroup
        label="Group by"
        choices={choicesOf(GROUPINGS)}
        value={by}
        onChange={(by) => form.change({ by })}
      />
      <div className="field-grid">
        <TextField label="And by the label" placeholder="Such as team" {...field('label')} />
        <SelectField label="Time" choices={monthChoices(month)} {...field('month')} />
        {month === DAYS && (
          <>
            <TextField label="First day" type="date" required {...field('from')} />
            <TextField label="Last day" type="date" {...field('to')} />
          </>
        )}
        <SelectField label="Period" choices={PERIODS} {...field('period')} />
        <TextField label="Time zone" list={zonesId} {...field('zone')} />
        <TextField label="Clusters with labels" placeholder="Such as env=prod" {...field('clusters')} />
      </div>
      <datalist id={zonesId}>
        {[...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])].map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
      {/* A key that may not share costs out still needs these fields to clear them from a link. */}
      <details open={isShared} hidden={!seesNodes && !isShared}>
        <summary>Share costs out</summary>
        <div className="field-grid">
          <TextField
            label="Shared namespaces"
            placeholder="Such as kube-system"
            {...field('sharedNamespaces')}
          />
          <Checkbox
            label="Share idle cost"
            hint="The pods on each class of nodes pay for its idle part."
            value={draft.shareIdle}
            onChange={(shareIdle) => form.change({ shareIdle })}
          />
        </div>
      </details>
      <details open={Boolean(options.prices)}>
        <summary>Prices, instead of the stored ones</summary>
        <div className="field-grid">
          {choicesOf(PRICES).map(({ id, label }) => (
            <TextField key={id} label={label} type="number" min={0} step="any" {...field(id)} />
          ))}
        </div>
      </details>
      <div>
        <Button type="submit" variant="primary">
          Show
        </Button>
      </div>
    </Form>
  );
}
