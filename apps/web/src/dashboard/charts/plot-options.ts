import uPlot from 'uplot';
import { formatDay, formatMinute, formatTime } from '../format/time.js';
import { formatIn, type Unit } from '../format/units.js';
import type { Span } from '../navigation/range.js';
import { isolatedIndexes } from './gaps.js';
import type { ChartLine } from './line.js';
import { valueTicks } from './ticks.js';

export const PLOT_HEIGHT = 168;
const FONT = '11px system-ui, sans-serif';

/** Returns a getter for a theme color. uPlot calls it on each draw, because a canvas cannot use CSS variables. */
const themed = (name: string) => (): string => {
  const color = getComputedStyle(document.documentElement).getPropertyValue(name);
  return color.trim();
};

function timeLabel(moment: number, spacingMs: number): string {
  if (spacingMs < 60_000) return formatTime(moment);
  return new Date(moment).setHours(0, 0, 0, 0) === moment ? formatDay(moment) : formatMinute(moment);
}

function seriesOptions({ color, style }: ChartLine, index: number): uPlot.Series {
  const stroke = themed(color);
  return {
    stroke,
    width: style === 'bound' ? 1.25 : 1.5,
    points: {
      show: false,
      size: 5,
      fill: stroke,
      filter: (plot, series) => isolatedIndexes(Array.from(plot.data[series] ?? [])),
    },
    ...(style === 'area' && { fill: () => `color-mix(in srgb, ${stroke()} 12%, transparent)` }),
    ...(style === 'bars' && {
      width: 0,
      fill: stroke,
      points: { show: false },
      paths: uPlot.paths.bars?.({ align: 1, size: [0.9, 12, 2] }),
    }),
    ...(style === 'bound' && {
      // Adjacent lines get different dash patterns, because a request is often drawn on top of its limit.
      dash: (index % 2 ? [7, 4] : [3, 4]).map((pixels) => pixels * devicePixelRatio),
      paths: uPlot.paths.stepped?.({ align: 1 }),
    }),
  };
}

export function shade(plot: uPlot, spans: Span[]): void {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.fillStyle = themed('--shade')();
  for (const { from, to } of spans) {
    const left = plot.valToPos(from, 'x', true);
    const right = Math.min(plot.valToPos(to, 'x', true), bbox.left + bbox.width);
    ctx.fillRect(left, bbox.top, right - left, bbox.height);
  }
  ctx.restore();
}

export function plotOptions(
  lines: ChartLine[],
  unit: Unit,
  extent: () => Span,
): Omit<uPlot.Options, 'width'> {
  const axis = { font: FONT, stroke: themed('--page-muted'), ticks: { show: false } };
  const grid = { stroke: themed('--line'), width: 1 };
  return {
    height: PLOT_HEIGHT,
    ms: 1,
    padding: [12, 18, 0, 0],
    legend: { show: false },
    cursor: { y: false, sync: { key: 'page' }, drag: { setScale: false, dist: 6 }, points: { size: 6 } },
    scales: {
      x: { range: () => [extent().from, extent().to] },
      y: { range: (_plot, _min, max) => [0, valueTicks(max || 0, unit).at(-1) ?? 1] },
    },
    axes: [
      {
        ...axis,
        grid: { show: false },
        size: 28,
        gap: 13,
        space: 64,
        values: (_plot, moments, _axis, _space, spacingMs) => moments.map((at) => timeLabel(at, spacingMs)),
      },
      {
        ...axis,
        grid,
        size: 74,
        splits: (_plot, _axis, _min, max) => valueTicks(max, unit),
        values: (_plot, ticks) => ticks.map(formatIn[unit]),
      },
    ],
    series: [{}, ...lines.map(seriesOptions)],
  };
}
