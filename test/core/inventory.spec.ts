import { describe, expect, test } from '@jest/globals';
import { iso, SO_FAR, useFleets } from '../support/fleet.js';
import { disk, GIB, MIB, object, pod, podStats, traffic } from '../support/objects.js';

const startFleet = useFleets();
const OWNER = 'component { workloadKind workload }';

async function prepare(objects, pods, nodes = ['a']) {
  const fleet = await startFleet();
  const prod = await fleet.cluster('prod', { nodes });
  for (const each of objects) prod.api.apply(each);
  prod.pods.a = (time) => pods.map((name) => podStats(name, time));
  return { fleet, prod };
}

describe('workloads', () => {
  test('are the top of the owner chain, whatever its kind', async () => {
    const owned = {
      web: 'ReplicaSet/web-1',
      nightly: 'Job/nightly-1',
      canary: 'ReplicaSet/canary-1',
      prometheus: 'StatefulSet/prometheus',
      once: 'Job/once',
      volcano: 'batch.volcano.sh/v1alpha1/Job/nightly-1',
      executor: 'Pod/web',
      looped: 'ReplicaSet/loop',
      bare: '',
    };
    const { prod } = await prepare(
      [
        object('Deployment', 'web'),
        object('ReplicaSet', 'web-1', { owner: 'Deployment/web' }),
        object('Job', 'nightly-1', { owner: 'CronJob/nightly' }),
        object('Job', 'once'),
        object('ReplicaSet', 'canary-1', { owner: 'argoproj.io/v1alpha1/Rollout/canary' }),
        object('ReplicaSet', 'loop', { owner: 'ReplicaSet/loop' }),
        object('StatefulSet', 'prometheus', { owner: 'monitoring.coreos.com/v1/Prometheus/main' }),
        ...Object.entries(owned).map(([name, owner]) => pod(name, { owner })),
      ],
      Object.keys(owned),
    );
    await prod.register();

    const pods = Object.entries(await prod.metrics('POD', OWNER));
    expect(
      Object.fromEntries(
        pods.map(([name, { component }]) => [name, `${component.workloadKind}/${component.workload}`]),
      ),
    ).toEqual({
      web: 'Deployment/web',
      nightly: 'CronJob/nightly',
      canary: 'Rollout/canary',
      prometheus: 'Prometheus/main',
      once: 'Job/once',
      volcano: 'Job/nightly-1',
      executor: 'Deployment/web',
      looped: 'ReplicaSet/loop',
      bare: 'Pod/bare',
    });
  });

  test('keep one history across a rollout', async () => {
    const { fleet, prod } = await prepare(
      [
        object('Deployment', 'web', { labels: { team: 'shop' } }),
        ...[1, 2].map((n) => object('ReplicaSet', `web-${n}`, { owner: 'Deployment/web' })),
        ...[1, 2].map((n) => pod(`web-${n}-x`, { owner: `ReplicaSet/web-${n}` })),
      ],
      ['web-1-x'],
    );
    await prod.register();
    prod.pods.a = (time) => [podStats('web-1-x', time), podStats('web-2-x', time, { cores: 0.3 })];
    await fleet.rounds();
    prod.pods.a = (time) => [podStats('web-2-x', time, { cores: 0.3 })];
    await fleet.rounds();

    expect(
      await prod.metrics('WORKLOAD', 'component { labels { key value } } cpu { usageCores { values } }'),
    ).toEqual({
      web: {
        component: { name: 'web', labels: [{ key: 'team', value: 'shop' }] },
        cpu: { usageCores: { values: [0.1, 0.4, 0.3] } },
      },
    });
  });

  test('a pod seen before its API object is stored, and gets its owner when that arrives; earlier totals stay', async () => {
    const { fleet, prod } = await prepare([object('StatefulSet', 'db')], ['db-0']);
    await prod.register();
    expect((await prod.metrics('POD', OWNER))['db-0'].component.workload).toBeNull();

    await prod.change((api) =>
      api.apply(pod('db-0', { owner: 'StatefulSet/db', requests: { cpu: '250m' } })),
    );
    await fleet.rounds();

    expect(
      (await prod.metrics('POD', `${OWNER} cpu { usageCores { values } requestCores { values } }`))['db-0'],
    ).toEqual({
      component: { name: 'db-0', workloadKind: 'StatefulSet', workload: 'db' },
      cpu: { usageCores: { values: [0.1, 0.1] }, requestCores: { values: [null, 0.25] } },
    });
    const { db } = await prod.metrics('WORKLOAD', 'cpu { usageCores { values } }');
    expect(db.cpu.usageCores.values).toEqual([null, 0.1]);
  });

  test('a pod deleted with its Job is still listed, with its CronJob and its history', async () => {
    const { fleet, prod } = await prepare([object('CronJob', 'tick')], []);
    await prod.register();
    await prod.change((api) => {
      api.apply(object('Job', 'tick-1', { owner: 'CronJob/tick' }));
      api.apply(pod('tick-1-x', { owner: 'Job/tick-1' }));
      api.remove('Job', 'shop', 'tick-1');
      api.remove('Pod', 'shop', 'tick-1-x');
    });
    prod.pods.a = (time) => [podStats('tick-1-x', time)];
    await fleet.rounds();
    prod.pods.a = () => [];
    await fleet.rounds();

    const selection =
      'component { workloadKind workload alive firstSeenAt lastSeenAt } cpu { usageCores { values } }';
    expect((await prod.metrics('POD', selection))['tick-1-x']).toEqual({
      component: {
        name: 'tick-1-x',
        workloadKind: 'CronJob',
        workload: 'tick',
        alive: false,
        firstSeenAt: iso(1),
        lastSeenAt: iso(1),
      },
      cpu: { usageCores: { values: [null, 0.1, null] } },
    });
  });

  test('a pod whose owner went while the server was stopped keeps its workload', async () => {
    const { fleet, prod } = await prepare(
      [
        object('CronJob', 'tick'),
        object('Job', 'tick-1', { owner: 'CronJob/tick' }),
        pod('x', { owner: 'Job/tick-1' }),
      ],
      ['x'],
    );
    await prod.register();
    await fleet.app.stop();
    prod.api.remove('Job', 'shop', 'tick-1');
    await fleet.start();
    await fleet.rounds();

    expect(Object.keys(await prod.metrics('WORKLOAD', ''))).toEqual(['tick']);
    expect((await prod.metrics('POD', OWNER)).x.component.workloadKind).toBe('CronJob');
  });
});

