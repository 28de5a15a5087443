import type { Component, WindowHistory } from '#core/query';
import { stepIndex, stepStart } from '#core/storage';
import { currentWork } from '#platform/api';
import { isoTime } from '#platform/common';
import { batchesOf, readsOf } from './metrics-batches.js';
import type { MetricsLayout } from './metrics-layout.js';
import { sourcesOf, timelines, type ClusterWindow, type RowSource } from './metrics-sources.js';
import { cellsOf, type Cell } from './table.js';

/** A source's rows, from the time that they are read until they are sent. */
type Rows = () => Iterable<Cell[]>;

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

/** Returns the cells of one row, out of numbers in which NaN means unknown. */
function valueCells(values: readonly number[], row: number, { metrics, statistics }: MetricsLayout): Cell[] {
  const width = metrics.length * statistics.length;
  return values.slice(row * width, (row + 1) * width).map((value) => (Number.isNaN(value) ? null : value));
}

async function readSummary(timeline: WindowHistory, source: RowSource, layout: MetricsLayout): Promise<Rows> {
  const values: number[] = [];
  for (const { whole } of await readSeries(timeline, source, layout))
    for (const statistic of layout.statistics) values.push(whole.get(statistic) ?? NaN);
  const { start, end } = source.view.window;
  return () => [
    [
      isoTime(start),
      isoTime(end),
      ...identityCells(source, layout),
      ...valueCells(values, 0, layout),
      ...source.labelCells,
    ],
  ];
}

async function readSteps(timeline: WindowHistory, source: RowSource, layout: MetricsLayout): Promise<Rows> {
  const { window } = timeline;
  const [series, coverage] = await Promise.all([readSeries(timeline, source, layout), timeline.coverage()]);
  const [first, last] = [stepIndex(window, source.span.start), stepIndex(window, source.span.end - 1)];
  const values: number[] = [];
  for (let step = first; step <= last; step++) {
    for (const { steps } of series)
      for (const statistic of layout.statistics) values.push(steps.get(step, statistic) ?? NaN);
  }
  return function* () {
    const identity = identityCells(source, layout);
    for (let step = first; step <= last; step++)
      yield [
        isoTime(stepStart(window, step)),
        ...identity,
        ...valueCells(values, step - first, layout),
        coverage[step],
        ...source.labelCells,
      ];
  };
}

function readTogether(sources: readonly RowSource[], layout: MetricsLayout): Promise<[RowSource, Rows][]> {
  const timelineOf = timelines((view) => {
    if (layout.summary) return view.window;
    const spans = sources.filter((source) => source.view === view).map(({ span }) => span);
    const [start, end] = [
      Math.min(...spans.map(({ start }) => start)),
      Math.max(...spans.map(({ end }) => end)),
    ];
    return { ...view.window, start, end };
  });
  const read = layout.summary ? readSummary : readSteps;
  return Promise.all(
    sources.map(async (source) => [source, await read(await timelineOf(source.view), source, layout)]),
  );
}

/** Yields the rows of the components, ordered by component and then by time, in batches of bounded size. */
export async function* rowsOf(
  pages: AsyncIterable<readonly Component[]>,
  views: ReadonlyMap<number, ClusterWindow>,
  layout: MetricsLayout,
): AsyncGenerator<Iterable<Cell[]>> {
  async function* sources(): AsyncGenerator<RowSource> {
    for await (const page of pages) yield* await sourcesOf(page, views, layout);
  }
  const work = currentWork();
  for await (const batch of batchesOf(sources(), layout)) {
    const found = new Map<RowSource, Rows>();
    for await (const read of readsOf(batch)) {
      work?.signal.throwIfAborted();
      for (const [source, rows] of await readTogether(read, layout)) found.set(source, rows);
      work?.renewDeadline();
    }
    yield (function* () {
      for (const source of batch) yield* found.get(source)?.() ?? [];
    })();
  }
}
