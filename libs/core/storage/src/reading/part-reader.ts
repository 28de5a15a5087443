import { Injectable } from '@nestjs/common';
import { valueAt, type SeriesField } from '#core/processing';
import { withMemory } from '#platform/common';
import { DAY_MS, HOUR_MS } from '#platform/config';
import type { StoredForms } from '../rounds/calendar.js';
import { floorTo, type Span } from '../rounds/slot.js';
import { allocatedIn, allocationFields } from '../samples/allocation.js';
import { COLUMN } from '../samples/samples.js';
import { roundInexactSum, Statistic, type Aggregate } from '../samples/statistics.js';
import { holdsUsageShares, type ComponentLocation } from '../shards.js';
import { IdIndex } from './id-index.js';
import { PieceReader, ShardSet } from './piece-reader.js';
import { planRead, type Piece } from './read-plan.js';
import type { PieceVisitor, ResourceHistory } from './scanner.js';
import { StatisticsByComponent, visitorOfAll } from './statistics-by-component.js';

/** Receives one hour of one component, in core-seconds or byte-seconds. */
export type HourVisitor = (id: number, hour: number, used: number, requested: number) => void;

/** One field's value times seconds, for each component in each part of a span. */
class PartSums {
  /** Holds the seconds and the sum of each component, for one part after another. */
  private readonly cells: Float64Array;

  constructor(
    /** Each component's position, by its id. */
    private readonly positions: ReadonlyMap<number, number>,
    partCount: number,
    private readonly scale = 1,
  ) {
    this.cells = new Float64Array(2 * partCount * positions.size);
  }

  add(part: number, position: number, seconds: number, sum: number): void {
    const cell = this.cellOf(part, position);
    this.cells[cell] = (this.cells[cell] ?? 0) + seconds;
    this.cells[cell + 1] = (this.cells[cell + 1] ?? 0) + sum;
  }

  /** Returns for how long the component was measured. */
  seconds(part: number, id: number): number {
    return this.cells[this.cellOf(part, this.positions.get(id))] ?? 0;
  }

  /** Returns null if the component was not measured. */
  total(part: number, id: number): number | null {
    const cell = this.cellOf(part, this.positions.get(id));
    return this.cells[cell] ? roundInexactSum(this.cells[cell + 1] ?? 0) / this.scale : null;
  }

  private cellOf(part: number, position: number | undefined): number {
    return position === undefined ? -1 : 2 * (part * this.positions.size + position);
  }
}

/** The use and requests of components, in core-seconds or byte-seconds. */
interface Allocations {
  used: PartSums;
  requested: PartSums;
  /** The larger of `used` and `requested` in each hour, summed over the hours. */
  allocated: PartSums;
}

/** The components to read, and the parts of a span. The parts are in order, have no gaps, and start on whole hours. */
interface PartRead {
  components: readonly ComponentLocation[];
  parts: readonly Span[];
}

type Measured = Pick<Aggregate, 'seconds' | 'sum'> | undefined;

/** Receives one component's values in an hour or a day. Only a day comes with its allocation. */
type PeriodVisitor = (
  place: { part: number; start: number; position: number },
  byField: readonly Measured[],
  allocation?: number,
) => void;

const CELL_BYTES = 2 * Float64Array.BYTES_PER_ELEMENT;

/** Sums the series of totals, such as namespaces, over each part of a span. One scan reads all the parts. */
@Injectable()
export class PartReader {
  constructor(private readonly pieces: PieceReader) {}

  /** Returns one result for each field. */
  sums(source: ResourceHistory, read: PartRead, fields: readonly SeriesField[]): Promise<PartSums[]> {
    const index = new IdIndex(read.components);
    return withMemory(bytesOf(read, fields.length), async () => {
      const positions = positionsIn(index);
      const sums = fields.map(({ scale }) => new PartSums(positions, read.parts.length, scale));
      await this.scan(source, read, index, fields, { days: true }, ({ part, position }, byField) =>
        byField.forEach(
          (found, field) => found && sums[field]?.add(part, position, found.seconds, found.sum),
        ),
      );
      return sums;
    });
  }

