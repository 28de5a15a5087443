import { expect, test } from '@jest/globals';
import { MINUTE, T0 } from '../../../../../test/support/manual-clock.js';
import { containerStats, podStats, summary, traffic } from '../../../../../test/support/objects.js';
import { ClusterProcessor } from '../cluster-processor.js';
import { cpu, memory, network, storage } from '../resources/index.js';

const NODE = { name: 'a', uid: 'a', labels: {}, windows: false, capacityCores: 4 };
const FACTS = { labelsOf: () => null, pod: () => null };
const at = (minutes) => T0 + minutes * MINUTE;

/** A cgroup of the pod `web`, unless `pod` says otherwise. */
const cgroup = (minutes, given) => ({
  pod: 'uid-web',
  child: '',
  container: '',
  time: at(minutes),
  startTime: at(-60),
  periods: NaN,
  throttledPeriods: NaN,
  throttledSeconds: NaN,
  readBytes: 0,
  writeBytes: 0,
  reads: 0,
  writes: 0,
  cacheBytes: 0,
  interfaces: [],
  ...given,
});
const main = (minutes, given) => cgroup(minutes, { child: 'c1', container: 'main', ...given });
const root = (minutes, given) => cgroup(minutes, { pod: '', ...given });
const packets = (name, receivePackets) => ({
  name,
  receivePackets,
  transmitPackets: 0,
  receiveDrops: 0,
  transmitDrops: 0,
});

/** Takes a reading every `interval` minutes. Returns a function that gives the last round's metrics by name. */
function afterReads(readings, { containers = ['main'], interval = 1, ...override } = {}) {
  const processor = new ClusterProcessor();
  processor.cadvisorMaxAgeMs = 3.5 * interval * MINUTE;
  readings.forEach((reading, round) => processor.addCadvisor('a', reading, at(round * interval)));
  const time = at((readings.length - 1) * interval);
  override.containers = containers.map((name) => containerStats(name, time));
  const sample = processor.process(summary(time, [podStats('web', time, { override })]), NODE, FACTS, time);
  return (resource, name) =>
    Object.fromEntries(
      sample.rows[resource.name]
        .filter(({ device }) => device === '')
        .map(({ component, values }) => [
          component.name,
          resource.reader(resource.seriesField(name))(values),
        ]),
    );
}

const twoReads = (readingAt, options) => afterReads([0, 1].map(readingAt), options);
const writeRates = (metric) => metric(storage, 'writeBytesPerSecond');

test("a pod's throttling is that of its containers, and a node's that of its pods", () => {
  const metric = twoReads(
    (m) => [
      root(m, { periods: 9 * m, throttledPeriods: 9 * m }),
      cgroup(m, { periods: 600 * m, throttledPeriods: 0 }),
      main(m, { periods: 120 * m, throttledPeriods: 60 * m }),
      main(m, { child: 'c2', container: 'proxy', periods: 480 * m, throttledPeriods: 0 }),
      main(m, { child: 'c3', container: 'idle', periods: 5, throttledPeriods: 5 }),
      main(m, { child: 'c4', container: 'unlimited' }),
    ],
    { containers: ['main', 'proxy', 'idle', 'unlimited'] },
  );
  expect(metric(cpu, 'throttledFraction')).toEqual({
    a: 0.1,
    web: 0.1,
    main: 0.5,
    proxy: 0,
    idle: 0,
    unlimited: NaN,
  });
});

test("a pod's throttling is unknown until its container has been measured twice, although its own cgroup has been", () => {
  const own = (m) => cgroup(m, { periods: 600 * m, throttledPeriods: 60 * m });
  const metric = twoReads((m) => [own(m), main(0, { periods: 16, throttledPeriods: 8 })]);
  expect(metric(cpu, 'throttledFraction')).toEqual({ a: NaN, web: NaN, main: NaN });
  const withPodLimit = twoReads((m) => [own(m), main(m)]);
  expect(withPodLimit(cpu, 'throttledFraction')).toEqual({ a: 0.1, web: 0.1, main: NaN });
});

test('a pod counts once, although its cgroup, sandbox and container all report', () => {
  const metric = twoReads((m) => [
    root(m, { writeBytes: 6000 * m, cacheBytes: 900 }),
    cgroup(m, { writeBytes: 660 * m, cacheBytes: 110 }),
    cgroup(m, { child: 'sandbox', writeBytes: 60 * m, cacheBytes: 10 }),
    main(m, { writeBytes: 600 * m, cacheBytes: 100 }),
  ]);
  expect(writeRates(metric)).toEqual({ a: 100, web: 11, main: 10 });
  expect(metric(memory, 'cacheBytes')).toEqual({ a: 900, web: 110, main: 100 });
});

