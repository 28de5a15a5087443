import { crc32 } from 'node:zlib';
import { maxBy } from 'es-toolkit';
import { orNaN } from '#platform/common';
import { REPEAT_LIMIT_MS } from '../counters.js';
import { knownOr } from '../fields.js';

/** A cgroup can take this long to appear in cAdvisor's replies. */
const APPEAR_WITHIN_MS = 30_000;

/** The counters of one cgroup or network interface. A container has a new run each time that it restarts. */
export interface Run {
  /** Tells it from the other runs of the same name. */
  id: string;
  /** Milliseconds since the epoch, on the node's clock. `startTime` is NaN if unknown. */
  time: number;
  startTime: number;
  counts: readonly number[];
}

/** The runs in one reply, by pod and then by name. */
export type Runs = Map<string, Map<string, Run[]>>;

/** The previous read of a node and this one. */
interface ReadInterval {
  /** The time of each, on the node's clock. `from` is NaN for a first read. */
  from: number;
  to: number;
  /** The time between them, on kubetide's clock. */
  elapsedMs: number;
}

// A row starts with these cells, which describe its newest run. Its values follow, and then that run's counts.
const [TIME, START_TIME, RUN, FIRST_VALUE] = [0, 1, 2, 3];

/** A view of one row of a RateTable. NaN means unknown. */
export class RateRow {
  constructor(
    readonly name: string,
    private readonly cells: Float64Array,
    private readonly start: number,
    private readonly width: number,
  ) {}

  /** The rate of a counter, or the value of a gauge. */
  value(column: number): number {
    return this.cell(FIRST_VALUE + column);
  }

  count(column: number): number {
    return this.cell(FIRST_VALUE + this.width + column);
  }

  cell(index: number): number {
    return orNaN(this.cells[this.start + index]);
  }
}

export const rowNamed = (rows: readonly RateRow[], name: string): RateRow | undefined =>
  rows.find((row) => row.name === name);

/**
 * The rates of a node's cgroups or interfaces between two reads, with the counts that the next read starts from. The
 * numbers are one typed array, because the largest clusters have half a million rows.
 */
export class RateTable {
  private readonly podPositions = new Map<string, number>();
  /** By a pod's position, the index of its first row. Its rows end where those of the next position begin. */
  private readonly firstRows = [0];
  private readonly names: string[] = [];
  private readonly cells: Float64Array;
  private readonly rowLength: number;

  /** `isGauge` has an entry for each column. */
  constructor(
    private readonly isGauge: readonly boolean[],
    rowCount = 0,
  ) {
    this.rowLength = FIRST_VALUE + 2 * isGauge.length;
    this.cells = new Float64Array(rowCount * this.rowLength);
  }

  has(pod: string): boolean {
    return this.podPositions.has(pod);
  }

  rowsOf(pod: string): RateRow[] {
    const position = this.podPositions.get(pod);
    if (position === undefined) return [];
    const rows: RateRow[] = [];
    for (let row = this.firstRows[position] ?? 0; row < (this.firstRows[position + 1] ?? 0); row++)
      rows.push(new RateRow(this.names[row] ?? '', this.cells, row * this.rowLength, this.isGauge.length));
    return rows;
  }

  /** Returns the table that follows this one. */
  next(runs: Runs, interval: ReadInterval): RateTable {
    let rowCount = 0;
    for (const byName of runs.values()) rowCount += byName.size;
    const next = new RateTable(this.isGauge, rowCount);
    for (const [pod, byName] of runs) {
      const before = this.rowsOf(pod);
      for (const [name, ofName] of byName) next.addRow(name, ofName, rowNamed(before, name), interval);
      next.podPositions.set(pod, next.podPositions.size);
      next.firstRows.push(next.names.length);
    }
    return next;
  }

  private addRow(name: string, runs: Run[], before: RateRow | undefined, interval: ReadInterval): void {
    const newest = maxBy(runs, ({ startTime, time }) => knownOr(startTime, time)) as Run;
    const isStale = interval.to - newest.time > REPEAT_LIMIT_MS;
    const rateOf = ratesOf(runs, before, interval);
    const values = this.isGauge.map((isGauge, column) => {
      if (isStale) return NaN;
      return isGauge ? (newest.counts[column] ?? NaN) : toThreeDigits(rateOf(column));
    });
    this.cells.set(
      [newest.time, newest.startTime, crc32(newest.id), ...values, ...newest.counts],
      this.names.length * this.rowLength,
    );
    this.names.push(name);
  }
}

/** Further digits would be noise, and take most of the space on disk. The error is at most 0.5%. */
function toThreeDigits(rate: number): number {
  const step = 10 ** (Math.floor(Math.log10(rate)) - 2);
  return rate > 0 ? Math.round(rate / step) * step : rate;
}

/** Returns a function from a column to its increase per second, over all runs of one name. */
function ratesOf(
  runs: readonly Run[],
  before: RateRow | undefined,
  { from, elapsedMs }: ReadInterval,
): (column: number) => number {
  const continued = runs.find(({ id }) => crc32(id) === before?.cell(RUN));
  // A run that is merely new to the replies may be old, and all of its past would then become one spike.
  const startedAfter = Math.max(from - APPEAR_WITHIN_MS, knownOr(before?.cell(START_TIME) ?? NaN, 0));
  const started = runs.filter((run) => run !== continued && run.startTime > startedAfter);
  const increase = (column: number): number => {
    const difference = (continued?.counts[column] ?? NaN) - (before?.count(column) ?? NaN);
    return difference >= 0 ? difference : NaN;
  };
  if (started.length > 0) {
    // The rate is repeated until the next read. Dividing by the time since the start would overstate its total.
    return (column) => {
      const sum = started.reduce((all, { counts }) => all + (counts[column] ?? NaN), 0);
      return ((sum + knownOr(increase(column), 0)) * 1000) / elapsedMs;
    };
  }
  if (!continued || !before) return () => NaN;
  const measuredMs = continued.time - before.cell(TIME);
  if (measuredMs === 0) return (column) => before.value(column);
  return (column) => (measuredMs > 0 ? (increase(column) * 1000) / measuredMs : NaN);
}
