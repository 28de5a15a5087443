import type { SeriesEntry } from '../entry.js';
import { INFRASTRUCTURE_SERIES } from './infrastructure-series.js';
import { POD_SERIES } from './pod-series.js';
import { UP } from './up.js';
import { WORKLOAD_SERIES } from './workload-series.js';

export const OBJECT_SERIES: SeriesEntry[] = [UP, ...POD_SERIES, ...WORKLOAD_SERIES, ...INFRASTRUCTURE_SERIES];
