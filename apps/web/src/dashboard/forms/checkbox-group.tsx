import type { ReactNode } from 'react';
import { Checkbox } from './checkbox.js';

interface CheckboxGroupProps {
  label: string;
  choices: { id: string; label: string }[];
  /** The ids of the checked choices, in the order in which they were checked. */
  value: string[];
  onChange: (value: string[]) => void;
}

export function CheckboxGroup({ label, choices, value, onChange }: CheckboxGroupProps): ReactNode {
  return (
    <div className="row" role="group" aria-label={label}>
      <strong>{label}</strong>
      {choices.map(({ id, label }) => (
        <Checkbox
          key={id}
          label={label}
          value={value.includes(id)}
          onChange={(checked) => onChange(checked ? [...value, id] : value.filter((each) => each !== id))}
        />
      ))}
    </div>
  );
}
