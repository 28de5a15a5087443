import { isEqual } from 'es-toolkit';
import { createContext, use, useMemo, useState, type ReactNode } from 'react';
import type { ResultOf } from '../api/graphql.js';
import { formatDateTime, formatDay, formatStep, formatTime } from '../format/time.js';
import { formatIn, formatPercent, type Unit } from '../format/units.js';
import type { CollectionTimes } from '../history/collection-times.js';
import { rangeParams, zoomedTo, type Span } from '../navigation/range.js';
import { setRange, useRange } from '../navigation/use-range.js';
import type { Axis } from './fragments.js';
import { incompleteSpans } from './gaps.js';
import { Legend } from './legend.js';
import type { ChartLine } from './line.js';
import { Markers } from './markers.js';
import { Plot } from './plot.js';
import './time-chart.css';

/** A button that a chart shows after the user has selected a range in it. */
export const SelectionAction = createContext<ReactNode>(null);

interface TimeChartProps {
  label: string;
  unit: Unit;
  window: ResultOf<typeof Axis>;
  lines: ChartLine[];
  collectionTimes: CollectionTimes;
}

export function TimeChart({ label, unit, window, lines, collectionTimes }: TimeChartProps): ReactNode {
  const [cursor, setCursor] = useState<number | null>(null);
  const [hidden, setHidden] = useState<string[]>([]);
  const [selection, setSelection] = useState<Span>();
  const { range } = useRange();
  const selectionAction = use(SelectionAction);
  const { completeSince = -Infinity } = use(Markers);
  const times = useMemo(() => window.timestamps.map(Date.parse), [window]);
  const shown = useMemo(() => lines.filter(({ id }) => !hidden.includes(id)), [lines, hidden]);
  const shaded = useMemo(() => incompleteSpans(window, collectionTimes), [window, collectionTimes]);

  const time = cursor === null ? undefined : times[cursor];
  const moment = window.stepSeconds < 60 ? `${formatDay(time)}, ${formatTime(time)}` : formatDateTime(time);
  const caption = time === undefined ? 'Average' : moment;
  const inShade = time !== undefined && shaded.some(({ from, to }) => from <= time && time < to);
  const showsSelection = selection && isEqual(rangeParams(selection), rangeParams(range));

  function valueOf({ average, values, style }: ChartLine): string {
    if (cursor !== null) return formatIn[unit](values[cursor]);
    return formatIn[unit](average) + (style === 'bars' ? ' in all' : '');
  }

  function zoomTo(span: Span): void {
    const zoomed = zoomedTo(span);
    setSelection(zoomed);
    setRange(zoomed);
  }

  return (
    <div className="time-chart">
      <Plot
        label={label}
        unit={unit}
        times={times}
        extent={{ from: Date.parse(window.start), to: Date.parse(window.end) }}
        lines={shown}
        shaded={shaded}
        onCursor={setCursor}
        onSelect={zoomTo}
      />
      {showsSelection && <div className="selection-action">{selectionAction}</div>}
      <div className="chart-caption muted">
        <span>{caption}</span>
        {completeSince > Date.parse(window.start) && (
          <span
            title={`Some changes before ${formatDateTime(completeSince)} are not marked. Zoom in to see them.`}
          >
            Newest markers only
          </span>
        )}
        {shaded.length > 0 && (
          <span className="shade-key" title="Some nodes were not collected, so totals may be too low">
            {inShade ? `${formatPercent(window.coverage[cursor ?? 0])} collected` : 'Incomplete rounds'}
          </span>
        )}
        <span>{formatStep(window.stepSeconds)} steps</span>
      </div>
      <Legend
        caption={caption}
        lines={lines}
        valueOf={valueOf}
        hidden={hidden}
        toggle={(id) =>
          setHidden(hidden.includes(id) ? hidden.filter((each) => each !== id) : [...hidden, id])
        }
      />
    </div>
  );
}
