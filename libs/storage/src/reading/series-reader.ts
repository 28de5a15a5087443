import { Injectable } from '@nestjs/common';
import { DAY_MS, HOUR_MS } from '#config';
import { Level, WHOLE, type SeriesField } from '#processing';
import { groupBy } from '../collections.js';
import type { Rollup } from '../samples/rollup.js';
import { fieldCells } from '../samples/samples.js';
import { Statistics, type Statistic } from '../samples/statistics.js';
import { summarises, summaryShard, type Location } from '../shards.js';
import { PartialRollups } from './partial-rollups.js';
import { PARTIAL_MS, planRead, type Latitude, type Piece } from './read-plan.js';
import { Scanner, type SamplesVisitor, type Source } from './scanner.js';
import { visibleSpan, type Window } from './window.js';

export interface SeriesRequest {
  component: Location;
  device: string;
  field: SeriesField;
  /** Whether each step is wanted too, and not only the whole window. */
  stepped: boolean;
}

export interface SeriesResult {
  whole: Statistics;
  /** By index of step; sparse, with nothing where nothing was measured. */
  steps: (Statistics | undefined)[];
}

class Task implements SeriesResult {
  readonly whole: Statistics;
  readonly steps: (Statistics | undefined)[] = [];

  constructor(
    readonly request: SeriesRequest,
    private readonly window: Window,
  ) {
    this.whole = new Statistics(request.field.scale);
  }

  /** Undefined if steps are not wanted. */
  stepAt(time: number): Statistics | undefined {
    if (!this.request.stepped) return undefined;
    const index = Math.floor((time - this.window.start) / this.window.stepMs);
    return (this.steps[index] ??= new Statistics(this.request.field.scale));
  }
}

/** By field, then by component. */
type TaskIndex = [SeriesField, Map<number | undefined, Task[]>][];

/** A digest holds a level of 32 nodes, which is more to read than a few nodes' own frames. */
const LEAST_NODES_PER_DIGEST = 6;

/** Reads any number of series of one resource together, each stored row once. */
@Injectable()
export class SeriesReader {
  constructor(
    private readonly scanner: Scanner,
    private readonly partials: PartialRollups,
  ) {}

  /** One statistic of one field over the whole window, for each component. It decodes less than `read` must. */
  async statistic(
    source: Source,
    window: Window,
    components: readonly Location[],
    field: SeriesField,
    statistic: Statistic,
  ): Promise<(number | null)[]> {
    const requests = components.map((component) => ({ component, device: WHOLE, field, stepped: false }));
    return (await this.readAll(source, window, requests, statistic)).map(({ whole }) => whole.get(statistic));
  }

  read(source: Source, window: Window, requests: readonly SeriesRequest[]): Promise<SeriesResult[]> {
    return this.readAll(source, window, requests, undefined);
  }

  private async readAll(
    source: Source,
    window: Window,
    requests: readonly SeriesRequest[],
    only: Statistic | undefined,
  ): Promise<SeriesResult[]> {
    const tasks = requests.map((request) => new Task(request, window));
    const summarised = tasks.filter(({ request }) => isSummarised(request));
    const latitude = latitudeOf(summarised, window);
    const usesSummaries = planRead(source.survey, visibleSpan(window), latitude).some(
      ({ form }) => form !== 'frames' && form !== 'blocks',
    );
    if (usesSummaries) {
      const others = tasks.filter(({ request }) => !isSummarised(request));
      await Promise.all([
        this.fill(source, window, summarised, latitude, only),
        this.fill(source, window, others, {}),
      ]);
    } else {
      await this.fill(source, window, tasks, {});
    }
    return tasks;
  }

  private async fill(
    source: Source,
    window: Window,
    tasks: readonly Task[],
    latitude: Latitude,
    only?: Statistic,
  ): Promise<void> {
    if (tasks.length === 0) return;
    const index: TaskIndex = [...groupBy(tasks, ({ request }) => request.field)].map(([field, members]) => [
      field,
      groupBy(members, ({ request }) => request.component.id),
    ]);
    const fields = index.map(([{ id }]) => id);
    const columns = [
      ...new Set(index.flatMap(([field]) => source.resource.sourcesOf(field).map(({ id }) => id))),
    ];
    const { own, summary } = shardsOf(tasks);

    const readPiece = async (piece: Piece): Promise<void> => {
      if (piece.form === 'hours' || piece.form === 'days') {
        await this.scanner.rollups(source, piece, { shards: summary, columns: fields }, (rollup) =>
          mergeRollup(index, rollup, only),
        );
      } else if (piece.form === 'partials') {
        for (let start = piece.start; start < piece.end; start += PARTIAL_MS) {
          for (const entry of index) {
            await this.partials.visit(source, entry[0], summary, start, (rollup) =>
              mergeRollup([entry], rollup, only),
            );
          }
        }
      } else {
        const shards = piece.form === 'digests' ? summary : own;
        await this.scanner.piece(source, piece, { shards, columns }, sampleAdder(source, index));
      }
    };
    await Promise.all(planRead(source.survey, visibleSpan(window), latitude).map(readPiece));
  }
}

const isSummarised = ({ component, device, field }: SeriesRequest): boolean =>
  device === WHOLE && summarises(summaryShard(component), field);

function shardsOf(tasks: readonly Task[]): { own: number[]; summary: number[] } {
  const [own, summary] = [new Set<number>(), new Set<number>()];
  for (const { request } of tasks) {
    own.add(request.component.shard);
    summary.add(summaryShard(request.component));
  }
  return { own: [...own], summary: [...summary] };
}

function latitudeOf(tasks: readonly Task[], { stepMs }: Window): Latitude {
  if (tasks.length === 0) return {};
  const stepped = tasks.some(({ request }) => request.stepped);
  const { own, summary } = shardsOf(tasks);
  return {
    hours: !stepped || stepMs % HOUR_MS === 0,
    days: !stepped || stepMs % DAY_MS === 0,
    partials: !stepped,
    digests:
      own.length >= LEAST_NODES_PER_DIGEST * summary.length ||
      tasks.every(({ request }) => request.component.level === Level.NODE),
  };
}

function sampleAdder({ resource }: Source, index: TaskIndex): SamplesVisitor {
  return (samples, rounds) => {
    const { components } = samples;
    for (const [field, byComponent] of index) {
      const cells = fieldCells(resource, field, samples);
      for (let series = 0; series < components.length; series++) {
        const tasks = byComponent.get(components[series]);
        if (!tasks) continue;
        for (const task of tasks) {
          if (task.request.device !== samples.device(series)) continue;
          for (const { index: round, start, seconds } of rounds) {
            const value = cells(series, round);
            if (Number.isNaN(value)) continue;
            task.whole.add(start, seconds, value);
            task.stepAt(start)?.add(start, seconds, value);
          }
        }
      }
    }
  };
}

function mergeRollup(index: TaskIndex, rollup: Rollup, only: Statistic | undefined): void {
  const { components, start } = rollup;
  for (const [field, byComponent] of index) {
    const summaries = rollup.summaries(field, only);
    for (let row = 0; row < components.length; row++) {
      const tasks = byComponent.get(components[row]);
      const summary = tasks && summaries(row);
      if (!summary) continue;
      for (const task of tasks) {
        task.whole.merge(summary);
        task.stepAt(start)?.merge(summary);
      }
    }
  }
}
