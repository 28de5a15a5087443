import { describe, expect, test } from '@jest/globals';
import { range, sum } from 'es-toolkit';
import { download, scrape } from '../support/exports.js';
import { cgroupPath } from '../support/fake-cadvisor.js';
import { eventually, useFleets } from '../support/fleet.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { pod, podStats } from '../support/objects.js';
import { clusterWithPast, DAY, HOUR } from '../support/past.js';
import { useKubelets } from '../support/source-fakes.js';

const startFleet = useFleets();
const addKubelet = useKubelets();
const CADVISOR = /metrics\/cadvisor/;
const WRITES = 'storage { writeBytesPerSecond { values } }';

/** Each second, the pod writes 1,000 bytes and has 5 periods, of which `throttled` were throttled. */
function cgroupsOf(name, time, throttled = 1) {
  const seconds = (time - T0) / 1000;
  const written = { writeBytes: 1000 * seconds, writes: 2 * seconds };
  const own = { time, cacheBytes: 4096, devices: { '/dev/sda': written, '/dev/dm-0': written } };
  const interfaces = { eth0: { receivePackets: 3 * seconds, transmitDrops: seconds / 2 } };
  const periods = { periods: 5 * seconds, throttledPeriods: throttled * seconds };
  return [
    { id: cgroupPath(`uid-${name}`), ...own },
    { id: cgroupPath(`uid-${name}`, 'sandbox'), time, cacheBytes: 0, interfaces },
    { id: cgroupPath(`uid-${name}`, 'c1'), labels: { container: 'main' }, ...own, ...periods },
  ];
}

/** Each node has one pod of the StatefulSet `web`, which is throttled more than the one before. */
async function setUp({ nodes = ['a'], ...input } = {}) {
  const fleet = await startFleet();
  const prod = await fleet.cluster('prod', { nodes });
  for (const [index, node] of nodes.entries()) {
    const name = `web-${node}`;
    prod.api.apply(pod(name, { node, owner: 'StatefulSet/web' }));
    prod.pods[node] = (time) => [podStats(name, time)];
    prod.api.cgroups[node] = () => cgroupsOf(name, fleet.clock.now(), index + 1);
  }
  await prod.register(input);
  const reads = () => prod.api.requests.filter(({ path }) => CADVISOR.test(path)).length;
  const writes = async () => (await prod.metrics('WORKLOAD', WRITES)).web.storage.writeBytesPerSecond.values;
  return { fleet, prod, reads, writes };
}

test('the metrics are stored, totalled, ranked and exported', async () => {
  const { fleet, prod } = await setUp({ nodes: ['a', 'b'] });
  await fleet.rounds(3);
  const { web } = await prod.metrics(
    'WORKLOAD',
    `cpu { throttledFraction { values } } memory { cacheBytes { latest } }
     storage { writeBytesPerSecond { total } writesPerSecond { latest } readBytesPerSecond { latest } }
     network { receivePacketsPerSecond { latest } transmitDropsPerSecond { latest } }`,
  );
  expect(web).toMatchObject({
    cpu: { throttledFraction: { values: [null, null, 0.3, 0.3] } },
    memory: { cacheBytes: { latest: 8192 } },
    storage: {
      writeBytesPerSecond: { total: 240_000 },
      writesPerSecond: { latest: 4 },
      readBytesPerSecond: { latest: 0 },
    },
    network: { receivePacketsPerSecond: { latest: 6 }, transmitDropsPerSecond: { latest: 1 } },
  });
  expect(Object.keys(await prod.metrics('POD', '', 'rankBy: { metric: CPU_THROTTLED_FRACTION }'))).toEqual([
    'web-b',
    'web-a',
  ]);

  const exported = await scrape(fleet.app, prod.id);
  const valuesOf = (name) => exported.filter((line) => line.name === name).map(({ value }) => value);
  expect(valuesOf('kubetide_cluster_cpu_throttled_ratio')).toEqual([0.3]);
  expect(valuesOf('kubetide_pod_storage_write_bytes_per_second')).toEqual([1000, 1000]);
  const csv = await download(
    fleet.app,
    '/export/metrics.csv?level=WORKLOAD&metric=CPU_THROTTLED_FRACTION&summary=true',
  );
  expect(await csv.text()).toMatch(/cpuThrottledFraction.*\s.*,0\.3\b/);
});

