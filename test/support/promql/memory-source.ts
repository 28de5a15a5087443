import { matchesAll } from '../../../libs/features/promql/src/engine/matchers.js';
import type {
  Labels,
  SeriesSelection,
  SeriesSource,
} from '../../../libs/features/promql/src/engine/source.js';

export interface WrittenSeries {
  labels: Labels;
  points: [timeMs: number, value: number | 'stale' | 'histogram'][];
}

/** Gives no more than each selection asks for, so that a test fails if the engine asks for too little. */
export class MemorySource implements SeriesSource {
  readonly selections: SeriesSelection[] = [];
  hasMetHistogram = false;

  constructor(private readonly all: WrittenSeries[]) {}

  async select(selection: SeriesSelection) {
    this.selections.push(selection);
    const { matchers, startMs, endMs } = selection;
    return this.all
      .filter(({ labels }) => matchesAll(matchers, labels))
      .map(({ labels, points }) => {
        const inRange = points.filter(([timeMs]) => timeMs >= startMs && timeMs <= endMs);
        this.hasMetHistogram ||= inRange.some(([, value]) => value === 'histogram');
        const floats = inRange.filter(([, value]) => typeof value === 'number');
        return {
          labels,
          times: Float64Array.from(floats, ([timeMs]) => timeMs),
          values: Float64Array.from(floats, ([, value]) => value as number),
          ends: inRange.filter(([, value]) => typeof value !== 'number').map(([timeMs]) => timeMs),
        };
      });
  }
}
