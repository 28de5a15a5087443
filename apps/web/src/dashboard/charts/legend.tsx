import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { formatPercent } from '../format/units.js';
import { splitAtDifference } from './labels.js';
import { isStandardLine, type ChartLine } from './line.js';

interface LegendProps {
  /** Says what the values are: averages, or the values at the cursor's time. */
  caption: string;
  lines: ChartLine[];
  valueOf: (line: ChartLine) => string;
  hidden: string[];
  toggle: (id: string) => void;
}

export function Legend({ caption, lines, valueOf, hidden, toggle }: LegendProps): ReactNode {
  const labels = lines.map(({ label }) => label);
  const isBreakdown = !lines.every(isStandardLine);
  return (
    <ul className={isBreakdown ? 'legend breakdown' : 'legend'} aria-label={caption}>
      {lines.map((line) => {
        const swatch = <i className={line.style} style={{ color: `var(${line.color})` }} />;
        const [shared, own] = splitAtDifference(line.label, labels);
        const name = (
          <span className="legend-name" title={line.label}>
            {shared && <span className="shared">{shared}</span>}
            <span>{own}</span>
          </span>
        );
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
              {!line.href && name}
            </button>
            {line.href && (
              <Link href={line.href} aria-label={line.label}>
                {name}
              </Link>
            )}
            <output aria-live="off">{valueOf(line)}</output>
            {line.share !== undefined && (
              <small className="muted" title="Its share of the total over the range">
                {formatPercent(line.share)}
              </small>
            )}
          </li>
        );
      })}
    </ul>
  );
}
