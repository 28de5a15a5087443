import type { Subject } from '../navigation/paths.js';
import type { Clock } from './clock.js';

/** What a page is about, as its charts and tables need it. */
export interface Scope {
  subject: Subject;
  clusterName: string;
  clock: Clock;
  /** Whether the last round reached the cluster, so that live fields should answer quickly. */
  reachable: boolean;
}
