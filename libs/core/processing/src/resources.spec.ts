import { expect, test } from '@jest/globals';
import { resources } from './resources/index.js';

const fieldsOf = ({ stored, series }) => [...new Set([...stored, ...series])];

test('fields keep the ids, scales and ranked flags that stored history depends on', () => {
  const describe = ({ id, name, scale = 1, ranked }) => `${id} ${name} ${scale}${ranked ? ' ranked' : ''}`;
  expect(resources.map((resource) => [resource.name, ...fieldsOf(resource).map(describe)]))
    .toMatchInlineSnapshot(`
   [
     [
       "cpu",
       "16 usageCoreNanoSeconds 1",
       "17 usageNanoCores 1",
       "18 usageCores 1000000 ranked",
       "19 requestCores 1000000",
       "20 limitCores 1000000",
       "21 allocatableCores 1000000",
       "25 pressureFraction 10000 ranked",
       "26 fullPressureFraction 10000",
       "27 periodsPerSecond 1000 ranked",
       "28 throttledPeriodsPerSecond 1000 ranked",
       "31 throttledSecondsPerSecond 1000000",
       "22 usageOfRequest 1000000000 ranked",
       "23 usageOfLimit 1000000000 ranked",
       "24 usageOfAllocatable 1000000000",
       "30 requestOfAllocatable 1000000000",
       "29 throttledFraction 1000000 ranked",
     ],
     [
       "memory",
       "16 workingSetBytes 1 ranked",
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
       "30 pressureFraction 10000 ranked",
       "31 fullPressureFraction 10000",
       "32 swapBytes 1",
       "33 cacheBytes 1",
       "27 usageOfRequest 1000000000 ranked",
       "28 usageOfLimit 1000000000 ranked",
       "29 usageOfAllocatable 1000000000",
       "34 requestOfAllocatable 1000000000",
     ],
     [
       "network",
       "16 rxBytes 1",
       "17 txBytes 1",
       "18 rxErrors 1",
       "19 txErrors 1",
       "20 receiveBytesPerSecond 1000 ranked",
       "21 transmitBytesPerSecond 1000 ranked",
       "22 receiveErrorsPerSecond 1000000",
       "23 transmitErrorsPerSecond 1000000",
       "24 receivePacketsPerSecond 100",
       "25 transmitPacketsPerSecond 100",
       "26 receiveDropsPerSecond 10000",
       "27 transmitDropsPerSecond 10000",
     ],
     [
       "storage",
       "16 usedBytes 1 ranked",
       "17 availableBytes 1",
       "18 capacityBytes 1",
       "19 inodesUsed 1",
       "20 inodesFree 1",
       "21 inodes 1",
       "22 limitBytes 1",
       "26 pressureFraction 10000",
       "27 fullPressureFraction 10000",
       "28 usedFraction 1000000",
       "29 claimBytes 1",
       "30 inodesUsedFraction 1000000",
       "31 readBytesPerSecond 10 ranked",
       "32 writeBytesPerSecond 10 ranked",
       "33 readsPerSecond 1000",
       "34 writesPerSecond 1000",
       "23 usageOfCapacity 1000000000",
       "24 usageOfLimit 1000000000 ranked",
       "25 usageOfInodes 1000000000",
     ],
     [
       "gpu",
       "16 requestGpus 1000000 ranked",
       "17 allocatableGpus 1000000",
       "18 requestOfAllocatable 1000000000",
     ],
     [
       "status",
       "16 restartCount 1",
       "17 restarts 1 ranked",
       "18 readyPods 1 ranked",
       "19 pendingPods 1 ranked",
       "20 desiredPods 1",
     ],
   ]
  `);
});

test.each(resources)(
  'the fields of $name have ids of their own, and refer to fields that exist',
  (resource) => {
    const ids = fieldsOf(resource).map(({ id }) => id);
    expect(new Set(ids).size).toBe(ids.length);
    // A total keeps one bit for each field.
    expect(resource.stored.length).toBeLessThan(32);
    expect(resource.stored.map(({ id }) => id)).toEqual(resource.stored.map(({ id }) => id).toSorted());
    expect(Math.min(...ids)).toBeGreaterThanOrEqual(16);
    for (const { of } of resource.rates) expect(resource.storedField(of).kind).toBe('counter');
    for (const { of, to } of resource.series.filter(({ kind }) => kind === 'ratio')) {
      expect(resource.summed).toEqual(
        expect.arrayContaining([resource.storedField(of), resource.storedField(to)]),
      );
    }
  },
);
