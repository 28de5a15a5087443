import type { Check } from './connection-report.js';
import type { Permission } from './permissions.js';
import type { Probe } from './probe.js';

export const METRICS_CHECK = 'Metrics';

/** The part of a connection test that depends on the metric source. */
export interface SourceTest {
  permissions: Permission[];
  /** One real read. `nodes` holds at least one name. */
  readMetrics(probe: Probe, nodes: string[]): Promise<Check>;
}
