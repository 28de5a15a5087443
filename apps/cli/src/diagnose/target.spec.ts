import { expect, test } from '@jest/globals';
import { parseTarget } from './target.js';

test("an operator's Cluster is a workload when it is named with its API group", () => {
  expect(parseTarget('cluster/prod')).toEqual([{ level: 'CLUSTER', name: 'prod' }]);
  expect(parseTarget('cluster.postgresql.cnpg.io/db')).toEqual([
    { level: 'WORKLOAD', name: 'db', workloadKind: 'cluster' },
  ]);
});
