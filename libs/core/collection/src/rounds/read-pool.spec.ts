import { setImmediate } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { median } from 'es-toolkit';
import { ReadPool } from './read-pool.js';

const NEVER_MS = 600_000;
const nodes = Array.from({ length: 100 }, (_, index) => index);

test.each([
  [1, 32],
  [6, 128],
])('%d clusters have at most %d reads in progress', async (clusters, cap) => {
  const pool = new ReadPool();
  let [running, peak, done] = [0, 0, 0];
  const read = async () => {
    peak = Math.max(peak, ++running);
    await setImmediate();
    running--;
    done++;
  };
  await Promise.all(Array.from({ length: clusters }, () => pool.readAll(nodes, NEVER_MS, read)));
  expect([peak, done]).toEqual([cap, clusters * nodes.length]);
});

test('a failure is reported only once every read has ended', async () => {
  let done = 0;
  const reading = new ReadPool().readAll(nodes, NEVER_MS, async (node) => {
    if (node === 0) throw new Error('first');
    await setImmediate();
    done++;
  });
  await expect(reading).rejects.toThrow('first');
  expect(done).toBe(99);
});

describe('with simulated time', () => {
  const SLOW_READ_MS = 1000;
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  beforeEach(() => void jest.useFakeTimers({ now: 0 }));
  afterEach(() => void jest.useRealTimers());

  /** Reads a cluster whose API server is `answer`. Returns each read's start time and the reads then in progress. */
  async function readCluster(pool, nodeCount, answer) {
    const starts = [];
    let running = 0;
    await pool.readAll(
      Array.from({ length: nodeCount }, (_, index) => index),
      SLOW_READ_MS,
      async (node, onThrottled) => {
        starts.push({ at: Date.now(), running: ++running });
        const wasRead = await answer({ node, running, onThrottled });
        running--;
        return wasRead ?? true;
      },
    );
    const startsIn = (from, to = Infinity) => starts.filter(({ at }) => at >= from && at < to);
    const peakIn = (from, to) => Math.max(...startsIn(from, to).map(({ running }) => running));
    return { starts, startsIn, peakIn, peak: peakIn(0), endedAt: Date.now() };
  }

  test('slow reads keep their places while replies are waiting to be processed', async () => {
    const pool = new ReadPool();
    jest.spyOn(pool, 'backlog').mockImplementation(() => (Date.now() < 4500 ? 30 : 0));
    const reading = readCluster(pool, 64, () => sleep(10_000));
    await jest.runAllTimersAsync();
    const { startsIn } = await reading;
    expect([startsIn(0, 5000).length, startsIn(5000, 5001).length]).toEqual([32, 32]);
  });

  async function run(...clusters) {
    const pool = new ReadPool();
    const results = Promise.all(clusters.map(([nodeCount, answer]) => readCluster(pool, nodeCount, answer)));
    await jest.runAllTimersAsync();
    return results;
  }

  const distant = () => sleep(500);

  test('a large cluster behind a distant API server is read within a third of the interval', async () => {
    const [{ starts, peak, endedAt }] = await run([5000, distant]);
    expect([starts.length, peak]).toEqual([5000, 256]);
    expect(endedAt).toBeLessThan(20_000);
  });

  test.each([
    ['a small cluster', 500, distant],
    ['a nearby API server', 3000, () => sleep(20)],
    ['an API server that fails', 2000, () => sleep(500).then(() => false)],
  ])('%s gets no extra reads', async (_, nodeCount, answer) => {
    expect((await run([nodeCount, answer]))[0].peak).toBe(32);
  });

  test('a few dead nodes do not keep the limit down', async () => {
    const answer = ({ node }) => (node % 20 === 0 ? sleep(3000).then(() => false) : distant());
    expect((await run([3000, answer]))[0].starts.at(-1).at).toBeLessThan(20_000);
  });

  test('an API server that slows down under load mostly gets the usual reads', async () => {
    let freeAt = 0;
    const oneAtATime = () => sleep((freeAt = Math.max(freeAt, Date.now()) + 10) - Date.now());
    const [{ starts, peak }] = await run([3000, oneAtATime]);
    expect(peak).toBeLessThan(70);
    expect(median(starts.map(({ running }) => running))).toBeLessThanOrEqual(33);
  });

  test('an API server that starts to hang is soon back to 32 new reads a second', async () => {
    const [{ startsIn }] = await run([3000, () => sleep(Date.now() < 5000 ? 500 : 20_000)]);
    expect(startsIn(4000, 5000).length).toBeGreaterThan(200);
    expect(startsIn(10_000, 11_000)).toHaveLength(32);
  });

  test('nothing is sent while throttled reads wait, and the limit recovers from half', async () => {
    async function answer({ onThrottled }) {
      if (Date.now() < 5000) {
        await sleep(10);
        onThrottled();
        await sleep(5000);
      }
      await sleep(100);
    }
    const [{ startsIn, peakIn }] = await run([1000, answer]);
    expect(startsIn(1, 5000)).toEqual([]);
    expect(peakIn(5200, 5800)).toBe(16);
    expect(peakIn(5800)).toBe(32);
  });

  test('a throttled cluster holds up no other', async () => {
    const throttled = ({ onThrottled }) => (onThrottled(), sleep(15_000));
    const results = await run(...Array(8).fill([32, throttled]), [32, () => sleep(10)]);
    expect(results.at(-1).endedAt).toBeLessThan(2100);
  });

  test('large clusters share the extra reads, and leave the usual ones to a small cluster', async () => {
    const [first, second, small] = await run([4000, distant], [4000, distant], [500, distant]);
    expect(small.endedAt).toBe(Math.ceil(500 / 32) * 500);
    expect(Math.abs(first.endedAt - second.endedAt)).toBeLessThanOrEqual(2000);
    expect(first.startsIn(5000, 5500).length + second.startsIn(5000, 5500).length).toBe(2 * 32 + 256);
  });
});
