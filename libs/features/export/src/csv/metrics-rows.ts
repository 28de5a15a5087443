import { chunk } from 'es-toolkit';
import { WHOLE } from '#core/processing';
import type { ClusterHistory, Component, PlannedWindow, WindowHistory } from '#core/query';
import {
  ceilTo,
  floorTo,
  stepCount,
  stepIndex,
  stepStart,
  type SeriesResult,
  type Span,
} from '#core/storage';
import { isoTime } from '#platform/common';
import type { MetricsLayout } from './metrics-layout.js';
import { cellsOf, type Cell } from './table.js';

/** The most points that are held in memory at once, which is some tens of megabytes. */
const POINTS_PER_READ = 200_000;
const SERIES_PER_READ = 5000;

/** One cluster over the window of an export. */
export interface ClusterWindow {
  history: ClusterHistory;
  window: PlannedWindow;
  timeline: (part: PlannedWindow) => Promise<WindowHistory>;
}

/** A component, or one of its interfaces or filesystems. */
interface RowSource {
  view: ClusterWindow;
  component: Component;
  device: string;
  /** The steps from the one in which it appeared to the one in which it ended, or to the current step. */
  span: Span;
}

/** Returns a function that opens one timeline for each cluster, so that the items of one read share a single scan. */
function timelines(
  partOf: (view: ClusterWindow) => PlannedWindow,
): (view: ClusterWindow) => Promise<WindowHistory> {
  const opened = new Map<ClusterWindow, Promise<WindowHistory>>();
  return (view) => {
    const timeline = opened.get(view) ?? view.timeline(partOf(view));
    opened.set(view, timeline);
    return timeline;
  };
}

async function itemsOf(
  components: readonly Component[],
  views: ReadonlyMap<number, ClusterWindow>,
  { devicesOf }: MetricsLayout,
): Promise<RowSource[]> {
  const timelineOf = timelines(({ window }) => window);
  const items = components.map(async (component) => {
    const { stored } = component;
    const view = views.get(stored.clusterId) as ClusterWindow;
    const { start, end, stepMs } = view.window;
    const span = {
      start: Math.max(start, floorTo(stored.firstSeenAt.getTime(), stepMs)),
      end: Math.min(end, ceilTo(stored.goneAt?.getTime() ?? view.history.now + 1, stepMs)),
    };
    const devices = devicesOf
      ? await (await timelineOf(view)).devices[devicesOf.name](stored)
      : [{ name: WHOLE }];
    return devices.map(({ name }) => ({ view, component, device: name, span }));
  });
  return (await Promise.all(items)).flat();
}

const readSeries = (
  timeline: WindowHistory,
  { component, device }: RowSource,
  { metrics, summary }: MetricsLayout,
) =>
  Promise.all(
    metrics.map(({ resource, field }) =>
      timeline.series[resource.name]({
        component: component.stored,
        device,
        field,
        stepped: !summary,
        isBulk: true,
      }),
    ),
  );

const identityCells = ({ component, device }: RowSource, { identity, devicesOf }: MetricsLayout): Cell[] => [
  ...cellsOf(identity, component),
  ...(devicesOf ? [device] : []),
];

/** Returns the cells of one step, or of the whole window. It uses loops, because `flatMap` takes several times as long. */
function valueCells(series: readonly SeriesResult[], { statistics }: MetricsLayout, step?: number): Cell[] {
  const cells: Cell[] = [];
  for (const { whole, steps } of series) {
    for (const statistic of statistics)
      cells.push(step === undefined ? whole.get(statistic) : steps.get(step, statistic));
  }
  return cells;
}

function summaryRows(items: readonly RowSource[], layout: MetricsLayout): Promise<Cell[][]> {
  const timelineOf = timelines(({ window }) => window);
  return Promise.all(
    items.map(async (item) => {
      const { start, end } = item.view.window;
      const series = await readSeries(await timelineOf(item.view), item, layout);
      return [isoTime(start), isoTime(end), ...identityCells(item, layout), ...valueCells(series, layout)];
    }),
  );
}

async function steppedRows(items: readonly RowSource[], layout: MetricsLayout): Promise<Iterable<Cell[]>> {
  const timelineOf = timelines((view) => {
    const spans = items.filter((item) => item.view === view).map(({ span }) => span);
    const [start, end] = [
      Math.min(...spans.map(({ start }) => start)),
      Math.max(...spans.map(({ end }) => end)),
    ];
    return { ...view.window, start, end };
  });
  const read = await Promise.all(
    items.map(async (item) => {
      const timeline = await timelineOf(item.view);
      const [series, coverage] = await Promise.all([readSeries(timeline, item, layout), timeline.coverage()]);
      return { item, window: timeline.window, series, coverage };
    }),
  );
  return (function* () {
    for (const { item, window, series, coverage } of read) {
      const identity = identityCells(item, layout);
      const last = stepIndex(window, item.span.end - 1);
      for (let index = stepIndex(window, item.span.start); index <= last; index++) {
        yield [
          isoTime(stepStart(window, index)),
          ...identity,
          ...valueCells(series, layout, index),
          coverage[index],
        ];
      }
    }
  })();
}

/** Packs items into reads of at most `maxSteps` steps. An item with more steps is split into parts. */
function* readsOf(items: readonly RowSource[], maxSteps: number): Generator<RowSource[]> {
  let read: RowSource[] = [];
  let steps = 0;
  for (const item of items) {
    const own = { ...item.span, stepMs: item.view.window.stepMs };
    const count = stepCount(own);
    for (let first = 0; first < count; first += maxSteps) {
      // A read covers the spans of all its items, so each part of a split item needs a read of its own.
      const weight = Math.min(maxSteps, count);
      if (steps + weight > maxSteps) {
        yield read;
        [read, steps] = [[], 0];
      }
      read.push({ ...item, span: { start: stepStart(own, first), end: stepStart(own, first + maxSteps) } });
      steps += weight;
    }
  }
  yield read;
}

/** Yields the rows of the components, ordered by component and then by time. Each batch is one read of bounded size. */
export async function* rowsOf(
  components: readonly Component[],
  views: ReadonlyMap<number, ClusterWindow>,
  layout: MetricsLayout,
): AsyncGenerator<Iterable<Cell[]>> {
  const { metrics, summary } = layout;
  const all = await itemsOf(components, views, layout);
  for (const items of chunk(all, Math.floor(SERIES_PER_READ / metrics.length))) {
    if (summary) yield await summaryRows(items, layout);
    else
      for (const read of readsOf(items, Math.floor(POINTS_PER_READ / metrics.length)))
        yield await steppedRows(read, layout);
  }
}
