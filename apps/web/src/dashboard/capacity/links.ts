import { changeQueryString } from '../navigation/query-string.js';

/** A day shows what an autoscaler does, which the default hour does not. */
export const linkToPool = (clusterId: string, pool: string): string =>
  `/capacity${changeQueryString('', { cluster: clusterId, pool, last: '24h' })}`;