test('reads start shortly before a round, which then stores them', async () => {
  const { fleet, reads, writes } = await setUp();
  // The first cluster's rounds are due 18.5 s into each minute.
  for (const seconds of [40, 10]) {
    fleet.clock.advance(seconds * 1000);
    fleet.collector.startDueRounds();
    await fleet.collector.idle();
    expect(reads()).toBe(2);
  }
  expect(await writes()).toEqual([null, 1000]);
});

test('with a read every fifth round, a chart is continuous and a total is whole, also across a restart', async () => {
  const { fleet, reads, writes } = await setUp({ nodes: ['a', 'b', 'c'], cadvisor: 'EVERY_5_MINUTES' });
  await fleet.rounds(14);
  expect(reads()).toBe(9);
  await fleet.app.stop();
  await fleet.start();
  await fleet.rounds(12);
  expect(await writes()).toEqual([...Array(10).fill(null), ...Array(17).fill(3000)]);
});

test('a node that misses its turn, because its summary failed, is read soon after', async () => {
  const { fleet, prod, reads } = await setUp({ cadvisor: 'EVERY_5_MINUTES' });
  while (reads() === 0) await fleet.rounds();
  await fleet.rounds(4);
  const restore = prod.api.intercept(/stats\/summary/, (_, response) => response.writeHead(500).end());
  await fleet.rounds();
  expect(reads()).toBe(1);
  restore();
  await fleet.rounds();
  expect(reads()).toBe(2);
});

test('a read that hangs does not delay the rounds, and is not repeated meanwhile', async () => {
  const { fleet, prod, reads } = await setUp();
  prod.api.intercept(CADVISOR, () => undefined);
  for (const round of range(3)) {
    const { lastRoundAt } = await prod.status();
    fleet.startRound();
    await eventually(async () => (await prod.status()).lastRoundAt !== lastRoundAt && reads() === 2);
    expect({ round, ...(await prod.status()) }).toMatchObject({ round, state: 'HEALTHY', nodesCollected: 1 });
  }
});

test('while reads fail, the values expire and the cluster stays healthy, with a warning', async () => {
  const { fleet, prod, writes } = await setUp();
  await fleet.rounds();
  const restore = prod.api.intercept(CADVISOR, (_, response) => response.writeHead(500).end('broken'));
  await fleet.rounds(2);
  expect(await prod.status()).toMatchObject({ state: 'HEALTHY', warnings: [] });
  await fleet.rounds(2);
  const warnings = [expect.stringMatching(/^cAdvisor .* 1 of 1 nodes.* node a: .*broken/)];
  expect(await prod.status()).toMatchObject({ state: 'HEALTHY', warnings });
  restore();
  await fleet.rounds(2);
  expect(await writes()).toEqual([null, null, 1000, 1000, 1000, null, null, 1000]);
  expect((await prod.status()).warnings).toEqual([]);
});

test('turning it off ends the reads and the values', async () => {
  const { fleet, prod, reads, writes } = await setUp();
  await fleet.rounds(2);
  await prod.update({ cadvisor: 'OFF' });
  await fleet.rounds();
  expect([await prod.get('cadvisor'), reads()]).toEqual([{ cadvisor: 'OFF' }, 3]);
  expect(await writes()).toEqual([null, null, 1000, null]);
});