describe('identity', () => {
  test('a recreated pod is a new component, and its workload is not', async () => {
    const { fleet, prod } = await prepare([pod('db-0', { owner: 'StatefulSet/db' })], ['db-0']);
    await prod.register();
    await prod.change((api) => api.apply(pod('db-0', { owner: 'StatefulSet/db', uid: 'second' })));
    prod.pods.a = (time) => [podStats('db-0', time, { uid: 'second' })];
    await fleet.rounds();

    const { pods, workloads } = await prod.get(`
      pods: components(level: POD) { items { name alive } }
      workloads: components(level: WORKLOAD) { items { name alive } }`);
    expect(pods.items).toEqual([
      { name: 'db-0', alive: false },
      { name: 'db-0', alive: true },
    ]);
    expect(workloads.items).toEqual([{ name: 'db', alive: true }]);
  });

  test('a static pod is joined to its requests, and its UID may repeat on other nodes', async () => {
    const mirror = (node, cpu) =>
      pod(`etcd-${node}`, {
        node,
        owner: `Node/${node}`,
        requests: { cpu },
        annotations: { 'kubernetes.io/config.hash': 'hash' },
      });
    const { prod } = await prepare([mirror('a', '15m'), mirror('b', '25m')], [], ['a', 'b']);
    for (const node of ['a', 'b'])
      prod.pods[node] = (time) => [podStats(`etcd-${node}`, time, { uid: 'hash' })];
    await prod.register();

    expect(await prod.metrics('POD', `${OWNER} cpu { requestCores { latest } }`)).toMatchObject({
      'etcd-a': {
        component: { workloadKind: 'Pod', workload: 'etcd-a' },
        cpu: { requestCores: { latest: 0.015 } },
      },
      'etcd-b': {
        component: { workloadKind: 'Pod', workload: 'etcd-b' },
        cpu: { requestCores: { latest: 0.025 } },
      },
    });
  });

  test('a workload that comes back is the same component, and is not listed for the time it was away', async () => {
    const run = (number, phase) => pod(`run-${number}`, { owner: 'CronJob/tick', phase });
    const { fleet, prod } = await prepare([run(1)], ['run-1']);
    await prod.register();
    await prod.change((api) => api.apply(run(1, 'Succeeded')));
    prod.pods.a = () => [];
    await fleet.rounds(3);
    await prod.change((api) => api.apply(run(2)));
    prod.pods.a = (time) => [podStats('run-2', time)];
    await fleet.rounds();

    const listed = async (from, to) =>
      (
        await prod.get(
          `components(level: WORKLOAD, range: { start: "${iso(from)}", end: "${iso(to)}" }) { items { id alive } }`,
        )
      ).components.items;
    expect(await listed(0, 1)).toEqual([{ id: expect.any(String), alive: true }]);
    expect(await listed(1, 4)).toEqual([]);
    expect(await listed(3, 5)).toEqual(await listed(0, 1));
  });

  test('a node that leaves the cluster takes its pods and their totals with it', async () => {
    const { fleet, prod } = await prepare([pod('web')], ['web'], ['a', 'b']);
    await prod.register();
    await prod.change((api) => api.remove('Node', null, 'a'));
    await prod.change((api) => api.remove('Pod', 'shop', 'web'));
    await fleet.rounds();

    for (const level of ['POD', 'CONTAINER', 'WORKLOAD', 'NAMESPACE']) {
      const { components } = await prod.get(`components(level: ${level}) { items { alive lastSeenAt } }`);
      expect(components.items).toEqual([{ alive: false, lastSeenAt: iso(0) }]);
    }
    expect(await prod.metrics('NODE', 'component { alive lastSeenAt }')).toMatchObject({
      a: { component: { alive: false, lastSeenAt: iso(0) } },
      b: { component: { alive: true, lastSeenAt: iso(1) } },
    });
  });

  test('labels are those last seen, and text that PostgreSQL cannot hold costs only itself', async () => {
    const { fleet, prod } = await prepare(
      [pod('web', { labels: { tier: 'old' } })],
      ['web', 'nul\0', 'lone\ud800'],
    );
    await prod.register();
    await prod.change((api) => api.apply(pod('web', { labels: { tier: 'new', bad: '\0' } })));
    await fleet.rounds();

    expect(await prod.metrics('POD', 'component { labels { key value } }')).toEqual({
      web: { component: { name: 'web', labels: [{ key: 'tier', value: 'new' }] } },
    });
  });
});

