// Turns frames, which are ordered by round, into samples that are ordered by series.
import { memoize, sortBy } from 'es-toolkit';
import { WHOLE } from '#core/processing/light';
import { orNaN } from '#platform/common';
import { fill, NO_COLUMN, nulls } from '../codec/column.js';
import type { Frame } from './frame.js';
import type { Samples } from './samples.js';

export interface MergedFrames extends Samples {
  /** Returns a column's cells for each series. It is empty if no frame has the column. */
  allCells(column: number): (readonly number[])[];
}

interface Series {
  component: number;
  device: string;
  index: number;
}

interface PlacedFrame {
  frame: Frame;
  /** The row of each series. Consecutive frames with the same rows share this array. */
  rows: Int32Array;
}

/**
 * Lists the series so that a sum follows its terms: a component follows its devices, and a pod follows its containers.
 * A block then stores a sum of one term as a copy of it. `byFrame` has the series of each frame's rows, unless they
 * are those of the previous frame.
 */
function seriesOf(frames: readonly Frame[]): { all: Series[]; byFrame: (Series[] | undefined)[] } {
  const byDevice = new Map<string, Map<number, Series>>();
  const byFrame = frames.map((frame, round) => {
    if (round > 0 && frames[round - 1]?.hasSameSeries(frame)) return undefined;
    return frame.components.map((component, row) => {
      const device = frame.device(row);
      let members = byDevice.get(device);
      if (!members) byDevice.set(device, (members = new Map<number, Series>()));
      let series = members.get(component);
      if (!series) members.set(component, (series = { component, device, index: 0 }));
      return series;
    });
  });
  const all = sortBy([...byDevice], [([device]) => device === WHOLE]).flatMap(([, members]) =>
    [...members.values()].sort((a, b) => b.component - a.component),
  );
  for (const [index, series] of all.entries()) series.index = index;
  return { all, byFrame };
}

/** Returns the row of each series. One that the frame lacks gets `absentRow`. */
function rowsOf(found: readonly Series[], seriesCount: number, absentRow: number): Int32Array {
  const rows = new Int32Array(seriesCount).fill(absentRow);
  found.forEach(({ index }, row) => (rows[index] = row));
  return rows;
}

/** Collects a column's cells, round by round. Most series never change, so each gets an array only when it does. */
class ColumnCells {
  private readonly firstValues: number[];
  private readonly changing: (number[] | undefined)[];

  constructor(
    seriesCount: number,
    private readonly roundCount: number,
  ) {
    this.firstValues = nulls(seriesCount);
    this.changing = new Array<undefined>(seriesCount).fill(undefined);
  }

  /** Sets the rounds from `from` up to, but excluding, `to`. `rows` has the index in `values` for each series. */
  set(from: number, to: number, values: readonly number[], rows: Int32Array): void {
    const { firstValues, changing, roundCount } = this;
    for (let series = 0; series < rows.length; series++) {
      const value = orNaN(values[rows[series] ?? 0]);
      if (from === 0) firstValues[series] = value;
      let cells = changing[series];
      if (cells === undefined) {
        const first = orNaN(firstValues[series]);
        if (Object.is(value, first)) continue;
        changing[series] = cells = nulls(roundCount);
        fill(cells, first, from);
      }
      for (let round = from; round < to; round++) cells[round] = value;
    }
  }

  /** Constant series with the same value share an array. */
  bySeries(): (readonly number[])[] {
    const constant = memoize((value: number) => nulls(this.roundCount).fill(value));
    return this.changing.map((cells, series) => {
      if (cells) return cells;
      const value = orNaN(this.firstValues[series]);
      return Number.isNaN(value) ? NO_COLUMN : constant(value);
    });
  }
}

/** Returns the first round after `round` whose frame differs from it in this column, or the number of rounds. */
function nextChange(placed: readonly PlacedFrame[], round: number, column: number): number {
  const first = placed[round];
  while (++round < placed.length) {
    const next = placed[round];
    if (!first || next?.rows !== first.rows || !next.frame.table.hasSameBytes(column, first.frame.table))
      break;
  }
  return round;
}

/** Presents frames, which must be oldest first, as one set of samples with all of their rounds. */
export function mergeFrames(frames: readonly Frame[]): MergedFrames {
  const { all, byFrame } = seriesOf(frames);
  // The entry after the rows of the longest frame is never written, so it is null for every series that a frame lacks.
  const absentRow = Math.max(0, ...frames.map(({ components }) => components.length));
  const [buffer, unknown] = [nulls(absentRow + 1), nulls(absentRow + 1)];
  let rows: Int32Array = new Int32Array();
  const placed = frames.map((frame, round): PlacedFrame => {
    const found = byFrame[round];
    if (found) rows = rowsOf(found, all.length, absentRow);
    return { frame, rows };
  });
  const allCells = memoize((column: number) => {
    if (!frames.some(({ table }) => table.has(column))) return [];
    const cells = new ColumnCells(all.length, frames.length);
    for (let from = 0, next = placed[0]; next; next = placed.at(from)) {
      const to = nextChange(placed, from, column);
      const values = next.frame.table.columnOnce(column, buffer);
      cells.set(from, to, values.length > 0 ? values : unknown, next.rows);
      from = to;
    }
    return cells.bySeries();
  });
  return {
    rounds: frames.flatMap((frame) => frame.rounds),
    components: all.map(({ component }) => component),
    device: (index) => all[index]?.device ?? WHOLE,
    cells(column) {
      const bySeries = allCells(column);
      return (series) => bySeries[series] ?? NO_COLUMN;
    },
    allCells,
  };
}
