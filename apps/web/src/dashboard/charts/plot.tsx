import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from 'react';
import { createPortal } from 'react-dom';
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import type { Unit } from '../format/units.js';
import type { Span } from '../navigation/range.js';
import { selectByKeyboard } from './keyboard-selection.js';
import type { ChartLine } from './line.js';
import { MarkerLayer } from './marker-layer.js';
import { PLOT_HEIGHT, plotOptions, shade } from './plot-options.js';
import { selectByTouch } from './touch-selection.js';

interface PlotProps {
  label: string;
  unit: Unit;
  /** In milliseconds since the epoch. */
  times: number[];
  extent: Span;
  lines: ChartLine[];
  shaded: Span[];
  onCursor: (index: number | null) => void;
  onSelect: (span: Span) => void;
}

export function Plot({
  label,
  unit,
  times,
  extent,
  lines,
  shaded,
  onCursor,
  onSelect,
}: PlotProps): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const [plotArea, setPlotArea] = useState<HTMLElement | null>(null);
  const [plotWidth, setPlotWidth] = useState(0);
  const current = useEffectEvent(() => ({ extent, lines, shaded, onCursor, onSelect }));
  // New values are drawn into the same plot, which keeps the cursor and does not flicker.
  const shape = JSON.stringify([unit, lines.map(({ color, style }) => [color, style])]);

  useEffect(() => {
    const element = holder.current;
    if (!element) return;
    // A drag selects in every chart of the page, and only the one in use should report it.
    let inUse = false;
    const hooks: uPlot.Hooks.Arrays = {
      init: [({ over }) => setPlotArea(over)],
      setSize: [({ bbox }) => setPlotWidth(bbox.width / uPlot.pxRatio)],
      drawClear: [(self) => shade(self, current().shaded)],
      setCursor: [({ cursor }) => current().onCursor(cursor.idx ?? null)],
      setSelect: [
        (self) => {
          const { left, width } = self.select;
          const span = { from: self.posToVal(left, 'x'), to: self.posToVal(left + width, 'x') };
          self.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
          if (inUse && width > 0) current().onSelect(span);
        },
      ],
    };
    const options = plotOptions(current().lines, unit, () => current().extent);
    const created = new uPlot({ ...options, width: element.clientWidth, hooks }, undefined, element);
    plot.current = created;

    const listening = new AbortController();
    const { signal } = listening;
    addEventListener('pointerdown', ({ target }) => (inUse = target === created.over), { signal });
    addEventListener('keydown', ({ target }) => (inUse = target === element), { signal, capture: true });
    selectByKeyboard(created, element, signal);
    selectByTouch(created, signal);
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => created.redraw(), { signal });
    // An observer also reports the first size, and each new size draws the chart again.
    const resizes = new ResizeObserver(() => {
      const width = element.clientWidth;
      if (width !== created.width) created.setSize({ width, height: PLOT_HEIGHT });
    });
    resizes.observe(element);
    return () => {
      listening.abort();
      resizes.disconnect();
      created.destroy();
    };
  }, [shape, unit]);

  useEffect(
    () => plot.current?.setData([times, ...lines.map(({ values }) => values)]),
    [shape, times, lines],
  );

  return (
    <>
      <div
        ref={holder}
        className="plot"
        role="application"
        aria-label={`${label} chart. The arrow keys move the cursor. Enter starts and ends a selection.`}
        tabIndex={0}
      />
      {plotArea && plotWidth > 0 && createPortal(<MarkerLayer extent={extent} width={plotWidth} />, plotArea)}
    </>
  );
}