test('the source KUBELET needs nodes/metrics, and says so', async () => {
  const fleet = await startFleet();
  const prod = await fleet.cluster('prod', { nodes: [] });
  const kubelet = await addKubelet(fleet, prod, 'a');
  prod.pods.a = (time) => [podStats('web', time)];
  kubelet.cgroups = () => cgroupsOf('web', fleet.clock.now());
  const grant = prod.api.forbid('nodes/metrics');
  await prod.register({ connection: { ...prod.api.connection, source: 'KUBELET' } });
  await fleet.rounds();
  const warnings = [expect.stringMatching(/^cAdvisor .*needs get on nodes\/metrics/)];
  expect(await prod.status()).toMatchObject({ state: 'HEALTHY', warnings });
  const { clusterConnectionTest } = await fleet.app.query(
    `mutation { clusterConnectionTest(id: "${prod.id}") { report { ok checks { name ok } } } }`,
  );
  const { ok, checks } = clusterConnectionTest.report;
  expect([ok, checks.filter((check) => !check.ok).map(({ name }) => name)]).toEqual([
    true,
    ['Permission: nodes/metrics', 'cAdvisor metrics'],
  ]);

  grant();
  await fleet.rounds(3);
  expect((await prod.metrics('POD', WRITES)).web.storage.writeBytesPerSecond.values.at(-1)).toBe(1000);
});

describe('the average of throttledFraction', () => {
  const INTERVAL = 5 * MINUTE;
  /** `bursty` is mostly idle, and throttled when it is not. A mean of its ratios would be below that of `steady`. */
  const PODS = {
    bursty: (round) => (round % 4 === 0 ? [3000, 1500] : [round % 2 === 0 ? 0 : 30, 0]),
    steady: () => [3000, 900],
    calm: () => [300, 0],
  };
  const countsIn = (name, from, to) =>
    [0, 1].map((index) => sum(range(from, to).map((round) => PODS[name](round)[index])));
  const END = T0 + DAY + 15.5 * HOUR;
  const roundAt = (time) => (time - T0) / INTERVAL;

  test('is throttled periods over periods in every stored form', async () => {
    const fleet = await startFleet({ intervalMs: INTERVAL });
    const past = await clusterWithPast(fleet, {
      podsAt: () => Object.keys(PODS).map((name) => ({ name, node: 'a' })),
      cadvisorAt: (time) =>
        Object.keys(PODS).map((name) => {
          const [periods, throttledPeriods] = countsIn(name, 0, roundAt(time) + 1);
          return {
            pod: `uid-${name}`,
            child: 'c1',
            container: 'main',
            time,
            periods,
            throttledPeriods,
            interfaces: [],
          };
        }),
    });
    await past.live(T0, END, INTERVAL);
    const expected = (names, start, end) => {
      const counts = names.map((name) => countsIn(name, roundAt(start), roundAt(end)));
      return expect.closeTo(
        sum(counts.map(([, throttled]) => throttled)) / sum(counts.map(([periods]) => periods)),
        5,
      );
    };
    const read = async (args, start, selection) => {
      const [from, to] = [start, END].map((time) => new Date(time).toISOString());
      const { metrics } = await past.get(
        `metrics(${args}, range: { start: "${from}", end: "${to}" }) { items { component { name } cpu { throttledFraction { ${selection} } } } }`,
      );
      return metrics.items.map(({ component, cpu }) => ({ name: component.name, ...cpu.throttledFraction }));
    };

    for (const start of [T0 + 20 * MINUTE, END - 3 * HOUR, END - 20 * MINUTE]) {
      expect(
        await read('level: POD, first: 2, rankBy: { metric: CPU_THROTTLED_FRACTION }', start, 'average'),
      ).toEqual(['bursty', 'steady'].map((name) => ({ name, average: expected([name], start, END) })));
      expect(await read('level: NAMESPACE', start, 'average')).toEqual([
        { name: 'shop', average: expected(Object.keys(PODS), start, END) },
      ]);
    }
    for (const [step, stepMs] of Object.entries({ '20m': 20 * MINUTE, '1h': HOUR, '1d': DAY })) {
      const start = T0 + 14 * HOUR;
      const [bursty] = await read(`level: POD, step: "${step}"`, start, 'values');
      expect(bursty.values[0]).toEqual(expected(['bursty'], start, start + stepMs));
    }
  });
});
