import { expect, test } from '@jest/globals';
import { resources } from './resources.js';

test('stored columns keep their ids and scales, on which stored history depends', () => {
  const layout = resources.map(({ name, stored }) => [
    name,
    stored.map(({ id, name, scale = 1 }) => `${id} ${name} ${scale}`),
  ]);
  expect(Object.fromEntries(layout)).toMatchInlineSnapshot(`
   {
     "cpu": [
       "16 usageCoreNanoSeconds 1",
       "17 usageNanoCores 1",
       "18 usageCores 1000000",
       "19 requestCores 1000000",
       "20 limitCores 1000000",
       "21 allocatableCores 1000000",
     ],
     "memory": [
       "16 workingSetBytes 1",
       "17 usageBytes 1",
       "18 rssBytes 1",
       "19 availableBytes 1",
       "20 pageFaults 1",
       "21 majorPageFaults 1",
       "22 pageFaultsPerSecond 1000000",
       "23 majorPageFaultsPerSecond 1000000",
       "24 requestBytes 1",
       "25 limitBytes 1",
       "26 allocatableBytes 1",
     ],
     "network": [
       "16 rxBytes 1",
       "17 txBytes 1",
       "18 rxErrors 1",
       "19 txErrors 1",
       "20 receiveBytesPerSecond 1000",
       "21 transmitBytesPerSecond 1000",
       "22 receiveErrorsPerSecond 1000000",
       "23 transmitErrorsPerSecond 1000000",
     ],
     "storage": [
       "16 usedBytes 1",
       "17 availableBytes 1",
       "18 capacityBytes 1",
       "19 inodesUsed 1",
       "20 inodesFree 1",
       "21 inodes 1",
       "22 limitBytes 1",
     ],
   }
  `);
});

test.each(resources)(
  'the fields of $name have ids of their own, and refer to fields that exist',
  (resource) => {
    const ids = resource.stored.map(({ id }) => id);
    expect(new Set(ids).size).toBe(ids.length);
    expect(Math.min(...ids)).toBeGreaterThanOrEqual(16);
    for (const { of } of resource.rates) expect(resource.storedField(of).kind).toBe('counter');
    for (const { of, to } of resource.series.filter(({ kind }) => kind === 'ratio')) {
      expect(resource.summed).toEqual(
        expect.arrayContaining([resource.storedField(of), resource.storedField(to)]),
      );
    }
  },
);
