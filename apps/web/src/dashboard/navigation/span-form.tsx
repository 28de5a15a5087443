import { useState, type ReactNode, type SubmitEvent } from 'react';
import { Button } from '../ui/button.js';
import { Field } from '../ui/field.js';
import type { Span } from './range.js';

interface SpanFormProps {
  initial: Span;
  apply: (span: Span) => void;
  close: () => void;
}

/** As a datetime-local input has it. */
function localText(moment: number): string {
  return new Date(moment - new Date(moment).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export function SpanForm({ initial, apply, close }: SpanFormProps): ReactNode {
  const [from, setFrom] = useState(localText(initial.from));
  const [to, setTo] = useState(localText(initial.to));
  const span = { from: Date.parse(from), to: Date.parse(to) };
  const fromError = span.from > Date.now() ? 'Choose a start in the past.' : undefined;
  const toError = span.to <= span.from ? 'Choose an end after the start.' : undefined;

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    if (fromError ?? toError) return;
    apply(span);
    close();
  }

  const input = { type: 'datetime-local', required: true, min: '1970-01-02T00:00', max: '9999-01-01T00:00' };
  return (
    <form
      className="span-form stack"
      onSubmit={submit}
      onKeyDown={({ key }) => {
        if (key === 'Escape') close();
      }}
    >
      <Field label="From" error={fromError}>
        {(control) => (
          <input
            {...control}
            {...input}
            autoFocus
            value={from}
            onChange={({ target }) => setFrom(target.value)}
          />
        )}
      </Field>
      <Field
        label="To"
        error={toError}
        hint={`Local time (${Intl.DateTimeFormat().resolvedOptions().timeZone})`}
      >
        {(control) => (
          <input {...control} {...input} value={to} onChange={({ target }) => setTo(target.value)} />
        )}
      </Field>
      <div className="row">
        <Button type="submit" variant="primary">
          Show
        </Button>
        <Button onClick={close}>Cancel</Button>
      </div>
    </form>
  );
}
