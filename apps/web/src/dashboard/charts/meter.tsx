import type { ReactNode } from 'react';
import { formatPercent } from '../format/units.js';
import './meter.css';

interface MeterProps {
  /** Fractions of the whole: 1 is 100%. */
  used: number | null;
  requested?: number | null;
}

const widthOf = (fraction: number): string => `${Math.min(1, fraction) * 100}%`;

export function Meter({ used, requested }: MeterProps): ReactNode {
  const tone = used === null || used < 0.8 ? '' : used < 0.9 ? 'warning' : 'bad';
  const title = `${formatPercent(used)} used${requested == null ? '' : `, ${formatPercent(requested)} requested`}`;
  return (
    <span className={`meter ${tone}`} role="img" aria-label={title} title={title}>
      {used !== null && <span className="used" style={{ width: widthOf(used) }} />}
      {requested != null && <span className="requested" style={{ left: widthOf(requested) }} />}
    </span>
  );
}