describe('requests and limits', () => {
  test('history shows the limit that held at the time', async () => {
    const { fleet, prod } = await prepare([pod('web', { limits: { memory: '20Mi' } })], ['web']);
    await prod.register();
    await prod.change((api) => api.apply(pod('web', { limits: { memory: '40Mi' } })));
    await fleet.rounds();

    const { main } = await prod.metrics(
      'CONTAINER',
      'memory { limitBytes { values } usageOfLimit { values } }',
    );
    expect(main.memory).toEqual({
      limitBytes: { values: [20 * MIB, 40 * MIB] },
      usageOfLimit: { values: [0.5, 0.25] },
    });
  });

  test('a pod that waits to be restarted, which the kubelet leaves out, still counts in its totals', async () => {
    const crashing = pod('web', { owner: 'StatefulSet/web', requests: { cpu: '50m' } });
    const { fleet, prod } = await prepare([crashing], ['web']);
    await prod.register();
    const containerStatuses = [{ name: 'main', state: { waiting: { reason: 'CrashLoopBackOff' } } }];
    await prod.change((api) => api.apply({ ...crashing, status: { phase: 'Running', containerStatuses } }));
    prod.pods.a = () => [];
    await fleet.rounds();

    for (const level of ['WORKLOAD', 'NAMESPACE']) {
      const [total] = Object.values(
        await prod.metrics(
          level,
          'component { alive } cpu { usageCores { values } requestCores { values } }',
        ),
      );
      expect(total).toMatchObject({
        component: { alive: true },
        cpu: { usageCores: { values: [0.1, null] }, requestCores: { values: [0.05, 0.05] } },
      });
    }
  });

  test('a ratio is a fraction, is not clamped, and is null without its divisor', async () => {
    const { prod } = await prepare([pod('web', { requests: { cpu: '50m', memory: '0' } })], ['web']);
    await prod.register();

    const { web } = await prod.metrics(
      'POD',
      'cpu { usageOfRequest { latest } usageOfLimit { latest } } memory { usageOfRequest { latest } }',
    );
    expect(web.cpu).toEqual({ usageOfRequest: { latest: 2 }, usageOfLimit: { latest: null } });
    expect(web.memory.usageOfRequest.latest).toBeNull();
  });

  test('only workingSetBytes present: its share of the limit, not 0', async () => {
    const { prod } = await prepare([pod('web', { limits: { memory: '40Mi' } })], ['web']);
    await prod.register();

    const { web } = await prod.metrics('POD', 'memory { usageOfLimit { latest } usageBytes { latest } }');
    expect(web.memory).toEqual({ usageOfLimit: { latest: 0.25 }, usageBytes: { latest: null } });
  });

  test("a node's are those of every unfinished pod bound to it, reported or not", async () => {
    const { prod } = await prepare(
      [
        pod('web', { requests: { cpu: '100m' }, limits: { cpu: '1' } }),
        pod('pulling', { requests: { cpu: '200m' }, phase: 'Pending' }),
        pod('done', { requests: { cpu: '2' }, limits: { cpu: '2' }, phase: 'Succeeded' }),
        pod('unbound', { requests: { cpu: '512' }, node: null }),
      ],
      ['web'],
      ['a', 'b'],
    );
    await prod.register();

    const selection = 'cpu { requestCores { latest } limitCores { latest } usageOfAllocatable { latest } }';
    const { a, b } = await prod.metrics('NODE', selection);
    const { totals } = await prod.get(`totals { ${selection} }`);
    const figures = ({ cpu }) => Object.values(cpu).map(({ latest }) => latest);
    expect([a, b, totals].map(figures)).toEqual([
      [0.3, 1, 0.25],
      [0, null, 0.25],
      [0.3, 1, 0.25],
    ]);
  });
});

