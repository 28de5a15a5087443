import { Clusters1767139200000 } from './1767139200000-clusters.js';
import { History1767139300000 } from './1767139300000-history.js';

export const migrations = [Clusters1767139200000, History1767139300000];
