// How a block's columns follow from one another. A stored series names its predictor by position, so a predictor must
// never change or move, and new ones go at the end of their list. No column may depend on itself, even indirectly.
import { cpu, memory, network, storage, type Resource } from '#core/processing/light';
import { orNaN } from '#platform/common';
import { isAllNull, NO_COLUMN, nulls } from '../codec/column.js';
import type { Predictor } from '../codec/predicted-column.js';
import { COLUMN, type Cells, type Samples } from './samples.js';

type Values = readonly number[];

interface Relation {
  /** The ids of the columns of the same series that the estimate is computed from. */
  sources: number[];
  /** Fills in `estimate`, which has an entry for each round. */
  compute: (estimate: number[], sources: Values[], rounds: Samples['rounds']) => void;
  fitted?: boolean;
}

/** The kubelet measures shortly before kubetide collects. */
const nearCollection: Relation = {
  sources: [],
  compute(estimate, _, rounds) {
    for (let round = 0; round < estimate.length; round++) estimate[round] = rounds[round]?.collectedAt ?? NaN;
  },
};

/** The column is another column times `sign`, plus an amount that changes less. */
const follows = (source: number, sign = 1): Relation => ({
  sources: [source],
  compute(estimate, [values = NO_COLUMN]) {
    for (let round = 0; round < estimate.length; round++) estimate[round] = sign * orNaN(values[round]);
  },
});

const proportionalTo = (source: number): Relation => ({ ...follows(source), fitted: true });

const difference = (minuend: number, subtrahend: number): Relation => ({
  sources: [minuend, subtrahend],
  compute(estimate, [first = NO_COLUMN, second = NO_COLUMN]) {
    for (let round = 0; round < estimate.length; round++)
      estimate[round] = orNaN(first[round]) - orNaN(second[round]);
  },
});

/** A counter grows with the time since the first round. */
const growsWithTime: Relation = {
  sources: [COLUMN.time],
  fitted: true,
  compute(estimate, [times = NO_COLUMN], rounds) {
    const start = rounds[0]?.start ?? 0;
    for (let round = 0; round < estimate.length; round++) estimate[round] = orNaN(times[round]) - start;
  },
};

/** A rate, times `scale`, is its counter's increase per second. It repeats while the kubelet repeats a reading. */
const rateOf = (counter: number, scale: number): Relation => ({
  sources: [counter, COLUMN.time],
  compute(estimate, [counts = NO_COLUMN, times = NO_COLUMN]) {
    for (let round = 0, before = 0, rate = NaN; round < estimate.length; round++) {
      const count = orNaN(counts[round]);
      const time = orNaN(times[round]);
      const isKnown = !Number.isNaN(count + time);
      if (isKnown && time !== orNaN(times[before])) {
        const increase = count - orNaN(counts[before]);
        rate = increase >= 0 ? Math.round(((increase * 1000) / (time - orNaN(times[before]))) * scale) : NaN;
        before = round;
      }
      estimate[round] = isKnown ? rate : NaN;
    }
  },
});

/** A counter grows by a rate times the elapsed ms. */
const sumOf = (rate: number): Relation => ({
  sources: [rate, COLUMN.time],
  compute(estimate, [rates = NO_COLUMN, times = NO_COLUMN]) {
    for (let round = 0, before = NaN, sum = 0; round < estimate.length; round++) {
      const time = orNaN(times[round]);
      sum += orNaN(rates[round]) * (time - before) || 0;
      estimate[round] = Number.isNaN(time) ? NaN : sum;
      if (!Number.isNaN(time)) before = time;
    }
  },
});

/** Lists a resource's relations by column id. Every rate that is not listed follows from its counter. */
function relationsOf(
  resource: Resource,
  list: (id: (name: string) => number) => Record<string, Relation[]>,
): [Resource, Map<number, Relation[]>] {
  const id = (name: string): number => resource.storedField(name).id;
  const rates = resource.rates.map(({ name, of, scale = 1 }): [string, Relation[]] => [
    name,
    [rateOf(id(of), scale)],
  ]);
  const byName = Object.entries({ ...Object.fromEntries(rates), ...list(id) });
  return [resource, new Map(byName.map(([name, relations]) => [id(name), relations]))];
}

const RELATIONS = new Map([
  relationsOf(cpu, (id) => ({
    // CPU usage is read most often, so it depends on nothing. In millionths of a core, it is nanoseconds per ms.
    usageCores: [],
    usageCoreNanoSeconds: [sumOf(id('usageCores'))],
    usageNanoCores: [proportionalTo(id('usageCores'))],
    fullPressureFraction: [proportionalTo(id('pressureFraction'))],
  })),
  relationsOf(memory, (id) => ({
    usageBytes: [follows(id('workingSetBytes'))],
    rssBytes: [follows(id('workingSetBytes'))],
    availableBytes: [follows(id('workingSetBytes'), -1)],
    pageFaults: [growsWithTime],
    cacheBytes: [difference(id('usageBytes'), id('rssBytes'))],
  })),
  relationsOf(network, (id) => ({
    rxBytes: [growsWithTime],
    txBytes: [growsWithTime, proportionalTo(id('rxBytes'))],
    receivePacketsPerSecond: [proportionalTo(id('receiveBytesPerSecond'))],
    transmitPacketsPerSecond: [
      proportionalTo(id('transmitBytesPerSecond')),
      proportionalTo(id('receivePacketsPerSecond')),
    ],
  })),
  relationsOf(storage, (id) => ({
    readsPerSecond: [proportionalTo(id('readBytesPerSecond'))],
    writesPerSecond: [proportionalTo(id('writeBytesPerSecond'))],
  })),
]);

const relationsFor = (resource: Resource, column: number): Relation[] =>
  column === COLUMN.time ? [nearCollection] : (RELATIONS.get(resource)?.get(column) ?? []);

/** Returns the columns with all those that are needed to decode them. */
export function withSources(resource: Resource, columns: readonly number[]): number[] {
  const needed = new Set(columns);
  for (const column of needed)
    for (const { sources } of relationsFor(resource, column)) for (const id of sources) needed.add(id);
  return [...needed];
}

/** Returns the predictors of a block's part, whose columns are series. */
export function blockPredictors(
  resource: Resource,
  column: number,
  samples: Pick<Samples, 'rounds' | 'cells'>,
): Predictor[] {
  return relationsFor(resource, column).map(({ sources, compute, fitted = false }) => {
    const estimate = nulls(samples.rounds.length);
    const values: Values[] = [];
    let readers: Cells[] | undefined;
    return {
      fitted,
      estimate(series) {
        readers ??= sources.map((id) => samples.cells(id));
        for (let source = 0; source < readers.length; source++)
          if (isAllNull((values[source] = readers[source]?.(series) ?? NO_COLUMN))) return NO_COLUMN;
        compute(estimate, values, samples.rounds);
        return estimate;
      },
    };
  });
}
