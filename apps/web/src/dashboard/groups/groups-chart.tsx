import { useMemo, type ReactNode } from 'react';
import type { ResultOf } from '../api/graphql.js';
import { breakdownLines, MAX_CHART_LINES, sumOfKnown } from '../charts/line.js';
import { TimeChart } from '../charts/time-chart.js';
import type { Unit } from '../format/units.js';
import { valueName } from './grouping.js';
import type { CpuUsed, Sent } from './operations.js';

export type GroupsResult = ResultOf<typeof CpuUsed> | ResultOf<typeof Sent>;

interface GroupsChartProps {
  label: string;
  unit: Unit;
  page: GroupsResult['groups'];
}

export function GroupsChart({ label, unit, page }: GroupsChartProps): ReactNode {
  const { window, items, totalCount } = page;
  const lines = useMemo(() => {
    const parts = items.flatMap(({ values, charted }) =>
      charted
        ? { ...charted.series, id: JSON.stringify(values), label: values.map(valueName).join(' · ') }
        : [],
    );
    // Shares and a line for the rest would be wrong without the groups on other pages.
    if (items.length !== totalCount) return breakdownLines(parts.slice(0, MAX_CHART_LINES));
    const whole = sumOfKnown(parts.map(({ total }) => total));
    const all = breakdownLines(
      parts.map((part) => (whole ? { ...part, share: (part.total ?? 0) / whole } : part)),
    );
    // A group's average covers the time in which it had no members too, so that of the rest is the sum of theirs.
    const rest = parts.filter(({ id }) => all.every((line) => line.id !== id));
    const average = sumOfKnown(rest.map((part) => part.average));
    return all.map((line, index) => (index < MAX_CHART_LINES ? line : { ...line, average }));
  }, [items, totalCount]);
  // Each cluster has rounds of its own, so the window itself tells when collection began and what may be in progress.
  const collectionTimes = useMemo(
    () => ({
      collectedSince: Date.parse(window.timestamps[window.coverage.findIndex(Boolean)] ?? window.end),
      inProgressSince: Date.parse(window.timestamps.at(-2) ?? window.start),
      freshSince: Infinity,
    }),
    [window],
  );
  if (lines.length === 0) return <p className="muted">These groups have no such values in this range.</p>;
  return (
    <TimeChart label={label} unit={unit} window={window} lines={lines} collectionTimes={collectionTimes} />
  );
}
