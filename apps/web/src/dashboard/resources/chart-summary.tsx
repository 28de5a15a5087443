import type { ReactNode } from 'react';
import { formatAgo, formatDate, formatTimeLeft } from '../format/time.js';
import { formatCount, formatIn, type Unit } from '../format/units.js';
import type { CollectionTimes } from '../history/collection-times.js';
import { isStale, summaryValue } from '../history/statistics.js';
import { useRange } from '../navigation/use-range.js';
import type { ChartData } from './chart-view.js';

/** The line above a chart: its current and peak values, or how a breakdown is ranked. */
export function ChartSummary({
  chartData,
  unit,
  collectionTimes,
}: {
  chartData: ChartData;
  unit: Unit;
  collectionTimes: CollectionTimes;
}): ReactNode {
  const { past } = useRange();
  const { summarySeries = {}, fullAt, restarts } = chartData;
  const format = formatIn[unit];
  const [first, ...others] = Object.values(summarySeries);
  const restartCount = restarts != null && (
    <>
      <strong>{formatCount(restarts)}</strong> {restarts === 1 ? 'restart' : 'restarts'} in this range
    </>
  );
  const ranking = `Ranked by ${unit === 'fraction' ? 'average' : 'share of the total'} over the range`;
  if (!first) return <p className="summary muted">{restartCount || ranking}</p>;

  if (first.max === null) return <p className="summary muted">Not measured in this range</p>;

  const peak = others.length === 0 && ` · peak ${format(first.max)}`;
  if (!past && isStale(first, collectionTimes)) {
    return (
      <p className="summary muted">
        Last measured {formatAgo(first.latestAt)}
        {peak}
      </p>
    );
  }
  return (
    <p className="summary muted">
      {Object.entries(summarySeries).map(([name, series]) => {
        const value = format(summaryValue(series, collectionTimes, past));
        // Unlike millicores, a number of cores has no suffix, so the unit is added.
        const noun = unit === 'cores' && /\d$/.test(value) ? 'cores ' : '';
        return (
          <span key={name}>
            <strong>{value}</strong> {noun}
            {name}{' '}
          </span>
        );
      })}
      {past ? 'on average' : 'now'}
      {peak}
      {restartCount && <> · {restartCount}</>}
      {fullAt &&
        (past ? ` · heading for full on ${formatDate(fullAt)}` : ` · full in ${formatTimeLeft(fullAt)}`)}
    </p>
  );
}
