import { changeQueryString } from '../navigation/query-string.js';
import { rangeAround } from '../navigation/range-around.js';
import { rangeParams, type Range } from '../navigation/range.js';
import type { ChangeRow } from './operations.js';

export const RECENT_CHANGES = '/timeline?last=24h';

/** Links to the Timeline page, narrowed to what concerns one component. */
export const timelineLink = (cluster: string, component: string, range: Range): string =>
  `/timeline${changeQueryString('', { cluster, component, ...rangeParams(range) })}`;

/** Links to the Timeline page around the time of a change, narrowed to its namespace if it has one. */
export const linkToChange = ({ cluster, namespace, at, lastAt }: ChangeRow): string =>
  `/timeline${changeQueryString('', { cluster: cluster.id, namespace, ...rangeAround(at, lastAt) })}`;
