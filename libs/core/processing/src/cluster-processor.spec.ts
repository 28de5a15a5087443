import { describe, expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import { TimeSlice } from '#platform/common';
import { MINUTE, T0 } from '../../../../test/support/manual-clock.js';
import {
  compute,
  containerStats,
  disk,
  GIB,
  MIB,
  podStats,
  summary,
  traffic,
} from '../../../../test/support/objects.js';
import { ClusterProcessor } from './cluster-processor.js';
import { perResource } from './resources/index.js';
import { RoundTotals } from './round-totals.js';
import { KUBELET_READING, RowFlag, WHOLE } from './sample.js';
import { clusterComponent } from './components.js';
import { NotASummaryError } from './summary.js';
import { ShareKind } from './share-kind.js';

const T1 = T0 + MINUTE;
const NODE = { name: 'a', uid: 'node-1', labels: {}, windows: false, capacityCores: 4 };
const NO_FACTS = { pod: () => null, labelsOf: () => null };

/** Replaces each row's array of values with an object of its known values, by name. */
function named(sample) {
  const knownValues = ({ stored }, values) =>
    Object.fromEntries(
      stored.map(({ name, index }) => [name, values[index]]).filter(([, value]) => !Number.isNaN(value)),
    );
  return {
    ...sample,
    rows: perResource((resource) =>
      sample.rows[resource.name].map((row) => ({ ...row, values: knownValues(resource, row.values) })),
    ),
  };
}

/** The last sample, after processing one summary a minute. */
function lastSample(summaries, { node = {}, facts = NO_FACTS } = {}) {
  const processor = new ClusterProcessor();
  return summaries
    .map((reply, index) => processor.process(reply, { ...NODE, ...node }, facts, T0 + index * MINUTE))
    .at(-1);
}

const run = (summaries, options) => named(lastSample(summaries, options));
const rowsOf = (sample, resource, name) =>
  sample.rows[resource].filter(({ component }) => component.name === name);
const valuesOf = (sample, resource, name, device = WHOLE) =>
  rowsOf(sample, resource, name).find((row) => row.device === device)?.values;
const withContainers = (time, containers, override = {}) =>
  summary(time, [podStats('web', time, { override: { containers, ...override } })]);

describe('unknown is null, never zero', () => {
  test('inodesFree 18446744073709551615: that field is null, and the rest is kept', () => {
    const fs = JSON.parse(
      '{ "usedBytes": 5, "inodesFree": 18446744073709551615, "capacityBytes": 4611686018427387904 }',
    );
    expect(valuesOf(run([summary(T0, [], { override: { fs, runtime: null } })]), 'storage', 'a')).toEqual({
      usedBytes: 5,
    });
  });

  test('a filesystem with no inodes is not out of them', () => {
    const fs = disk(T0, 5, { inodes: 0, inodesFree: 0, inodesUsed: 0 });
    expect(valuesOf(run([summary(T0, [], { override: { fs } })]), 'storage', 'a').inodesFree).toBeUndefined();
  });

  test('absent or null measurements, containers and startTime give no values', () => {
    const pods = [
      { podRef: { name: 'web', namespace: 'shop', uid: '1' }, containers: null, startTime: null, cpu: null },
    ];
    const sample = run([{ node: {}, pods }]);
    expect(sample.components.map(({ name }) => name)).toEqual(['a', 'web']);
    for (const { values } of Object.values(sample.rows).flat()) expect(values).toEqual({});
  });

  test('only the bad entries are skipped, and unknown keys are ignored', () => {
    const web = podStats('web', T0, {
      override: { future: { x: 1 }, memory: { workingSetBytes: 7, rssBytes: -1, usageBytes: '9' } },
    });
    const sample = run([
      summary(T0, [null, 5, { podRef: { name: 'no-uid' } }, { ...web, containers: [{}, ...web.containers] }]),
    ]);
    expect(sample.components.map(({ name }) => name)).toEqual(['a', 'web', 'main']);
    expect(valuesOf(sample, 'memory', 'web')).toEqual({ workingSetBytes: 7 });
  });

  test('order may change between scrapes', () => {
    const pods = (time) => [
      podStats('slow', time, { received: 2 }),
      podStats('fast', time, { received: 90 }),
    ];
    const sample = run([summary(T0, pods(T0)), summary(T1, pods(T1).reverse())]);
    expect(['slow', 'fast'].map((name) => valuesOf(sample, 'network', name).receiveBytesPerSecond)).toEqual([
      2, 90,
    ]);
  });

  test.each([null, [], {}, { kind: 'Status' }])('%j is not a summary', (reply) => {
    expect(() => run([reply])).toThrow(NotASummaryError);
  });

  test('junk anywhere in a summary gives no crash, and no negative, infinite or NaN value', () => {
    const whole = (time) =>
      summary(time, [podStats('web', time, { override: { volume: [{ ...disk(time, 1), name: 'v' }] } })]);
    const places = (json, path = []) =>
      Object.entries(json).flatMap(([key, value]) => [
        [...path, key],
        ...(typeof value === 'object' ? places(value, [...path, key]) : []),
      ]);
    const damage = fc.array(
      fc.tuple(
        fc.constantFrom(...places(whole(T1)).filter((path) => path.join() !== 'node')),
        fc.jsonValue(),
      ),
    );
    fc.assert(
      fc.property(damage, (changes) => {
        const reply = whole(T1);
        for (const [path, junk] of changes) {
          const parent = path.slice(0, -1).reduce((json, key) => json?.[key], reply);
          if (parent && typeof parent === 'object') parent[path.at(-1)] = junk;
        }
        const values = Object.values(run([whole(T0), reply]).rows)
          .flat()
          .flatMap((row) => Object.values(row.values));
        expect(values.filter((value) => value !== undefined && !(value >= 0 && value < Infinity))).toEqual(
          [],
        );
      }),
      { seed: 20260302, numRuns: 500 },
    );
  });
});

describe('CPU', () => {
  const container = (time, cpu, options = {}) => {
    const stats = containerStats('main', time, options);
    return { ...stats, cpu: { ...stats.cpu, ...cpu } };
  };
  const cores = (summaries, options) => valuesOf(run(summaries, options), 'cpu', 'main').usageCores;

  test('comes from the counter, whatever the gauge says', () => {
    expect(
      cores([T0, T1].map((time) => withContainers(time, [container(time, { usageNanoCores: 3e9 })]))),
    ).toBe(0.1);
  });

  test("the gauge stands in where there is no rate yet, unless it is above the node's capacity", () => {
    expect(cores([withContainers(T0, [container(T0, { usageNanoCores: 3e9 })])])).toBe(3);
    expect(cores([withContainers(T0, [container(T0, { usageNanoCores: 5e9 })])])).toBeUndefined();
  });

  test('the gauge does not stand in for a missing sample', () => {
    const missing = container(T1, { usageCoreNanoSeconds: 0 });
    expect(cores([withContainers(T0, [container(T0)]), withContainers(T1, [missing])])).toBeUndefined();
  });

  test.each([
    ['lower', { startTime: T0 - 86_400_000 }],
    ['higher', { startTime: T0 - 1000, cores: 0.001 }],
  ])('container restarts between scrapes, with a %s counter: no negative value, no spike', (_, before) => {
    const restarted = container(T1, { usageNanoCores: null }, { startTime: T0 + 5000, cores: 2 });
    expect(
      cores([withContainers(T0, [container(T0, {}, before)]), withContainers(T1, [restarted])]),
    ).toBeUndefined();
  });

  test('a container that one scrape leaves out keeps its baseline', () => {
    const at = (time) => withContainers(time, [container(time, { usageNanoCores: null })]);
    expect(cores([at(T0), withContainers(T1, []), at(T1 + MINUTE)])).toBe(0.1);
  });

  test('a new pod does not inherit the baselines of a forgotten one, and other pods keep theirs', () => {
    const at = (minute, names) =>
      summary(
        T0 + minute * MINUTE,
        names.map((name) => podStats(name, T0 + minute * MINUTE)),
      );
    const quiet = Array.from({ length: 11 }, (_, index) => at(index + 1, ['web']));
    const sample = run([at(0, ['old', 'web']), ...quiet, at(12, ['new', 'web'])]);
    expect(['new', 'web'].map((name) => valuesOf(sample, 'network', name).receiveBytesPerSecond)).toEqual([
      undefined,
      100,
    ]);
  });

  test('no rate across a node that was replaced under the same name', () => {
    const processor = new ClusterProcessor();
    processor.process(summary(T0), NODE, NO_FACTS, T0);
    const sample = named(processor.process(summary(T1), { ...NODE, uid: 'node-2' }, NO_FACTS, T1));
    expect(valuesOf(sample, 'network', 'a').receiveBytesPerSecond).toBeUndefined();
  });
});

describe('a container listed twice', () => {
  const entry = (memory, { time = T0, ...options } = {}) =>
    containerStats('main', time, { memory, ...options });

  test.each([
    ['the non-zero entry', entry(5), entry(0, { cores: 0, startTime: T0 - 1000 })],
    ['then the newest startTime', entry(5, { startTime: T0 - 5000, time: T0 - 2000 }), entry(9)],
    ['then the newest time', entry(5), entry(9, { time: T0 - 9000 })],
  ])('is never summed: %s', (_, live, dead) => {
    for (const containers of [
      [live, dead],
      [dead, live],
    ]) {
      const sample = run([withContainers(T0, containers, { memory: null })]);
      expect(rowsOf(sample, 'memory', 'main').map(({ values }) => values.workingSetBytes)).toEqual([5]);
      expect(valuesOf(sample, 'memory', 'web').workingSetBytes).toBe(5);
    }
  });
});

describe('a pod is the sum of its containers', () => {
  const containers = (time) => [
    containerStats('main', time, { cores: 1, memory: 30 }),
    containerStats('side', time, { cores: 0.5, memory: 12 }),
  ];
  const knownValues = (sample) => [
    valuesOf(sample, 'cpu', 'web').usageCores,
    valuesOf(sample, 'memory', 'web').workingSetBytes,
  ];

  test('not when it has values of its own', () => {
    expect(knownValues(run([withContainers(T0, containers(T0))]))).toEqual([0.1, 10 * MIB]);
  });

  test('when it has none', () => {
    expect(
      knownValues(
        run([T0, T1].map((time) => withContainers(time, containers(time), { cpu: null, memory: null }))),
      ),
    ).toEqual([1.5, 42]);
  });

  test('when it reports only zeros, as in its first seconds', () => {
    expect(
      knownValues(run([withContainers(T0, containers(T0), compute(T0, { cores: 0, memory: 0 }))])),
    ).toEqual([1.5, 42]);
  });

  test('on Windows, where its own reading is kept beside the sum', () => {
    const sample = run(
      [T0, T1].map((time) => withContainers(time, containers(time))),
      { node: { windows: true } },
    );
    expect(knownValues(sample)).toEqual([1.5, 42]);
    expect(rowsOf(sample, 'memory', 'web').filter(({ flags }) => flags & RowFlag.reading)).toMatchObject([
      { device: KUBELET_READING, values: { workingSetBytes: 10 * MIB } },
    ]);
  });

  test('for page faults, which cgroup v1 does not count for the pod', () => {
    const at = (time, pageFaults) => {
      const memory = (faults) => ({ ...compute(time).memory, pageFaults: faults });
      return withContainers(time, [{ ...containerStats('main', time), memory: memory(pageFaults) }], {
        memory: memory(0),
      });
    };
    expect(valuesOf(run([at(T0, 60), at(T1, 180)]), 'memory', 'web').pageFaultsPerSecond).toBe(2);
  });
});

describe('network', () => {
  const nodeWith = (network) =>
    [T0, T1].map((time) => summary(time, [], { override: { network: network(time) } }));

  test('every interface is stored, the total counts each byte once, and the rows show the choice', () => {
    const sample = run(nodeWith((time) => traffic(time, { cali1: 800, ens160: 100, ens192: 20 }, '')));
    expect(
      rowsOf(sample, 'network', 'a').map(({ device, flags, values }) => [
        device,
        values.receiveBytesPerSecond,
        !!(flags & RowFlag.counted),
      ]),
    ).toEqual([
      ['cali1', 800, false],
      ['ens160', 100, true],
      ['ens192', 20, true],
      [WHOLE, 120, false],
    ]);
  });

  test('the top-level counters are not added to the list, and are used only without one', () => {
    const topLevel = (time) => ({
      ...traffic(time, { eth0: 100 }).interfaces[0],
      ...traffic(time, { eth0: 100 }),
    });
    for (const network of [topLevel, (time) => ({ ...topLevel(time), interfaces: undefined })]) {
      expect(valuesOf(run(nodeWith(network)), 'network', 'a').receiveBytesPerSecond).toBe(100);
    }
  });
});

describe('storage', () => {
  const sample = run([
    summary(T0, [podStats('web', T0, { override: { volume: [{ ...disk(T0, 2 * MIB), name: 'scratch' }] } })]),
  ]);

  test('a node reports its root filesystem, and not its image filesystem', () => {
    expect(valuesOf(sample, 'storage', 'a')).toMatchObject({ usedBytes: 25 * GIB, capacityBytes: 100 * GIB });
  });

  test("a pod reports its ephemeral storage, a container its rootfs and logs, and neither the node's capacity", () => {
    expect(valuesOf(sample, 'storage', 'web')).toEqual({ usedBytes: 5 * MIB, inodesUsed: 10 });
    expect(valuesOf(sample, 'storage', 'main')).toEqual({ usedBytes: 4 * MIB, inodesUsed: 20 });
  });

  test('each filesystem is kept as reported', () => {
    const devices = sample.rows.storage.filter(({ device }) => device !== WHOLE);
    expect(devices.map(({ device, values }) => [device, values.capacityBytes / GIB])).toEqual(
      ['fs', 'imageFs', 'rootfs', 'logs', 'ephemeral-storage', 'volume/scratch'].map((device) => [
        device,
        100,
      ]),
    );
  });

  test("the whole disk's inodes, which older kubelets give for logs, are not a container's", () => {
    const container = { ...containerStats('main', T0), logs: disk(T0, 1, { inodesUsed: 600 }) };
    expect(valuesOf(run([withContainers(T0, [container])]), 'storage', 'main').inodesUsed).toBe(10);
  });
});

describe('totals', () => {
  async function totalsOf(limitsByPod, nodeOverride = {}) {
    const pod = (_namespace, name) => ({
      labels: {},
      hostNetwork: false,
      finished: name === 'finished',
      containers: new Map(),
      workload: { kind: 'Deployment', name: 'web', certain: true },
      requests: { cpuCores: 1 },
      limits: { cpuCores: limitsByPod[name] },
    });
    const reply = summary(
      T0,
      Object.keys(limitsByPod).map((name) => podStats(name, T0, { cores: 0.25 })),
      { override: nodeOverride },
    );
    const totals = new RoundTotals(clusterComponent('prod'));
    totals.addSample(lastSample([reply], { facts: { ...NO_FACTS, pod } }));
    const sample = named(await totals.toSample(T0, NO_FACTS));
    return Object.fromEntries(['prod', 'shop', 'web'].map((name) => [name, valuesOf(sample, 'cpu', name)]));
  }

  test('a PVC that is replaced while the totals yield counts once', async () => {
    const pvc = { namespace: 'shop', name: 'data', labels: {}, bytes: GIB };
    const watched = new Map([['old', pvc]]);
    const totals = new RoundTotals(clusterComponent('prod'));
    totals.addSample(lastSample([summary(T0, [])]));
    const isUsedUp = jest.spyOn(TimeSlice.prototype, 'isUsedUp').mockReturnValue(true);
    function claims() {
      setImmediate(() => watched.delete('old') && watched.set('new', { ...pvc }));
      return watched.values();
    }
    const sample = await totals.toSample(T0, { ...NO_FACTS, claims }).finally(() => isUsedUp.mockRestore());
    expect(valuesOf(named(sample), 'storage', ShareKind.CLAIMS)).toEqual({ claimBytes: GIB });
  });

  test('a cluster is the sum of its nodes and a namespace or workload of its pods; systemContainers are in neither', async () => {
    const sum = { usageCores: 0.5, requestCores: 2, limitCores: 5 };
    expect(await totalsOf({ one: 2, two: 3 }, { systemContainers: [containerStats('kubelet', T0)] })).toEqual(
      {
        prod: { usageCores: 1 },
        shop: sum,
        web: sum,
      },
    );
  });

  test('with any pod that has no limit, there is no limit', async () => {
    expect((await totalsOf({ one: 2, two: null })).shop).toEqual({ usageCores: 0.5, requestCores: 2 });
  });

  test('finished pods do not count in requests and limits', async () => {
    expect((await totalsOf({ one: 2, finished: null })).web).toMatchObject({
      requestCores: 1,
      limitCores: 2,
    });
  });
});