describe('totals', () => {
  test('several host-network pods are left out of namespace traffic', async () => {
    const hosted = ['proxy', 'agent'];
    const { fleet, prod } = await prepare(
      [pod('web'), ...hosted.map((name) => pod(name, { spec: { hostNetwork: true } }))],
      [],
    );
    prod.pods.a = (time) => [
      podStats('web', time),
      ...hosted.map((name) =>
        podStats(name, time, { override: { network: traffic(time, { eth0: 10_000 }) } }),
      ),
    ];
    await prod.register();
    await fleet.rounds();

    const selection = 'network { receiveBytesPerSecond { values } }';
    expect((await prod.metrics('NAMESPACE', selection)).shop.network.receiveBytesPerSecond.values).toEqual([
      null,
      100,
    ]);
    expect(await prod.metrics('POD', selection)).toMatchObject({
      proxy: { network: null },
      agent: { network: null },
    });
  });

  test('one claim in two pods on two nodes is counted once, and has its labels', async () => {
    const { prod } = await prepare(
      [object('PersistentVolumeClaim', 'data', { labels: { backup: 'daily' } })],
      [],
      ['a', 'b'],
    );
    for (const node of ['a', 'b']) {
      prod.pods[node] = (time) => {
        const volume = {
          ...disk(time, 6 * GIB, { capacityBytes: 8 * GIB }),
          name: node,
          pvcRef: { name: 'data' },
        };
        return [podStats(`db-${node}`, time, { override: { volume: [volume] } })];
      };
    }
    await prod.register();

    const { metrics } =
      await prod.get(`metrics(level: CLAIM, range: ${SO_FAR}, filter: { labelSelector: "backup" }) {
      items { network { __typename } storage { usedBytes { values } usageOfCapacity { latest } filesystems { kind claim } } } }`);
    expect(metrics.items).toEqual([
      {
        network: null,
        storage: {
          usedBytes: { values: [6 * GIB] },
          usageOfCapacity: { latest: 0.75 },
          filesystems: [{ kind: 'VOLUME', claim: 'data' }],
        },
      },
    ]);
  });

  test('hundreds of workloads each keep their own figures', async () => {
    const names = Array.from({ length: 600 }, (_, index) => `w${index}`);
    const { fleet, prod } = await prepare(
      names.map((name) => pod(name)),
      [],
    );
    prod.pods.a = (time) => names.map((name, index) => podStats(name, time, { memory: index + 1 }));
    await prod.register();
    await fleet.rounds();

    const workloads = await prod.metrics('WORKLOAD', 'memory { workingSetBytes { values } }', 'first: 1000');
    expect(names.map((name) => workloads[name].memory.workingSetBytes.values)).toEqual(
      names.map((_, index) => [index + 1, index + 1]),
    );
  });
});
