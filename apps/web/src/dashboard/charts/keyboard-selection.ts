import { clamp } from 'es-toolkit';
import uPlot from 'uplot';

const STEPS_BY_KEY: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

/** Moves the cursor to this time in every chart on the page, as the mouse does. */
function placeCursor(time: number | undefined): void {
  for (const each of uPlot.sync('page').plots) {
    each.setCursor({ left: time === undefined ? -10 : each.valToPos(time, 'x'), top: 0 });
  }
}

/**
 * Lets keys pressed in `element` move the cursor and select. The first Enter starts a selection, and the second ends
 * it by calling the plot's `setSelect` hook.
 */
export function selectByKeyboard(plot: uPlot, element: HTMLElement, signal: AbortSignal): void {
  let startTime: number | undefined;

  function selectTo(time: number, isFinal: boolean): void {
    const [start, end] = [plot.valToPos(startTime ?? time, 'x'), plot.valToPos(time, 'x')];
    const [left, width] = [Math.min(start, end), Math.abs(end - start)];
    plot.setSelect({ left, width, top: 0, height: plot.over.clientHeight }, isFinal);
  }

  function cancel(): void {
    startTime = undefined;
    selectTo(0, false);
  }

  function onKey(event: KeyboardEvent): void {
    if (event.altKey || event.metaKey) return;
    const [times] = plot.data;
    const steps = (STEPS_BY_KEY[event.key] ?? 0) * (event.shiftKey ? 10 : 1);
    const time = times[clamp((plot.cursor.idx ?? times.length) + steps, 0, times.length - 1)];
    if (event.key === 'Escape') cancel();
    if (time === undefined || (steps === 0 && event.key !== 'Enter')) return;
    event.preventDefault();
    placeCursor(time);
    const isFinal = event.key === 'Enter' && startTime !== undefined;
    selectTo(time, isFinal);
    if (event.key === 'Enter') startTime = isFinal ? undefined : time;
  }

  function onBlur(): void {
    cancel();
    placeCursor(undefined);
  }

  element.addEventListener('keydown', onKey, { signal });
  element.addEventListener('blur', onBlur, { signal });
}
