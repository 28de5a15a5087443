import { Injectable } from '@nestjs/common';
import { OVERRULED, RowFlag, WHOLE, type Resource, type SeriesField } from '#processing';
import type { Location } from '../catalogue/catalogue-changes.js';
import { ResourceRepositories } from '../frames/resource-repositories.js';
import type { SampleTable } from '../frames/sample-table.js';
import type { Span } from '../rounds/slot.js';
import { Statistics } from './statistics.js';
import type { Window } from './window.js';

/** One resource of one cluster. */
export interface Source {
  clusterId: number;
  resource: Resource;
}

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

export interface Device {
  name: string;
  /** As in its newest sample. */
  counted: boolean;
}

export interface StoredReading {
  slot: number;
  collectedAt: number;
  measuredAt: number | null;
  device: string | null;
  values: Record<string, number | null>;
}

type ValueReader = (table: SampleTable, row: number) => number | undefined;

/** Each method answers for any number of components with one scan. */
@Injectable()
export class HistoryReader {
  constructor(private readonly repositories: ResourceRepositories) {}

  async series(source: Source, window: Window, requests: readonly SeriesRequest[]): Promise<SeriesResult[]> {
    const readers = new Map(
      source.resource.series.map((field) => [field, valueReader(source.resource, field)]),
    );
    const tasks = requests.map((request) => ({
      ...request,
      read: readers.get(request.field),
      result: emptyResult(),
    }));
    await this.eachRow(source, visible(window), tasks, (table, row, { device, read, stepped, result }) => {
      const value = table.device(row) === device ? read?.(table, row) : undefined;
      if (value === undefined) return;
      const slot = table.slot(row);
      const seconds = table.seconds(row);
      result.whole.add(slot, seconds, value);
      if (!stepped) return;
      const step = Math.floor((slot - window.start) / window.stepMs);
      (result.steps[step] ??= new Statistics()).add(slot, seconds, value);
    });
    return tasks.map(({ result }) => result);
  }

  /** The interfaces or filesystems that each component had in the window, in name order. */
  async devices(source: Source, window: Window, components: readonly Location[]): Promise<Device[][]> {
    const tasks = components.map((component) => ({
      component,
      found: new Map<string, Device & { slot: number }>(),
    }));
    await this.eachRow(source, visible(window), tasks, (table, row, { found }) => {
      const [name, slot] = [table.device(row), table.slot(row)];
      if (name === WHOLE || slot <= (found.get(name)?.slot ?? -Infinity)) return;
      found.set(name, { name, slot, counted: (table.flags(row) & RowFlag.counted) !== 0 });
    });
    return tasks.map(({ found }) => [...found.values()].sort((a, b) => (a.name < b.name ? -1 : 1)));
  }

  /** Each component's oldest readings that `accept` takes, at least `count` if there are so many. */
  async readings(
    source: Source,
    span: Span,
    components: readonly Location[],
    { count, accept }: { count: number; accept: (slot: number, device: string) => boolean },
  ): Promise<StoredReading[][]> {
    const tasks = components.map((component) => ({ component, found: [] as StoredReading[] }));
    await this.eachRow(
      source,
      span,
      tasks,
      (table, row, { found }) => {
        if (!isReading(table, row)) return;
        const [slot, device] = [table.slot(row), readingDevice(table.device(row))];
        const full = found.length >= count && found.at(-1)?.slot !== slot;
        if (full || !accept(slot, device ?? '')) return;
        const values = source.resource.reported.map(
          (field) => [field.name, table.value(field, row) ?? null] as const,
        );
        const [collectedAt, measuredAt] = [table.collectedAt(row), table.time(row) ?? null];
        found.push({ slot, collectedAt, measuredAt, device, values: Object.fromEntries(values) });
      },
      () => tasks.every(({ found }) => found.length >= count),
    );
    const byDevice = (a: StoredReading, b: StoredReading) => ((a.device ?? '') < (b.device ?? '') ? -1 : 1);
    return tasks.map(({ found }) => found.sort((a, b) => a.slot - b.slot || byDevice(a, b)));
  }

  async countReadings(source: Source, span: Span, components: readonly Location[]): Promise<number[]> {
    const tasks = components.map((component) => ({ component, count: 0 }));
    await this.eachRow(source, span, tasks, (table, row, task) => {
      if (isReading(table, row)) task.count++;
    });
    return tasks.map(({ count }) => count);
  }

  /** Visits each stored row with each task of its component. With `enough`, oldest first until that holds. */
  private async eachRow<Task extends { component: Location }>(
    { clusterId, resource }: Source,
    span: Span,
    tasks: readonly Task[],
    visit: (table: SampleTable, row: number, task: Task) => void,
    enough?: () => boolean,
  ): Promise<void> {
    if (tasks.length === 0) return;
    const byComponent = new Map<number | undefined, Task[]>();
    for (const task of tasks) {
      const others = byComponent.get(task.component.id);
      if (others) others.push(task);
      else byComponent.set(task.component.id, [task]);
    }
    const shards = [...new Set(tasks.map(({ component }) => component.shard))];

    const scan = { clusterId, span, shards, oldestFirst: enough !== undefined };
    await this.repositories.of(resource).scan(scan, (table) => {
      for (let row = 0; row < table.rowCount; row++) {
        for (const task of byComponent.get(table.components[row]) ?? []) visit(table, row, task);
      }
      return enough?.() ? 'enough' : undefined;
    });
  }
}

const emptyResult = (): SeriesResult => ({ whole: new Statistics(), steps: [] });
const visible = ({ start, end, horizon }: Window): Span => ({ start, end: Math.min(end, horizon) });
const isReading = (table: SampleTable, row: number): boolean => (table.flags(row) & RowFlag.reading) !== 0;
const readingDevice = (device: string): string | null =>
  device === WHOLE || device === OVERRULED ? null : device;

function valueReader(resource: Resource, field: SeriesField): ValueReader {
  if (field.kind !== 'ratio') return (table, row) => table.value(field, row);
  const [dividendField, divisorField] = [resource.storedField(field.of), resource.storedField(field.to)];
  return (table, row) => {
    const [dividend, divisor] = [table.value(dividendField, row), table.value(divisorField, row)];
    return dividend === undefined || !divisor ? undefined : dividend / divisor;
  };
}
