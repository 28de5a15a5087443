import { WHOLE } from '#processing';
import type { ClusterHistory, Component, PlannedWindow, Timeline } from '#query';
import { ceilTo, chunks, floorTo, stepCount, type Span, type Statistics } from '#storage';
import type { Layout } from './metrics-layout.js';
import { cellsOf, timeCell, type Cell } from './table.js';

/** The steps of series that are held at once: some tens of megabytes. */
const POINTS_PER_READ = 200_000;
const SERIES_PER_READ = 5000;

/** One cluster over the window of an export. */
export interface View {
  history: ClusterHistory;
  window: PlannedWindow;
  timeline: (part: PlannedWindow) => Promise<Timeline>;
}

/** A component, or one of its interfaces or filesystems. */
interface Item {
  view: View;
  component: Component;
  device: string;
  /** The steps from the one in which it came to the one in which it went, or the present one. */
  life: Span;
}

/** Gives the items of one read a timeline for each cluster, which gathers what they ask into one scan. */
function timelines(partOf: (view: View) => PlannedWindow): (view: View) => Promise<Timeline> {
  const opened = new Map<View, Promise<Timeline>>();
  return (view) => {
    const timeline = opened.get(view) ?? view.timeline(partOf(view));
    opened.set(view, timeline);
    return timeline;
  };
}

async function itemsOf(
  components: readonly Component[],
  views: ReadonlyMap<number, View>,
  { devicesOf }: Layout,
): Promise<Item[]> {
  const timelineOf = timelines(({ window }) => window);
  const items = components.map(async (component) => {
    const { stored } = component;
    const view = views.get(stored.clusterId) as View;
    const { start, end, stepMs } = view.window;
    const life = {
      start: Math.max(start, floorTo(stored.firstSeenAt.getTime(), stepMs)),
      end: Math.min(end, ceilTo(stored.goneAt?.getTime() ?? view.history.now + 1, stepMs)),
    };
    const devices = devicesOf
      ? await (await timelineOf(view)).devices[devicesOf.name](stored)
      : [{ name: WHOLE }];
    return devices.map(({ name }) => ({ view, component, device: name, life }));
  });
  return (await Promise.all(items)).flat();
}

const readSeries = (timeline: Timeline, { component, device }: Item, { metrics, summary }: Layout) =>
  Promise.all(
    metrics.map(({ resource, field }) =>
      timeline.series[resource.name]({ component: component.stored, device, field, stepped: !summary }),
    ),
  );

const identityCells = ({ component, device }: Item, { identity, devicesOf }: Layout): Cell[] => [
  ...cellsOf(identity, component),
  ...(devicesOf ? [device] : []),
];

const valueCells = (series: readonly (Statistics | undefined)[], { statistics }: Layout): Cell[] =>
  series.flatMap((figures) => statistics.map((statistic) => figures?.get(statistic)));

function summaryRows(items: readonly Item[], layout: Layout): Promise<Cell[][]> {
  const timelineOf = timelines(({ window }) => window);
  return Promise.all(
    items.map(async (item) => {
      const { start, end } = item.view.window;
      const series = (await readSeries(await timelineOf(item.view), item, layout)).map(({ whole }) => whole);
      return [timeCell(start), timeCell(end), ...identityCells(item, layout), ...valueCells(series, layout)];
    }),
  );
}

/** Of the part of each cluster's window that `spanOf` gives. */
async function steppedRows(
  items: readonly Item[],
  layout: Layout,
  spanOf: (view: View) => Span,
): Promise<Iterable<Cell[]>> {
  const timelineOf = timelines((view) => ({ ...view.window, ...spanOf(view) }));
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
      const end = Math.min(window.end, item.life.end);
      for (let time = Math.max(window.start, item.life.start); time < end; time += window.stepMs) {
        const index = (time - window.start) / window.stepMs;
        const step = series.map(({ steps }) => steps[index]);
        yield [timeCell(time), ...identity, ...valueCells(step, layout), coverage[index]];
      }
    }
  })();
}

/** The rows of some components, in their order and then in order of time. Each batch is one read of bounded size. */
export async function* rowsOf(
  components: readonly Component[],
  views: ReadonlyMap<number, View>,
  layout: Layout,
): AsyncGenerator<Iterable<Cell[]>> {
  const items = await itemsOf(components, views, layout);
  const mostItems = Math.floor(SERIES_PER_READ / layout.metrics.length);
  if (layout.summary) {
    for (const some of chunks(items, mostItems)) yield await summaryRows(some, layout);
    return;
  }

  const mostSteps = Math.floor(POINTS_PER_READ / layout.metrics.length);
  const longest = Math.max(1, ...[...views.values()].map(({ window }) => stepCount(window)));
  if (longest <= mostSteps) {
    for (const some of chunks(items, Math.min(mostItems, Math.floor(mostSteps / longest))))
      yield await steppedRows(some, layout, ({ window }) => window);
    return;
  }
  for (const item of items) {
    const stretchMs = mostSteps * item.view.window.stepMs;
    for (let start = item.life.start; start < item.life.end; start += stretchMs)
      yield await steppedRows([item], layout, () => ({
        start,
        end: Math.min(item.life.end, start + stretchMs),
      }));
  }
}
