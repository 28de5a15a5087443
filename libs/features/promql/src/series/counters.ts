// Builds counters by adding up stored rates. The kubelet measures up to 15 s before a round, so its own counter at the
// round's time would make rate() jitter, and cAdvisor's counters are not stored at all.
import type { Resource, SeriesField } from '#core/processing';
import { SampleReader } from '#core/storage';
import { groupBy } from '#platform/common';
import type { ClusterRead } from './entry.js';
import { Grid, type Period } from './grid.js';
import { readRows, type Labelled, type Row, type RowRequest } from './measured.js';

/** After missed rounds, a rate is the average over the whole gap. Baselines are kept only for this long. */
const LONGEST_GAP_MS = 600_000;
/** These functions read only the differences within each window. */
const READ_DIFFERENCES = new Set<string | null>(['rate', 'irate', 'increase']);

type RateRequest = RowRequest & { field: SeriesField };

export interface CounterRows {
  grid: Grid;
  rows: Row[];
  /** Replaces a row's rates with its counter. */
  accumulate: (row: Row) => void;
}

/**
 * Reads rates to be turned into counters. Where a query uses a counter's own value, all of its selectors start from the
 * same round, and from the kubelet's value in that round if it is stored.
 */
export async function readCounters(
  selected: ClusterRead,
  found: readonly Labelled[],
  request: RateRequest,
): Promise<CounterRows> {
  const isRelative = READ_DIFFERENCES.has(selected.hints.func);
  const { queryStartMs } = selected;
  const read = isRelative
    ? selected
    : selected.with({ startMs: queryStartMs, hints: { ...selected.hints, stepMs: 0, rangeMs: Infinity } });
  const grid = await read.grid();
  const rows = await readRows(read, grid, found, request);
  const [stops, origins] = await Promise.all([
    stopTimes(read, request.resource, rows),
    isRelative ? undefined : firstReadings(read, grid, rows, request),
  ]);
  const elapsed = Float64Array.from(grid.periods, ({ sincePreviousMs }) => sincePreviousMs);

  const accumulate = (row: Row): void => {
    const { values, from, component } = row;
    let total = NaN;
    let missedMs = 0;
    let beganEarlier = false;
    for (let index = 0; index < values.length; index++) {
      const rate = values[index] as number;
      let ms = (elapsed[from + index] as number) + missedMs;
      missedMs = Number.isNaN(rate) ? ms : 0;
      if (Number.isNaN(rate)) continue;
      const { start, seconds } = grid.periods[from + index] as Period;
      if (Number.isNaN(total)) {
        beganEarlier =
          component.firstSeenAt < start &&
          grid.times[from + index - 1] !== start - (elapsed[from + index] as number);
        values[index] = total = Math.max(rate * seconds, origins?.get(row) ?? 0);
        continue;
      }
      const ownMs = seconds * 1000;
      // A container that was not running used nothing meanwhile, and what it used in a long outage is unknown.
      if (ms > ownMs && (ms > LONGEST_GAP_MS || hasTimeIn(stops.get(component.id), start - ms, start)))
        ms = ownMs;
      values[index] = total += (rate * ms) / 1000;
    }
    // rate() never extends a counter to below 0. One that began before the rounds that were read must stay clear of that.
    if (isRelative && beganEarlier)
      for (let index = 0; index < values.length; index++)
        values[index] = (values[index] as number) + 2 * total;
  };
  return { grid, rows, accumulate };
}

const hasTimeIn = (times: readonly number[] | undefined, after: number, until: number): boolean =>
  times?.some((time) => time > after && time <= until) ?? false;

function hasGap({ values }: Row): boolean {
  let runs = 0;
  for (let index = 0, wasKnown = false; index < values.length; index++) {
    const isKnown = !Number.isNaN(values[index]);
    if (isKnown && !wasKnown) runs++;
    wasKnown = isKnown;
  }
  return runs > 1;
}

/** Returns when the components that have gaps stopped running, by their ids. */
async function stopTimes(
  read: ClusterRead,
  resource: Resource,
  rows: readonly Row[],
): Promise<Map<number, number[]>> {
  const ids = rows.filter(hasGap).map(({ component }) => component.id);
  if (ids.length === 0) return new Map();
  const source = { clusterId: read.cluster.id, resource, storedForms: read.storedForms };
  return read.provider(SampleReader).deletionTimes(source, ids);
}

/** Returns the kubelet's counter in the first round in which each row has a rate. */
async function firstReadings(
  read: ClusterRead,
  grid: Grid,
  rows: readonly Row[],
  { resource, field }: RateRequest,
): Promise<Map<Row, number>> {
  const origins = new Map<Row, number>();
  if (field.kind !== 'rate') return origins;
  const firstOf = (row: Row) => row.from + row.values.findIndex((rate) => !Number.isNaN(rate));
  const firsts = new Set(rows.map(firstOf));
  const sparse = new Grid(grid.periods.filter((_, index) => firsts.has(index)));
  const found = [...new Map(rows.map((row) => [row.component.id, row])).values()];
  const request = {
    resource,
    field: resource.storedField(field.of),
    withInterfaces: resource.name === 'network',
  };
  // These values do not outlive this function, so they do not count toward the query's limits.
  const readings = await readRows(read.with({ reserve: () => {} }), sparse, found, request);
  const byId = groupBy(readings, ({ component }) => component.id);
  for (const row of rows) {
    const period = sparse.countBefore(grid.times[firstOf(row)] ?? 0);
    // A component's total has no counter of its own, but its interfaces do.
    const own =
      byId.get(row.component.id)?.filter(({ device }) => !row.device || device === row.device) ?? [];
    const count = own.reduce((sum, { values, from }) => sum + (values[period - from] || 0), 0);
    origins.set(row, count / (field.divisor ?? 1));
  }
  return origins;
}
