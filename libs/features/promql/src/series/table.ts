// The one table of the series that PromQL can read.
import { KUBELET_SERIES } from './cadvisor.js';
import type { MetricMetadata, SeriesEntry } from './entry.js';
import { KUBETIDE_SERIES } from './kubetide.js';
import { MACHINE_SERIES } from './machine.js';
import { OBJECT_SERIES } from './objects/index.js';
import { RULE_SERIES } from './rules.js';

const ENTRIES = [...KUBELET_SERIES, ...MACHINE_SERIES, ...OBJECT_SERIES, ...RULE_SERIES, ...KUBETIDE_SERIES];

export const TABLE: ReadonlyMap<string, SeriesEntry> = new Map(ENTRIES.map((entry) => [entry.name, entry]));

export const METADATA: readonly MetricMetadata[] = ENTRIES.map(({ name, type, help }) => ({
  name,
  type,
  help,
}));
