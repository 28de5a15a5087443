import { DateTime } from 'luxon';
import { useId, useState, type ComponentProps, type ReactNode, type SubmitEvent } from 'react';
import { Checkbox } from '../clusters/form/checkbox.js';
import { setParams } from '../navigation/use-params.js';
import { Button } from '../ui/button.js';
import { Field } from '../ui/field.js';
import { GROUPINGS, PRICES, RECENT_TIMES, type Question } from './question.js';

const DAYS = 'days';

/** The times that can be chosen, by their value in the address. */
function monthChoices(current: string): Map<string, string> {
  const earlier = Array.from({ length: 12 }, (_, index) => DateTime.now().minus({ months: index + 2 }));
  const choices = new Map([
    ...Object.entries(RECENT_TIMES),
    ['', 'This month so far'],
    ['last', 'Last month'],
    ...earlier.map((month) => [month.toISODate().slice(0, 7), month.toFormat('LLLL y')] as const),
    [DAYS, 'Choose days…'],
  ]);
  return choices.has(current) ? choices : choices.set(current, current);
}

/** Its controls are named after the address's parameters. */
export function UsageForm({ params, question }: { params: URLSearchParams; question: Question }): ReactNode {
  const [by, setBy] = useState<string[]>(question.groupBy?.filter((each) => each !== 'LABEL') ?? []);
  const [month, setMonth] = useState(
    question.range && params.has('from') ? DAYS : (params.get('month')?.trim() ?? ''),
  );
  const zonesId = useId();

  function submit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    setParams({
      ...{ from: null, to: null, shown: null },
      ...(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>),
      by: by.join(',').toLowerCase(),
      month: month === DAYS ? null : month,
    });
  }

  const input = (label: string, name: string, props?: ComponentProps<'input'>): ReactNode => (
    <Field key={name} label={label}>
      {(control) => (
        <input
          {...control}
          name={name}
          defaultValue={params.get(name) ?? ''}
          autoCapitalize="none"
          {...props}
        />
      )}
    </Field>
  );

  return (
    <form className="usage-form panel stack" aria-label="What to report" onSubmit={submit}>
      <div className="row" role="group" aria-label="Group by">
        <strong>Group by</strong>
        {Object.entries(GROUPINGS).map(([id, label]) => (
          <Checkbox
            key={id}
            label={label}
            checked={by.includes(id)}
            onChange={(checked) => setBy(checked ? [...by, id] : by.filter((each) => each !== id))}
          />
        ))}
      </div>
      <div className="field-grid">
        {input('And by the label', 'label', { placeholder: 'Such as team' })}
        <Field label="Time">
          {(control) => (
            <select {...control} value={month} onChange={({ target }) => setMonth(target.value)}>
              {[...monthChoices(month)].map(([id, label]) => (
                <option key={id} value={id}>
                  {label}
                </option>
              ))}
            </select>
          )}
        </Field>
        {month === DAYS && [
          input('First day', 'from', { type: 'date', required: true }),
          input('Last day', 'to', { type: 'date' }),
        ]}
        <Field label="Period">
          {(control) => (
            <select {...control} name="period" defaultValue={question.period?.toLowerCase()}>
              <option value="">All as one</option>
              <option value="day">Each day</option>
              <option value="month">Each month</option>
            </select>
          )}
        </Field>
        {input('Time zone', 'zone', { list: zonesId, defaultValue: question.timeZone ?? '' })}
        {input('Clusters with labels', 'clusters', { placeholder: 'Such as env=prod' })}
      </div>
      <datalist id={zonesId}>
        {[...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])].map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
      <details open={Boolean(question.prices)}>
        <summary>Prices, in any one currency</summary>
        <div className="field-grid">
          {Object.entries(PRICES).map(([name, label]) =>
            input(label, name, { type: 'number', min: 0, step: 'any' }),
          )}
        </div>
      </details>
      <div>
        <Button type="submit" variant="primary">
          Show
        </Button>
      </div>
    </form>
  );
}
