import { createContext } from 'react';
import type { Span } from '../navigation/range.js';

/** A moment that has a page of its own. */
export interface Marker {
  kind: 'incident' | 'rollout';
  /** In milliseconds since the epoch. */
  time: number;
  label: string;
  href: string;
}

/** For every chart below it, the newest of each kind first. */
export const Markers = createContext<readonly Marker[]>([]);

/** Closer than this share of a chart's width, markers would cover each other. */
const LEAST_GAP = 1 / 50;

/** The markers to draw, each with its place from 0 to 1 and the number of earlier ones of its kind that it covers. */
export function placeMarkers(
  markers: readonly Marker[],
  { from, to }: Span,
): (Marker & { place: number; covered: number })[] {
  const placed: ReturnType<typeof placeMarkers> = [];
  for (const marker of markers.filter(({ time }) => from <= time && time <= to)) {
    const place = (marker.time - from) / (to - from);
    const later = placed.findLast(({ kind }) => kind === marker.kind);
    if (later && later.place - place < LEAST_GAP) later.covered++;
    else placed.push({ ...marker, place, covered: 0 });
  }
  return placed;
}
