import type { ReactNode } from 'react';
import { formatAgo, formatDate, formatTimeLeft } from '../format/time.js';
import { formatIn, type Unit } from '../format/units.js';
import type { Clock } from '../history/clock.js';
import { headline, isStale } from '../history/figures.js';
import { useRange } from '../navigation/use-range.js';
import type { Drawing } from './view.js';

/** The line above a chart: its figures now and at their peak, or how a breakdown is ordered. */
export function Summary({ drawing, unit, clock }: { drawing: Drawing; unit: Unit; clock: Clock }): ReactNode {
  const { past } = useRange();
  const { headlines = {}, fullAt } = drawing;
  const format = formatIn[unit];
  const [first, ...others] = Object.values(headlines);
  if (!first) return <p className="summary muted">Ranked by share of the total over the range</p>;

  if (first.max === null) return <p className="summary muted">Not measured in this range</p>;

  const peak = others.length === 0 && ` · peak ${format(first.max)}`;
  if (!past && isStale(first, clock)) {
    return (
      <p className="summary muted">
        Last measured {formatAgo(first.latestAt)}
        {peak}
      </p>
    );
  }
  return (
    <p className="summary muted">
      {Object.entries(headlines).map(([name, series]) => {
        const figure = format(headline(series, clock, past));
        // Whole cores have no suffix to say what they are.
        const noun = unit === 'cores' && /\d$/.test(figure) ? 'cores ' : '';
        return (
          <span key={name}>
            <strong>{figure}</strong> {noun}
            {name}{' '}
          </span>
        );
      })}
      {past ? 'on average' : 'now'}
      {peak}
      {fullAt &&
        (past ? ` · heading for full on ${formatDate(fullAt)}` : ` · full in ${formatTimeLeft(fullAt)}`)}
    </p>
  );
}
