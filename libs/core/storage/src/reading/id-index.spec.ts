import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { IdIndex } from './id-index.js';

test('finds what a plain search does, in any order of lookups', () => {
  const anId = fc.nat(30);
  fc.assert(
    fc.property(fc.uniqueArray(anId), fc.array(anId), (ids, lookups) => {
      const index = new IdIndex(ids.map((id) => ({ id })));
      const sorted = ids.toSorted((a, b) => a - b);
      expect(lookups.map((id) => index.positionOf(id))).toEqual(lookups.map((id) => sorted.indexOf(id)));
    }),
    { seed: 1 },
  );
});
