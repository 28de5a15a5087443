// The one table of the series that PromQL can read.
import { KUBELET_SERIES } from './cadvisor.js';
import type { MetricMetadata, SeriesEntry } from './entry.js';
import { KUBETIDE_SERIES } from './kubetide.js';

const ENTRIES = [...KUBELET_SERIES, ...KUBETIDE_SERIES];

export const TABLE: ReadonlyMap<string, SeriesEntry> = new Map(ENTRIES.map((entry) => [entry.name, entry]));

export const METADATA: readonly MetricMetadata[] = ENTRIES.map(({ name, type, help }) => ({
  name,
  type,
  help,
}));