test('a pod whose cgroup leaves out its children, or is not reported, is the sum of its containers', () => {
  const container = (m) => main(m, { writeBytes: 600 * m });
  expect(writeRates(twoReads((m) => [cgroup(m), container(m)])).web).toBe(10);
  const byName = twoReads((m) => [{ ...container(m), pod: 'shop/web' }]);
  expect(writeRates(byName)).toEqual({ a: NaN, web: 10, main: 10 });
});

test('without labels, a pod is whole, and so is its only container', () => {
  const readingAt = (m) => [
    cgroup(m, { writeBytes: 600 * m }),
    cgroup(m, { child: 'c1', periods: 120 * m, throttledPeriods: 30 * m }),
  ];
  expect(twoReads(readingAt)(cpu, 'throttledFraction')).toMatchObject({ web: 0.25, main: 0.25 });
  const withTwo = twoReads(readingAt, { containers: ['main', 'proxy'] });
  expect(writeRates(withTwo)).toMatchObject({ web: 10, main: NaN, proxy: NaN });
});

test("each rate is over its own line's timestamps", () => {
  const metric = afterReads([
    [root(0), main(0, { writeBytes: 0 })],
    [root(1), main(0.75, { writeBytes: 450 })],
  ]);
  expect(writeRates(metric).main).toBe(10);
});

test('rounds that are an hour apart have rates', () => {
  const metric = twoReads((hour) => [main(60 * hour, { writeBytes: 36_000 * hour })], { interval: 60 });
  expect(writeRates(metric).main).toBe(10);
});

test('a repeated timestamp repeats the rate, for two minutes', () => {
  const readings = [0, 1, 2, 3, 4].map((m) => [root(m), main(Math.min(m, 1), { writeBytes: m && 600 })]);
  expect(writeRates(afterReads(readings.slice(0, 4))).main).toBe(10);
  expect(writeRates(afterReads(readings)).main).toBeNaN();
});

test('values expire if cAdvisor stops measuring', () => {
  const readings = [0, 1, 1, 1, 1, 1].map((m) => [main(m, { writeBytes: 600 * m })]);
  expect(writeRates(afterReads(readings.slice(0, 5))).main).toBe(10);
  expect(writeRates(afterReads(readings)).main).toBeNaN();
});

test('after a restart, the work of both runs counts once', () => {
  const old = main(0.1, { writeBytes: 1060, cacheBytes: 100 });
  const restarted = (m, writeBytes) =>
    main(m, { child: 'c2', startTime: at(0.9), writeBytes, cacheBytes: 7 });
  const readings = [[main(0, { writeBytes: 1000 })], [restarted(1, 540), old], [old, restarted(2, 1740)]];
  expect(writeRates(afterReads(readings.slice(0, 2))).main).toBe(10);
  expect(writeRates(afterReads(readings)).main).toBe(20);
  expect(afterReads(readings)(memory, 'cacheBytes').main).toBe(7);
});

test('a pod that started between two reads counts from 0, and one that was only missing does not', () => {
  const appearing = (startTime) =>
    afterReads([[root(0)], [root(1), main(1, { startTime, writeBytes: 600 })]]);
  expect(writeRates(appearing(at(0.5))).web).toBe(10);
  expect(writeRates(appearing(at(-10))).web).toBeNaN();
  expect(writeRates(appearing(NaN)).web).toBeNaN();
});

test('a rate has three significant digits', () => {
  expect(writeRates(twoReads((m) => [root(m, { writeBytes: 60 * 4_194_304 * m })])).a).toBe(4_190_000);
});

test('a counter that fell gives no rate', () => {
  expect(writeRates(twoReads((m) => [root(m, { writeBytes: 600 - m })])).a).toBeNaN();
});

test('packets are those of the interfaces whose bytes count, from one cgroup of the pod', () => {
  const readingAt = (m) => {
    const interfaces = [packets('eth0', 600 * m), packets('cali1', 6000 * m)];
    return [root(m, { interfaces }), cgroup(m, { child: 'sandbox', interfaces }), main(m, { interfaces })];
  };
  const metric = twoReads(readingAt, { network: traffic(at(1), { eth0: 1, cali1: 5 }) });
  expect(metric(network, 'receivePacketsPerSecond')).toEqual({ a: 10, web: 10 });
});
