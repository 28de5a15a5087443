// Divides an export into batches, which are sent in order, and each batch into reads. Components that are adjacent in
// an export are rarely stored together, so a batch is read in order of shard. Each stored row is then fetched about once.
import { sortBy } from 'es-toolkit';
import { stepCount, stepStart, type Span } from '#core/storage';
import { MINUTE_MS } from '#platform/config';
import type { MetricsLayout } from './metrics-layout.js';
import type { RowSource } from './metrics-sources.js';

/** A read holds every statistic of its points, which takes about 20 MB. */
const POINTS_PER_READ = 200_000;
const SERIES_PER_READ = 5000;
/** A batch holds its components and the numbers of their cells, which take about as much again. */
const SOURCES_PER_BATCH = 10_000;
const CELLS_PER_BATCH = 1_000_000;
/** Nothing is sent while a batch is read, so this limits its time. It counts a sample for each minute. */
const SAMPLES_PER_BATCH = 100_000_000;

/** Some or all of a source's steps. */
interface Part extends RowSource {
  /** The fractions of a read and of a batch that it takes. */
  ofRead: number;
  ofBatch: number;
}

/** Splits a source that has more steps than one read can hold. */
function* partsOf(source: RowSource, { metrics, statistics, summary }: MetricsLayout): Generator<Part> {
  const partOf = (span: Span, steps: number): Part => {
    const points = steps * metrics.length;
    const samples = ((span.end - span.start) / MINUTE_MS) * metrics.length;
    const ofRead = Math.max(points / POINTS_PER_READ, metrics.length / SERIES_PER_READ);
    const ofBatch = Math.max(
      1 / SOURCES_PER_BATCH,
      (points * statistics.length) / CELLS_PER_BATCH,
      samples / SAMPLES_PER_BATCH,
    );
    return { ...source, span, ofRead, ofBatch: Math.min(ofRead, ofBatch) };
  };
  if (summary) {
    yield partOf(source.span, 1);
    return;
  }
  const own = { ...source.span, stepMs: source.view.window.stepMs };
  const [count, maxSteps] = [stepCount(own), Math.floor(POINTS_PER_READ / metrics.length)];
  // A read covers the spans of all its parts, so even the last part of a split source counts as a full read.
  for (let first = 0; first < count; first += maxSteps)
    yield partOf(
      { start: stepStart(own, first), end: stepStart(own, first + maxSteps) },
      Math.min(maxSteps, count),
    );
}

/** Groups consecutive parts, so that each group's fractions add up to at most 1. */
async function* pack(
  parts: AsyncIterable<Part> | Iterable<Part>,
  fraction: 'ofRead' | 'ofBatch',
): AsyncGenerator<Part[]> {
  let group: Part[] = [];
  let used = 0;
  for await (const part of parts) {
    if (group.length > 0 && used + part[fraction] > 1) {
      yield group;
      [group, used] = [[], 0];
    }
    group.push(part);
    used += part[fraction];
  }
  if (group.length > 0) yield group;
}

export function batchesOf(sources: AsyncIterable<RowSource>, layout: MetricsLayout): AsyncGenerator<Part[]> {
  async function* parts(): AsyncGenerator<Part> {
    for await (const source of sources) yield* partsOf(source, layout);
  }
  return pack(parts(), 'ofBatch');
}

export const readsOf = (batch: readonly Part[]): AsyncGenerator<Part[]> =>
  pack(
    sortBy(batch, [({ component }) => component.stored.clusterId, ({ component }) => component.stored.shard]),
    'ofRead',
  );
