import { Injectable } from '@nestjs/common';
import { memoize, partition, uniq } from 'es-toolkit';
import { status, valueAt, WHOLE, type SeriesField } from '#core/processing';
import { groupBy } from '#platform/common';
import { DAY_MS, HOUR_MS } from '#platform/config';
import { floorTo, type Slot } from '../rounds/slot.js';
import type { Rollup } from '../samples/rollup.js';
import { fieldCells, sourceColumns, weightCells } from '../samples/samples.js';
import { StatisticsArray } from '../samples/statistics-array.js';
import { Statistics, type Aggregate } from '../samples/statistics.js';
import { hasRollupsOf, rollupShard, type ComponentLocation } from '../shards.js';
import { ExcerptReader, fitsExcerpts } from './excerpt-reader.js';
import { IdIndex } from './id-index.js';
import { PieceReader, ShardSet } from './piece-reader.js';
import { planRead, type AllowedForms, type Piece } from './read-plan.js';
import { readPercentiles, type Percentile, type PercentileRequest } from './sample-percentiles.js';
import type { SamplesVisitor, ResourceHistory } from './scanner.js';
import { stepIndex, visibleSpan, type ReadWindow } from './window.js';

export interface SeriesRequest {
  component: ComponentLocation;
  device: string;
  field: SeriesField;
  /** Whether to compute each step, as well as the whole window. */
  stepped: boolean;
  /** Set it for a read that is large or will not be repeated. Its samples are then not copied to the cache. */
  isBulk?: boolean;
}

/** The statistics of one series, over the whole window and for each step. */
export interface SeriesResult {
  whole: Statistics;
  /** Indexed by step. */
  steps: StatisticsArray;
}

/** Accumulates the result of one request. */
class SeriesTask implements SeriesResult {
  readonly whole: Statistics;
  readonly steps: StatisticsArray;

  constructor(
    readonly request: SeriesRequest,
    private readonly window: ReadWindow,
  ) {
    this.whole = new Statistics(request.field);
    this.steps = new StatisticsArray(request.field);
  }

  /** Adds the rounds with indexes from `from` up to, but excluding, `to`. */
  add(
    rounds: readonly Slot[],
    values: readonly number[],
    from: number,
    to: number,
    weights: readonly number[] | undefined,
  ): void {
    this.whole.add(rounds, values, from, to, weights);
    if (!this.request.stepped) return;
    const { stepMs } = this.window;
    for (let first = from, next = from + 1; first < to; first = next++) {
      if (Number.isNaN(valueAt(values, first))) continue;
      const start = rounds[first]?.start ?? 0;
      const stepEnd = floorTo(start, stepMs) + stepMs;
      while (next < to && (rounds[next]?.start ?? 0) < stepEnd) next++;
      this.steps.add(stepIndex(this.window, start), rounds, values, first, next, weights);
    }
  }

  merge(start: number, aggregate: Aggregate): void {
    this.whole.merge(aggregate);
    if (this.request.stepped) this.steps.merge(stepIndex(this.window, start), aggregate);
  }
}

/** Returns the tasks of the component with an id, if it has any. */
type TasksOf = (id: number) => readonly SeriesTask[] | undefined;

/** A digest has thousands of rows, in order of id, and an IdIndex skips those faster than a Map does. */
function byComponent(tasks: readonly SeriesTask[]): TasksOf {
  const byId = groupBy(tasks, ({ request }) => request.component.id);
  const index = new IdIndex([...byId.keys()].map((id) => ({ id })));
  return (id) => (index.positionOf(id) < 0 ? undefined : byId.get(id));
}

/** Reads many series of one resource together, so that they share the stored rows that are fetched. */
@Injectable()
export class SeriesReader {
  constructor(
    private readonly pieces: PieceReader,
    private readonly excerpts: ExcerptReader,
  ) {}

