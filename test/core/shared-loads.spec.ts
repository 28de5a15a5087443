import { afterEach, expect, jest, test } from '@jest/globals';
import { HistoryCache } from '#core/storage';
import { RequestBudget } from '#platform/api';
import { currentRequest, withinRequest } from '#platform/common';
import { noteSnapshot } from '#platform/database';

const VERSION = { clusterId: 1, revision: '1', finalUntil: 0, isCollecting: false, progress: '' };

const requests = [];
afterEach(() => requests.splice(0).forEach((work) => work.end()));

/** A cache whose loads need a connection. Key 1 has used all of its connections, until `unblock` is called. */
function setUp() {
  const [cache, budget] = [new HistoryCache(), new RequestBudget()];
  const { connections } = budget;
  connections.add(1, connections.maxPerKey);
  const load = jest.fn(async () => {
    const release = await currentRequest().takeConnection();
    release();
    return ['loaded'];
  });
  const value = { key: 'value', load, bytesOf: () => 0 };
  const start = (keyId, snapshot) => {
    const work = budget.open({ keyId });
    requests.push(work);
    const result = withinRequest(work, () => {
      noteSnapshot(snapshot);
      return snapshot ? cache.ofSnapshot(value) : cache.ofRounds(VERSION, value);
    });
    return { work, result };
  };
  return { start, load, unblock: () => connections.release(1, connections.maxPerKey) };
}

test("a load that waits for its key's limit does not delay another key", async () => {
  const { start, unblock } = setUp();
  const blocked = start(1);
  expect(await start(2).result).toEqual(['loaded']);
  unblock();
  expect(await blocked.result).toEqual(['loaded']);
});

test('a request that shares the load of one that ends loads the value itself', async () => {
  const { start, load, unblock } = setUp();
  const [first, second] = [start(1), start(1)];
  expect(load).toHaveBeenCalledTimes(1);
  first.work.end({ clientLeft: true });
  await expect(first.result).rejects.toThrow();
  unblock();
  expect(await second.result).toEqual(['loaded']);
});

test('only requests that saw the same snapshot share a load', async () => {
  const { start, load, unblock } = setUp();
  const results = ['a', 'a', 'b', 'b'].map((snapshot) => start(1, snapshot).result);
  expect(load).toHaveBeenCalledTimes(2);
  unblock();
  const [a, sameAsA, b, sameAsB] = await Promise.all(results);
  expect([a === sameAsA, b === sameAsB, a === b]).toEqual([true, true, false]);
});
