import { use, useMemo, type ReactNode } from 'react';
import { Link } from 'wouter';
import type { Span } from '../navigation/range.js';
import './marker-layer.css';
import { groupMarkers, Markers, type MarkerGroup } from './markers.js';

/** Room for a marker and its count, in pixels. */
const MARKER_WIDTH = 30;
/** With more markers than this, their lines would hide the chart's own. */
const MAX_LINES = 10;
const MAX_LABELS = 5;

function describe({ members }: MarkerGroup): string {
  const more = members.length > MAX_LABELS ? [`and ${members.length - MAX_LABELS} more`] : [];
  return [...members.slice(0, MAX_LABELS).map(({ label }) => label), ...more].join('\n');
}

/**
 * Draws the markers over a plot that is `width` pixels wide. Its links are not in the tab order, because every chart
 * repeats them and a table lists them too.
 */
export function MarkerLayer({ extent: { from, to }, width }: { extent: Span; width: number }): ReactNode {
  const { markers, linkToList } = use(Markers);
  const groups = useMemo(
    () => groupMarkers(markers, { from, to }, ((to - from) * MARKER_WIDTH) / width),
    [markers, from, to, width],
  );
  return groups.map((group) => {
    const [{ kind, time, href }, ...others] = group.members;
    const text = describe(group);
    return (
      <span
        key={`${kind} ${time}`}
        className={`chart-marker ${kind}-mark ${groups.length > MAX_LINES ? '' : 'lined'}`}
        style={{ left: `${(100 * (time - from)) / (to - from)}%` }}
      >
        <Link
          href={href && others.length === 0 ? href : linkToList(group.span)}
          title={text}
          aria-label={text}
          tabIndex={-1}
        >
          {others.length > 0 && <small>{group.members.length}</small>}
        </Link>
      </span>
    );
  });
}