  async read(
    source: ResourceHistory,
    window: ReadWindow,
    requests: readonly SeriesRequest[],
  ): Promise<SeriesResult[]> {
    const tasks = requests.map((request) => new SeriesTask(request, window));
    const withRollups = tasks.filter(({ request }) => hasRollups(request));
    const span = visibleSpan(window);
    const coarse = planRead(source.storedForms, span, allowedFormsFor(withRollups, window));
    const fine = planRead(source.storedForms, span);
    if (coarse.some(({ form }) => form !== 'frames' && form !== 'blocks')) {
      const others = tasks.filter(({ request }) => !hasRollups(request));
      await Promise.all([this.fill(source, coarse, withRollups), this.fill(source, fine, others)]);
    } else {
      await this.fill(source, fine, tasks);
    }
    return tasks;
  }

  percentiles(
    source: ResourceHistory,
    window: ReadWindow,
    requests: readonly PercentileRequest[],
  ): Promise<Percentile[]> {
    return readPercentiles(this.pieces, source, visibleSpan(window), requests);
  }

  private async fill(
    source: ResourceHistory,
    pieces: readonly Piece[],
    tasks: readonly SeriesTask[],
  ): Promise<void> {
    const tasksOf = byComponent(tasks);
    const fields = uniq(tasks.map(({ request }) => request.field));
    const wanted = {
      series: tasks.map(({ request }) => request),
      columns: sourceColumns(source.resource, fields),
    };
    const visit = {
      samples: sampleAdder(source, tasksOf),
      rollup: (rollup: Rollup) => mergeRollup(tasksOf, rollup),
    };
    // Excerpts are cached for each node's shard, and status is not stored there.
    const isCached = source.resource !== status && !wanted.series.some((request) => request.isBulk);
    const [small, others] = partition(pieces, (piece) => isCached && fitsExcerpts(piece, wanted));
    const reads = small.map((piece) => this.excerpts.visit(source, piece, wanted, visit.samples));
    if (others.length > 0) reads.push(this.pieces.read(source, others, shardsOf(tasks), fields, visit));
    await Promise.all(reads);
  }
}

const hasRollups = ({ component, device, field }: SeriesRequest): boolean =>
  device === WHOLE && hasRollupsOf(rollupShard(component), field);

const shardsOf = (tasks: readonly SeriesTask[]): ShardSet =>
  new ShardSet(tasks.map(({ request }) => request.component));

function allowedFormsFor(tasks: readonly SeriesTask[], { stepMs }: ReadWindow): AllowedForms {
  if (tasks.length === 0) return {};
  const stepped = tasks.some(({ request }) => request.stepped);

  return {
    hours: !stepped || stepMs % HOUR_MS === 0,
    days: !stepped || stepMs % DAY_MS === 0,
    partials: !stepped,
    digests: shardsOf(tasks).prefersDigests,
  };
}

function sampleAdder({ resource }: ResourceHistory, tasksOf: TasksOf): SamplesVisitor {
  return (samples, from, to) => {
    const { components, rounds } = samples;
    const cellsOf = memoize((field: SeriesField) => fieldCells(resource, field, samples));
    const weightsOf = memoize((field: SeriesField) => weightCells(resource, field, samples));
    for (let series = 0; series < components.length; series++) {
      const tasks = tasksOf(components[series] ?? 0);
      if (!tasks) continue;
      const device = samples.device(series);
      for (const task of tasks) {
        if (task.request.device !== device) continue;
        const { field } = task.request;
        task.add(rounds, cellsOf(field)(series), from, to, weightsOf(field)?.(series));
      }
    }
  };
}

function mergeRollup(tasksOf: TasksOf, rollup: Rollup): void {
  const { components, start } = rollup;
  const aggregatesOf = memoize((field: SeriesField) => rollup.aggregates(field));
  for (let row = 0; row < components.length; row++) {
    const tasks = tasksOf(components[row] ?? 0);
    if (!tasks) continue;
    for (const task of tasks) {
      const aggregate = aggregatesOf(task.request.field)(row);
      if (aggregate) task.merge(start, aggregate);
    }
  }
}
