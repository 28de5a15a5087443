import { expect, test } from '@jest/globals';
import { matcherOf } from './silences.js';

test.each([
  [null, true],
  [['bank', 'shop'], true],
  [['shop'], false],
])('a silence of one PVC, confined to %j, mutes a filesystem that bank shares: %s', (namespaces, isMuted) => {
  const claims = ['shop', 'bank'].map((namespace) => ({ namespace, name: 'data', labels: null }));
  const alert = { ...claims[0], level: 'CLAIM', ruleId: 1, clusterId: 1, ruleLabels: {}, shared: { claims } };
  const matches = matcherOf({
    ruleId: null,
    clusterId: null,
    filter: { namespace: 'shop', name: 'data' },
    scope: [{ clusterIds: null, clusterSelector: null, namespaces }],
  });
  expect(matches(alert, { id: 1, labelMap: {} })).toBe(isMuted);
});
