import { minBy } from 'es-toolkit';
import { createContext } from 'react';
import type { Span } from '../navigation/range.js';

/**
 * The kinds of marker along each edge of a chart, most important first. Changes have their own edge, because an
 * incident often follows one immediately.
 */
const EDGES = [
  ['incident', 'warning'],
  ['rollout', 'change'],
] as const;

/** A point in time that is marked on charts. */
export interface Marker {
  kind: (typeof EDGES)[number][number];
  /** In milliseconds since the epoch. */
  time: number;
  label: string;
  /** Its own page, if it has one. */
  href?: string;
}

interface MarkerSource {
  markers: readonly Marker[];
  /** Links to a list of everything that is marked in a span. */
  linkToList: (span: Span) => string;
  /** The markers before this time are incomplete, because there were too many. */
  completeSince?: number;
}

/** The markers for every chart inside the provider. */
export const Markers = createContext<MarkerSource>({ markers: [], linkToList: () => '' });

/** Markers that are drawn as one. It has the kind and time of the most important. */
export interface MarkerGroup {
  /** The most important first, and the newest first within a kind. */
  members: [Marker, ...Marker[]];
  /** From the earliest member to the latest. */
  span: Span;
}

/**
 * Groups the markers within the extent, so that the groups on an edge are at least `gapMs` apart. A marker joins the
 * nearest group that a more important or newer one has started.
 */
export function groupMarkers(markers: readonly Marker[], { from, to }: Span, gapMs: number): MarkerGroup[] {
  const visible = markers.filter(({ time }) => from <= time && time <= to).sort((a, b) => b.time - a.time);
  return EDGES.flatMap((kinds) => {
    const groups: MarkerGroup[] = [];
    for (const marker of kinds.flatMap((kind) => visible.filter((each) => each.kind === kind))) {
      const { time } = marker;
      const distanceTo = ({ members }: MarkerGroup): number => Math.abs(members[0].time - time);
      const nearest = minBy(groups, distanceTo);
      if (nearest && distanceTo(nearest) < gapMs) {
        nearest.members.push(marker);
        nearest.span = { from: Math.min(nearest.span.from, time), to: Math.max(nearest.span.to, time) };
      } else groups.push({ members: [marker], span: { from: time, to: time } });
    }
    return groups;
  });
}
