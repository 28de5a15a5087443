import { useRef, useState, type ReactNode } from 'react';
import { Button } from '../ui/button.js';
import type { Label } from './label-rows.js';
import './labels-editor.css';
import { NO_AUTOFILL } from './text-field.js';
import { errorAt, type UserError } from './user-errors.js';

interface LabelsEditorProps {
  labels: Label[];
  example?: string;
  userErrors: readonly UserError[];
  onChange: (labels: Label[]) => void;
}

export function LabelsEditor({
  labels,
  example = 'env=prod',
  userErrors,
  onChange,
}: LabelsEditorProps): ReactNode {
  const addButton = useRef<HTMLButtonElement>(null);
  const [hasAdded, setHasAdded] = useState(false);

  function add(): void {
    setHasAdded(true);
    onChange([...labels, { key: '', value: '' }]);
  }

  function remove(index: number): void {
    onChange(labels.toSpliced(index, 1));
    addButton.current?.focus();
  }

  return (
    <fieldset>
      <legend>Labels</legend>
      {labels.map((label, index) => {
        const errors = {
          key: errorAt(userErrors, `labels.${index}.key`),
          value: errorAt(userErrors, `labels.${index}.value`),
        };
        return (
          <div key={index} className="label-row">
            {(['key', 'value'] as const).map((part) => (
              <input
                key={part}
                {...NO_AUTOFILL}
                aria-label={`Label ${index + 1} ${part}`}
                aria-invalid={Boolean(errors[part])}
                placeholder={part}
                autoFocus={hasAdded && part === 'key'}
                value={label[part]}
                onChange={(event) => onChange(labels.with(index, { ...label, [part]: event.target.value }))}
              />
            ))}
            <Button variant="quiet" aria-label={`Remove label ${index + 1}`} onClick={() => remove(index)}>
              Remove
            </Button>
            <div className="field-notes">
              {errors.key && <p role="alert">{errors.key}</p>}
              {errors.value && <p role="alert">{errors.value}</p>}
            </div>
          </div>
        );
      })}
      <div className="row">
        <Button ref={addButton} onClick={add}>
          Add a label
        </Button>
        {labels.length === 0 && <span className="muted">Optional, such as {example}</span>}
      </div>
    </fieldset>
  );
}
