import { isEqual } from 'es-toolkit';
import type { Resource } from '#core/processing';
import { carriesLabels, LABEL_FAMILIES } from '../series/families.js';
import type { Measurement, SeriesLabels } from '../series/measurement.js';
import type { TimeSeries } from './write-request.js';

/**
 * Remembers the exported labels that one step sent for each component. The catalog has only the latest labels, and the
 * series with the earlier ones must be marked as stale, or a join would match both.
 */
export class SentLabels {
  private readonly byId = new Map<number, SeriesLabels>();

  /** Records the measurements' labels, and yields a stale marker for each series of `earlier` that they replace. */
  *record(
    resource: Resource,
    measurements: Iterable<Measurement>,
    earlier: SentLabels | undefined,
    timestamp: number,
  ): Generator<TimeSeries> {
    const seen = new Set<number>();
    for (const { identity, row } of measurements) {
      const { level, withExported } = identity;
      if (!carriesLabels(level, resource) || seen.has(row.id)) continue;
      seen.add(row.id);
      if (withExported) this.byId.set(row.id, withExported);
      const labels = earlier?.byId.get(row.id);
      if (labels && !isEqual(labels, withExported))
        yield { name: LABEL_FAMILIES[level].name, labels, samples: [{ value: null, timestamp }] };
    }
  }
}
