import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Amount } from '../format/units.js';
import type { Line } from './line.js';

interface LegendProps {
  /** What the values are: averages, or those of one moment. */
  caption: string;
  lines: Line[];
  valueOf: (line: Line) => Amount;
  format: (amount: Amount) => string;
  hidden: string[];
  toggle: (id: string) => void;
}

export function Legend({ caption, lines, valueOf, format, hidden, toggle }: LegendProps): ReactNode {
  return (
    <ul className="legend" aria-label={caption}>
      {lines.map((line) => {
        const swatch = <i className={line.style} style={{ color: `var(${line.colour})` }} />;
        return (
          <li key={line.id} className={line.style}>
            <button
              type="button"
              aria-label={`Show ${line.label}`}
              aria-pressed={!hidden.includes(line.id)}
              title="Show or hide"
              onClick={() => toggle(line.id)}
            >
              {swatch}
              {!line.href && <span>{line.label}</span>}
            </button>
            {line.href && (
              <Link href={line.href} title={line.label}>
                {line.label}
              </Link>
            )}
            <output aria-live="off">{format(valueOf(line))}</output>
          </li>
        );
      })}
    </ul>
  );
}
