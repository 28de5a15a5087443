import type { ChangeEvent, ReactNode } from 'react';
import { Field } from '../../ui/field.js';

/** Keeps credentials from the browser's autofill, its saved sessions and its spelling service. */
export const UNREMEMBERED = {
  autoComplete: 'off',
  autoCapitalize: 'none',
  autoCorrect: 'off',
  spellCheck: false,
} as const;

interface TextFieldProps {
  label: string;
  hint?: ReactNode;
  error?: string;
  placeholder?: string;
  /** Makes it a text area. */
  rows?: number;
  value: string;
  onChange: (value: string) => void;
}

export function TextField({ label, hint, error, rows, onChange, ...others }: TextFieldProps): ReactNode {
  const props = {
    ...UNREMEMBERED,
    ...others,
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) => onChange(event.target.value),
  };
  return (
    <Field label={label} hint={hint} error={error}>
      {(control) =>
        rows ? <textarea rows={rows} {...control} {...props} /> : <input {...control} {...props} />
      }
    </Field>
  );
}
