import type { ReactNode } from 'react';
import { browserZone } from '../format/time.js';
import { Form } from '../forms/form.js';
import { TextField } from '../forms/text-field.js';
import { useForm } from '../forms/use-form.js';
import { Button } from '../ui/button.js';
import type { Span } from './range.js';

interface SpanFormProps {
  initial: Span;
  apply: (span: Span) => void;
  close: () => void;
}

/** Formats a time as the value of a datetime-local input. */
function localText(moment: number): string {
  return new Date(moment - new Date(moment).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export function SpanForm({ initial, apply, close }: SpanFormProps): ReactNode {
  const form = useForm(() => ({ from: localText(initial.from), to: localText(initial.to) }));
  const { from, to } = form.draft;
  const span = { from: Date.parse(from), to: Date.parse(to) };
  const fromError = span.from > Date.now() ? 'Choose a start in the past.' : undefined;
  const toError = span.to <= span.from ? 'Choose an end after the start.' : undefined;

  function submit(): void {
    if (fromError ?? toError) return;
    apply(span);
    close();
  }

  const input = { type: 'datetime-local', required: true, min: '1970-01-02T00:00', max: '9999-01-01T00:00' };
  return (
    <Form
      form={form}
      className="span-form stack"
      onSubmit={submit}
      onKeyDown={({ key }) => {
        if (key === 'Escape') close();
      }}
    >
      <TextField label="From" autoFocus {...input} {...form.field('from')} error={fromError} />
      <TextField
        label="To"
        hint={`Local time (${browserZone()})`}
        {...input}
        {...form.field('to')}
        error={toError}
      />
      <div className="row">
        <Button type="submit" variant="primary">
          Show
        </Button>
        <Button onClick={close}>Cancel</Button>
      </div>
    </Form>
  );
}