  /** Reads how much CPU or memory was used, requested and allocated. */
  allocations(source: ResourceHistory, read: PartRead, visitHour?: HourVisitor): Promise<Allocations> {
    const fields = allocationFields(source.resource);
    if (!fields) throw new Error(`${source.resource.name} cannot be requested`);
    const index = new IdIndex(read.components);
    const scale = fields[0].scale ?? 1;
    const days = !visitHour && read.components.every(({ shard }) => holdsUsageShares(shard));
    return withMemory(bytesOf(read, 3), async () => {
      const positions = positionsIn(index);
      const newSums = () => new PartSums(positions, read.parts.length, scale);
      const [used, requested, allocated] = [newSums(), newSums(), newSums()];
      const visit: PeriodVisitor = ({ part, start, position }, [use, request], stored) => {
        if (use) used.add(part, position, use.seconds, use.sum);
        if (request) requested.add(part, position, request.seconds, request.sum);
        const seconds = Math.max(use?.seconds ?? 0, request?.seconds ?? 0);
        allocated.add(part, position, seconds, stored ?? allocatedIn(use, request));
        visitHour?.(index.ids[position] ?? 0, start, (use?.sum ?? 0) / scale, (request?.sum ?? 0) / scale);
      };
      await this.scan(source, read, index, fields, { days, allocationOf: fields }, visit);
      return { used, requested, allocated };
    });
  }

  private async scan(
    source: ResourceHistory,
    { components, parts }: PartRead,
    index: IdIndex,
    fields: readonly SeriesField[],
    { days, allocationOf }: { days: boolean; allocationOf?: readonly [SeriesField, SeriesField] },
    visit: PeriodVisitor,
  ): Promise<void> {
    const partAt = (time: number): number => parts.findLastIndex(({ start }) => start <= time);
    const plan = planOf(source.storedForms, parts, days);
    const isDay = (time: number): boolean => plan.find(({ end }) => time < end)?.form === 'days';
    const unsealed = new Map<number, StatisticsByComponent[]>();
    const visitor: PieceVisitor = {
      extraParts: allocationOf ? [COLUMN.allocation] : [],
      rollup(rollup) {
        const { start } = rollup;
        const part = partAt(start);
        const columns = fields.map((field) => rollup.aggregates(field, Statistic.TOTAL));
        const stored = allocationOf && isDay(start) ? rollup.allocations(allocationOf) : undefined;
        const { components } = rollup;
        const byField: Measured[] = [];
        for (let row = 0; row < components.length; row++) {
          const position = index.positionOf(components[row] ?? 0);
          if (position < 0) continue;
          for (let field = 0; field < columns.length; field++) byField[field] = columns[field]?.(row);
          visit({ part, start, position }, byField, stored && valueAt(stored, row));
        }
      },
      samples(samples, from, to) {
        const hour = floorTo(samples.rounds[0]?.start ?? 0, HOUR_MS);
        const byField =
          unsealed.get(hour) ??
          fields.map((field) => new StatisticsByComponent(index, source.resource, field));
        unsealed.set(hour, byField);
        visitorOfAll(index, byField).samples(samples, from, to);
      },
    };
    await this.pieces.read(source, plan, new ShardSet(components), fields, visitor);
    for (const [start, byField] of unsealed) {
      const part = partAt(start);
      index.ids.forEach((_, position) =>
        visit(
          { part, start, position },
          byField.map((statistics) => statistics.at(position)),
        ),
      );
    }
  }
}

const positionsIn = ({ ids }: IdIndex) => new Map(Array.from(ids, (id, position) => [id, position]));

const bytesOf = ({ components, parts }: PartRead, sums: number): number =>
  components.length * parts.length * sums * CELL_BYTES;

/** A day in which a part starts is read by the hour. */
function planOf(storedForms: StoredForms, parts: readonly Span[], allowsDays: boolean): Piece[] {
  const divided = new Set(parts.flatMap(({ start }) => (start % DAY_MS === 0 ? [] : floorTo(start, DAY_MS))));
  const days = storedForms.days.map((day) => (divided.has(day.start) ? { ...day, rolledUp: false } : day));
  const span = { start: parts[0]?.start ?? 0, end: parts.at(-1)?.end ?? 0 };
  return planRead({ ...storedForms, days }, span, { hours: true, days: allowsDays });
}
