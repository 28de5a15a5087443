import { beforeAll, describe, expect, test } from '@jest/globals';
import { chunk, range, sortBy } from 'es-toolkit';
import { cells, useOperator } from '../support/cli.js';
import { ended, nodeWith, podEvent, podWith, stamp } from '../support/deaths.js';
import { eventually, SO_FAR, useFleets } from '../support/fleet.js';
import { graphqlClient } from '../support/graphql-client.js';
import { createKey } from '../support/keys.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { node, object, pod, podStats } from '../support/objects.js';
import { clusterWithPast, DAY, HOUR, upkeep } from '../support/past.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();
let fleet;
let clusters = 0;
let previous;
beforeAll(async () => {
  fleet = await startFleet({ keep: true });
});
const now = () => fleet.clock.now();

function deployment(name, { replicas = 1, container, template, metadata, ...options } = {}) {
  const { kind, metadata: own } = object('Deployment', name, options);
  const containers = [{ name: 'main', image: 'web:1', ...container }];
  return {
    kind,
    metadata: { ...own, ...metadata },
    spec: { replicas, template: { metadata: template?.metadata, spec: { containers, ...template?.spec } } },
  };
}

const hpa = (desiredReplicas, scaledAt) => ({
  ...object('HorizontalPodAutoscaler', 'web-hpa'),
  spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' } },
  status: { desiredReplicas, lastScaleTime: stamp(scaledAt) },
});

const backOff = (name, rest) => podEvent(name, now(), 'BackOff', `Back-off restarting ${name}`, rest);

/** Registers a cluster that has these objects. The previous one is paused, so that rounds stay quick. */
async function clusterWith(objects, prepare = () => {}) {
  if (previous?.fleet === fleet) await previous.update({ enabled: false });
  const cluster = (previous = await fleet.cluster(`cluster-${clusters++}`));
  for (const each of objects) cluster.api.apply(each);
  prepare(cluster);
  await cluster.register();
  return Object.assign(cluster, {
    /** Applies the objects within one round, and finishes that round. */
    async show(...shown) {
      await cluster.change((api) => shown.forEach((each) => api.apply(each)));
      await fleet.rounds(1);
    },
    /** The entries, oldest first. */
    async timeline(fields, args = '') {
      const span = args.includes('range') ? '' : `range: ${SO_FAR}`;
      const { timeline } = await cluster.get(`timeline(${span} ${args}) { items { ${fields} } }`);
      return timeline.items.toReversed();
    },
    summaries: async (args) => (await cluster.timeline('summary', args)).map(({ summary }) => summary),
  });
}

async function whileDown(change, settings = {}) {
  await fleet.app.stop();
  fleet.clock.advance(MINUTE);
  change();
  await fleet.start(settings);
}

describe('rollouts', () => {
  test('each change within a round names its fields, and no value of theirs is stored', async () => {
    const prod = await clusterWith([deployment('web')]);
    const env = [{ name: 'PASSWORD', value: 'hunter2' }];
    const template = { metadata: { annotations: { 'kubectl.kubernetes.io/restartedAt': 'hunter3' } } };
    const readinessProbe = { httpGet: { httpHeaders: [{ name: 'Authorization', value: 'hunter4' }] } };
    await prod.show(
      deployment('web', { container: { env } }),
      deployment('web', { container: { env }, template }),
      deployment('web', { container: { env, image: 'web:2', args: ['hunter5'], readinessProbe }, template }),
      deployment('web', { container: { env }, template }),
    );
    expect(await prod.summaries()).toEqual([
      'Changed main: env PASSWORD',
      'Restarted',
      'Changed main: image from web:1 to web:2, main: args, main: readinessProbe',
      'Changed main: image from web:2 to web:1, main: args, main: readinessProbe',
    ]);
    expect(await prod.timeline('kind objectKind name rollout { fields }', 'search: "password"')).toEqual([
      { kind: 'ROLLOUT', objectKind: 'Deployment', name: 'web', rollout: { fields: ['main: env PASSWORD'] } },
    ]);
    expect(await prod.summaries('search: "image from web:2"')).toHaveLength(1);
    for (const table of ['rollout', 'workload_spec', 'timeline_state', 'timeline_change'])
      expect(JSON.stringify(await sql(fleet.databaseUrl, `SELECT * FROM ${table}`))).not.toContain('hunter');
  });

  test('a template that keeps changing gets 20 entries an hour, and the last names all that changed', async () => {
    const edited = (edit) =>
      deployment('web', {
        container: edit < 22 ? {} : { image: 'web:2', env: [{ name: 'A', value: '1' }] },
        template: { metadata: { annotations: { edit: `${edit}` } } },
      });
    const prod = await clusterWith([edited(0)]);
    for (const edits of chunk(range(1, 30), 6)) await prod.show(...edits.map(edited));
    const entries = await prod.timeline('count summary lastAt');
    expect(entries.map(({ count }) => count)).toEqual([...Array(19).fill(1), 10]);
    const { summary, lastAt } = entries.at(-1);
    expect(summary).toBe('Changed main: image from web:1 to web:2, annotation edit, main: env A');
    expect(await prod.summaries(`range: { start: "${lastAt}" }`)).toEqual([summary]);
  });

  test('defaults that an upgraded API server fills in are not a rollout', async () => {
    const upgraded = (generation, replicas, spec) =>
      deployment('web', { metadata: { generation }, replicas, template: { spec } });
    const prod = await clusterWith([upgraded(1, 1, {})]);
    await prod.show(upgraded(1, 1, { futureField: 'Default' }));
    await prod.show(
      upgraded(2, 2, { futureField: 'Default', enableServiceLinks: true, securityContext: {} }),
    );
    expect(await prod.summaries()).toEqual(['Scaled from 1 to 2']);
  });

  test("an Argo Rollout's are derived from its ReplicaSets and their pods", async () => {
    const replicaSet = (hash, revision, replicas = 2) => {
      const set = object('ReplicaSet', `pay-${hash}`, { owner: 'argoproj.io/v1alpha1/Rollout/pay' });
      set.metadata.annotations = {
        'rollout.argoproj.io/revision': `${revision}`,
        'rollout.argoproj.io/desired-replicas': `${replicas}`,
      };
      return set;
    };
    const podOf = (hash) =>
      pod(`pay-${hash}-1`, {
        owner: `ReplicaSet/pay-${hash}`,
        labels: { 'rollouts-pod-template-hash': hash },
        spec: { containers: [{ name: 'main', image: `pay:${hash}` }] },
      });
    const prod = await clusterWith([replicaSet('a', 1), replicaSet('b', 2), podOf('b')]);
    await prod.show(replicaSet('c', 3), podOf('c'), replicaSet('b', 2, 5));
    await prod.show(replicaSet('b', 4));
    await prod.show(replicaSet('b', 4, 3));
    expect(await prod.summaries('filter: { workloadKind: "Rollout", workload: "pay" }')).toEqual([
      'Changed main: image from pay:b to pay:c, pod template',
      'Changed main: image from pay:c to pay:b, pod template',
      'Scaled from 2 to 3',
    ]);
  });

  test('the comparison is for one pod, and leaves old pods out of the time after', async () => {
    const ofWeb = (name) => pod(name, { owner: 'Deployment/web' });
    const using =
      (cores, ...names) =>
      (time) =>
        names.map((name) => podStats(name, time, { cores }));
    const old = using(0.1, 'old');
    const prod = await clusterWith([deployment('web'), ofWeb('old')], ({ pods }) => (pods.a = old));
    await fleet.rounds(2);
    prod.pods.a = (time) => [...old(time), ...using(0.3, 'new-1', 'new-2')(time)];
    await prod.show(
      deployment('web', { replicas: 3, container: { image: 'web:2' } }),
      ofWeb('new-1'),
      ofWeb('new-2'),
    );
    await fleet.rounds(2);
    const [{ rollout }] = await prod.timeline(
      'rollout { comparison { metric before after } }',
      'kinds: [ROLLOUT]',
    );
    expect(rollout.comparison).toContainEqual({
      metric: 'CPU_USAGE_CORES',
      before: expect.closeTo(0.1),
      after: expect.closeTo(0.3),
    });
    expect(rollout.comparison.map(({ metric }) => metric)).not.toContain('CPU_LIMIT_CORES');
  });

  test('the comparison of a bad rollout stops at its undo, and the other way around', async () => {
    const ofWeb = (name) => pod(name, { owner: 'Deployment/web' });
    const only = (name, cores) => (time) => [podStats(name, time, { cores })];
    const prod = await clusterWith(
      [deployment('web'), ofWeb('old')],
      ({ pods }) => (pods.a = only('old', 0.1)),
    );
    const deploy = async (image, name, cores) => {
      prod.pods.a = only(name, cores);
      await prod.show(deployment('web', { container: { image } }), ofWeb(name));
      await fleet.rounds(2);
    };
    await fleet.rounds(2);
    await deploy('web:2', 'bad', 0.9);
    await deploy('web:1', 'undone', 0.1);
    const [bad, undo] = (
      await prod.timeline('rollout { comparison { metric before after } }', 'kinds: [ROLLOUT]')
    ).map(({ rollout }) => Object.fromEntries(rollout.comparison.map((each) => [each.metric, each])));
    expect(bad.CPU_USAGE_CORES).toMatchObject({ before: expect.closeTo(0.1), after: expect.closeTo(0.9) });
    expect(undo.CPU_USAGE_CORES).toMatchObject({ before: expect.closeTo(0.9), after: expect.closeTo(0.1) });
  });
});

test('scaling names the HPA or KEDA only if it did it', async () => {
  const prod = await clusterWith([deployment('web'), hpa(1, now() - MINUTE)]);
  const scaledAt = now();
  await prod.show(deployment('web', { replicas: 3 }), hpa(3, scaledAt));
  await prod.show(deployment('web', { replicas: 5 }), hpa(5, scaledAt));
  const managedFields = [{ manager: 'keda', subresource: 'scale' }];
  await prod.show(deployment('web', { replicas: 0, metadata: { managedFields } }));
  expect(await prod.timeline('summary replicasBefore replicasAfter autoscaler')).toEqual([
    {
      summary: 'Scaled from 1 to 3 by HPA web-hpa',
      replicasBefore: 1,
      replicasAfter: 3,
      autoscaler: 'web-hpa',
    },
    { summary: 'Scaled from 3 to 5', replicasBefore: 3, replicasAfter: 5, autoscaler: null },
    { summary: 'Scaled from 5 to 0 by KEDA', replicasBefore: 5, replicasAfter: 0, autoscaler: 'KEDA' },
  ]);
});

test('the same in-place resize of several pods is one entry', async () => {
  const sized = (cpu) =>
    ['web-1', 'web-2'].map((name) => pod(name, { owner: 'Deployment/web', limits: { cpu } }));
  const prod = await clusterWith([deployment('web'), ...sized('100m')]);
  await prod.show(...sized('0.1'), ...sized('200m'), pod('web-1', { uid: 'another', limits: { cpu: '1' } }));
  expect(await prod.timeline('kind name count summary')).toEqual([
    { kind: 'RESIZE', name: 'web', count: 2, summary: 'Resized main: CPU limit from 100m to 200m' },
  ]);
});

test('nodes that join, change and leave are recorded, but not heartbeats', async () => {
  const nodeA = (status, spec, nodeInfo = { bootID: '1', kubeletVersion: 'v1.33.0' }) => {
    const changed = nodeWith('a', status, now(), { spec, message: `at ${now()}` });
    changed.status.conditions.push({ type: 'DiskPressure', status: status === 'Unknown' ? status : 'False' });
    changed.status.nodeInfo = nodeInfo;
    return changed;
  };
  const prod = await clusterWith([nodeA('True')]);
  await fleet.rounds(1);
  const taints = ['node.kubernetes.io/unschedulable', 'gpu'].map((key) => ({ key, effect: 'NoSchedule' }));
  const cordon = { unschedulable: true, taints };
  await prod.show(nodeA('True'), nodeA('True', cordon), nodeA('Unknown', cordon));
  await prod.show(nodeA('True', cordon, { bootID: '2', kubeletVersion: 'v1.34.0' }), node('b'));
  await prod.change((api) => api.remove('Node', null, 'b'));
  await fleet.rounds(1);
  expect(await prod.timeline('kind name summary')).toEqual([
    { kind: 'NODE_CHANGED', name: 'a', summary: 'Cordoned, taint gpu:NoSchedule added' },
    { kind: 'NODE_CHANGED', name: 'a', summary: 'Ready became Unknown' },
    { kind: 'NODE_CHANGED', name: 'a', summary: 'Rebooted, kubelet v1.33.0 to v1.34.0, Ready became True' },
    { kind: 'NODE_ADDED', name: 'b', summary: 'Joined the cluster' },
    { kind: 'NODE_REMOVED', name: 'b', summary: 'Removed from the cluster' },
  ]);
});

describe('Warning events', () => {
  const webPods = ['web-1', 'web-2'].map((name) => pod(name, { owner: 'Deployment/web' }));

  test("repeats over a workload's pods are one entry, which a later range finds", async () => {
    const prod = await clusterWith([deployment('web'), ...webPods]);
    const [at, first] = [now(), backOff('web-1')];
    await prod.show(first, podEvent('web-1', now(), 'Pulled', 'Pulled', { type: 'Normal' }));
    expect(await prod.timeline('objectKind name')).toEqual([{ objectKind: 'Pod', name: 'web-1' }]);
    await fleet.rounds(1);
    const lastAt = now();
    await prod.show(
      { ...first, count: 4, lastTimestamp: stamp(lastAt) },
      backOff('web-2', { series: { count: 2, lastObservedTime: stamp(lastAt) } }),
    );
    await prod.change((api) => api.expireWatches());
    await fleet.rounds(1);
    const later = `range: { start: "${stamp(lastAt)}" }`;
    expect(await prod.timeline('objectKind name reason count at lastAt', later)).toEqual([
      {
        objectKind: 'Deployment',
        name: 'web',
        reason: 'BackOff',
        count: 6,
        at: new Date(at).toISOString(),
        lastAt: new Date(lastAt).toISOString(),
      },
    ]);
    for (const { query } of prod.api.requests.filter(({ path }) => path === '/api/v1/events'))
      expect(query.fieldSelector).toBe('type=Warning');
  });

  test('an entry for several pods is found by each pod and node, while it repeats there', async () => {
    const onB = pod('web-3', { owner: 'Deployment/web', node: 'b' });
    const prod = await clusterWith([deployment('web'), ...webPods, onB, node('b'), node('c')]);
    const seenBy = async (args) => {
      const { components } = await prod.get(
        `components(level: NODE) { items { name timeline(kinds: [WARNING_EVENT] ${args}) { totalCount } } }`,
      );
      return components.items.filter(({ timeline }) => timeline.totalCount > 0).map(({ name }) => name);
    };
    await prod.show(backOff('web-1'));
    const earlier = `range: { start: "${stamp(now() - HOUR)}", end: "${stamp(now())}" }`;
    await prod.show(backOff('web-3'));
    const later = `range: { start: "${stamp(now())}" }`;
    await prod.show(backOff('web-3'));
    expect(await Promise.all(['', earlier, later].map(seenBy))).toEqual([['a', 'b'], ['a'], ['b']]);
    const filters = ['pod: "web-1"', 'node: "b"', 'pod: "web-2"', 'pod: "web-1", node: "b"'];
    const found = await Promise.all(filters.map((filter) => prod.timeline('count', `filter: { ${filter} }`)));
    expect(found).toEqual([[{ count: 3 }], [{ count: 3 }], [], []]);
  });

  test('those of a node whose clock is hours behind are merged, and dated when they were written', async () => {
    const prod = await clusterWith(webPods);
    const event = podEvent('web-1', now() - 8 * HOUR, 'BackOff', 'Back-off');
    const at = new Date(now()).toISOString();
    event.metadata.creationTimestamp = at;
    await prod.show(event);
    await prod.show({ ...event, count: 2 });
    expect(await prod.timeline('at count')).toEqual([{ at, count: 2 }]);
  });

  test('their text is made safe, and loses the commands that it quotes', async () => {
    const prod = await clusterWith(webPods);
    await prod.show(
      podEvent('web-1', now(), 'Odd', 'one\ntwo\0 \x1b[31mred\ud800'),
      podEvent('web-1', now(), 'Unhealthy', 'Liveness probe failed: command "ping -a hunter2" timed out'),
      podEvent(
        'web-1',
        now(),
        'Unhealthy',
        'Readiness probe failed: command timed out: "ping -a hunter2" timed out after 1s',
      ),
    );
    expect((await prod.summaries()).sort()).toEqual([
      'Odd: one two red',
      'Unhealthy: Liveness probe failed: … timed out',
      'Unhealthy: Readiness probe failed: … timed out',
    ]);
    expect(await prod.summaries('search: "\\u0000%"')).toEqual([]);
  });

  test('their text loses environment values and the queries of URLs', async () => {
    const prod = await clusterWith(webPods);
    const rejected = String.raw`Error: environment variable value can't contain null(\x00): "KEY=`;
    await prod.show(
      podEvent('web-1', now(), 'Failed', String.raw`${rejected}hunter2\x00": unknown`),
      podEvent('web-1', now(), 'Failed', 'Failed to pull: Get "https://blobs.test/a?sig=hunter2&v=1": EOF'),
    );
    expect((await prod.summaries()).sort()).toEqual([
      `Failed: ${rejected}…`,
      'Failed: Failed to pull: Get "https://blobs.test/a?…": EOF',
    ]);
  });

  test('without permission to read them, there is a warning and the rest is recorded', async () => {
    const prod = await clusterWith([deployment('web')], ({ api }) => api.forbid('events'));
    prod.api.apply(deployment('web', { replicas: 2 }));
    await eventually(async () => {
      await fleet.rounds(1);
      return (await prod.summaries()).length > 0;
    });
    expect(await prod.status()).toMatchObject({
      state: 'HEALTHY',
      warnings: [expect.stringMatching(/Cannot read events.*timeline/)],
    });
  });
});

describe('reading', () => {
  let prod;
  beforeAll(async () => {
    const webPod = { owner: 'Deployment/web' };
    const objects = [
      deployment('web'),
      deployment('db', { namespace: 'data' }),
      pod('web-1', webPod),
      node('b'),
    ];
    prod = await clusterWith(objects, ({ pods }) => (pods.a = (time) => [podStats('web-1', time)]));
    const cordoned = (name) => ({ ...node(name), spec: { unschedulable: true } });
    await prod.show(
      deployment('web', { replicas: 2, container: { image: 'web:2' } }),
      deployment('db', { namespace: 'data', replicas: 9 }),
      podWith('web-1', { ...webPod, lastState: ended(now(), 3, { message: 'a line of the log' }) }),
      cordoned('a'),
      cordoned('b'),
      {
        ...podEvent('a', now(), 'Rebooted', 'Node a has rebooted'),
        metadata: { name: 'a.1', namespace: 'default' },
        involvedObject: { kind: 'Node', name: 'a' },
      },
    );
  });
  const names = (items) => items.map(({ kind, name }) => `${kind} ${name}`).sort();
  const operator = useOperator();
  const OF_WEB = ['INCIDENT web-1', 'ROLLOUT web', 'SCALE web'];

  test('an incident is an entry, whose message is neither shown nor searched', async () => {
    expect(
      await prod.timeline('summary reason component { level } incident { exitCode }', 'search: "crashed"'),
    ).toEqual([
      {
        summary: 'Container main crashed with exit code 3',
        reason: 'CRASH',
        component: { level: 'CONTAINER' },
        incident: { exitCode: 3 },
      },
    ]);
    expect(await prod.summaries('search: "of the log"')).toEqual([]);
  });

  test.each(['WORKLOAD', 'POD', 'CONTAINER'])(
    "a %s has its workload's, its pods' and its node's",
    async (level) => {
      const { components } = await prod.get(
        `components(level: ${level}, filter: { workload: "web" }, first: 1) { items { timeline { items { kind name } } } }`,
      );
      expect(names(components.items[0].timeline.items)).toEqual(
        [...OF_WEB, 'NODE_CHANGED a', 'WARNING_EVENT a'].sort(),
      );
    },
  );

  test('a key for some namespaces sees no other, and no node', async () => {
    const { secret } = await createKey(fleet, {
      name: 'shop',
      clusterIds: [prod.id],
      namespaces: ['shop', 'default'],
    });
    const page = 'timeline { totalCount items { kind name } }';
    const { timeline, cluster } = await graphqlClient(fleet.app.url, secret).query(
      `{ ${page} cluster(id: ${prod.id}) { components(level: POD, first: 1) { items { ${page} } } } }`,
    );
    expect([timeline.totalCount, names(timeline.items)]).toEqual([3, OF_WEB]);
    expect(cluster.components.items[0].timeline).toEqual(timeline);
  });

  test('kubetide timeline prints a table, JSON or CSV', async () => {
    operator.runsServerAt(fleet.app.url);
    const command = `timeline ${prod.name}`;
    const table = await operator.run(`${command} -n data --time-zone Asia/Tokyo`);
    const [{ at }] = await operator.json(`${command} -n data`);
    const inTokyo = new Date(Date.parse(at) + 9 * HOUR).toISOString().slice(0, 19).replace('T', ' ');
    expect(cells(table.stdout)).toEqual([
      ['TIME', 'CLUSTER', 'KIND', 'NAMESPACE', 'OBJECT', 'SUMMARY'],
      [inTokyo, prod.name, 'SCALE', 'data', 'deployment/db', 'Scaled from 1 to 9'],
    ]);
    expect(names(await operator.json(`${command} --workload web`))).toEqual(OF_WEB);
    expect(names(await operator.json(`${command} --kind nodes,warning --node b`))).toEqual([
      'NODE_CHANGED b',
    ]);
    expect(await operator.run(`${command} --limit 1 --search scaled -o csv`)).toMatchObject({
      stdout: expect.stringMatching(/^id,at,lastAt,kind,.*\n.*,SCALE,.*\n$/),
      stderr: expect.stringContaining('raise --limit'),
    });
    expect((await operator.run(`${command} --kind deploy`)).code).toBe(2);
  });

  test('pages neither repeat nor skip an entry while new ones arrive', async () => {
    const all = await prod.timeline('id');
    const paged = [];
    for (let after = '', replicas = 10; after !== null; replicas++) {
      const { timeline } = await prod.get(
        `timeline(first: 2, after: "${after}") { items { id } pageInfo { hasNextPage endCursor } }`,
      );
      paged.unshift(...timeline.items.toReversed());
      after = timeline.pageInfo.hasNextPage ? timeline.pageInfo.endCursor : null;
      await prod.show(deployment('db', { namespace: 'data', replicas }));
    }
    expect(all).toHaveLength(7);
    expect(paged).toEqual(all);
  });
});

describe('after a restart', () => {
  beforeAll(async () => {
    fleet = await startFleet({ keep: true });
  });

  test('what changed meanwhile is recorded once, and nothing is repeated', async () => {
    const prod = await clusterWith([deployment('web'), node('b')]);
    const event = backOff('web-1', { count: 2 });
    const ahead = podEvent('ahead', now() + 8 * HOUR, 'Failed', 'Once');
    ahead.metadata.creationTimestamp = stamp(now());
    await prod.show(
      deployment('web', { replicas: 2 }),
      event,
      ahead,
      podEvent('old', now(), 'Failed', 'Once'),
    );
    await whileDown(() => {
      prod.api.apply(deployment('web', { replicas: 2, container: { env: [{ name: 'A', value: '1' }] } }));
      prod.api.apply({ ...event, count: 3, lastTimestamp: stamp(now()) });
      prod.api.remove('Node', null, 'b');
      prod.api.apply(node('c'));
    });
    await prod.show();
    await whileDown(() => {});
    await prod.show();
    const entries = await prod.timeline('kind name count');
    expect(entries.map(({ kind, name, count }) => `${kind} ${name} ${count}`).sort()).toEqual([
      'NODE_ADDED c 1',
      'NODE_REMOVED b 1',
      'ROLLOUT web 1',
      'SCALE web 1',
      'WARNING_EVENT ahead 1',
      'WARNING_EVENT old 1',
      'WARNING_EVENT web-1 3',
    ]);
  });

  test('the events of a pod that was deleted meanwhile keep its workload, or at least its node', async () => {
    const prod = await clusterWith([deployment('web'), pod('web-1', { owner: 'Deployment/web' })]);
    await whileDown(() => {
      prod.api.apply(backOff('web-1'));
      prod.api.apply(backOff('brief', { source: { component: 'kubelet', host: 'a' } }));
      prod.api.remove('Pod', 'shop', 'web-1');
    });
    await prod.show();
    const entries = await prod.timeline('name workload', 'filter: { node: "a" }');
    expect(sortBy(entries, ['name'])).toEqual([
      { name: 'brief', workload: null },
      { name: 'web-1', workload: 'web' },
    ]);
  });

  test('templates that 0.1.0 stored, or that were hashed with another key, give no false rollout', async () => {
    const container = { env: [{ name: 'A', value: '1' }] };
    const prod = await clusterWith(
      ['old', 'rekeyed', 'new-image'].map((name) => deployment(name, { container })),
    );
    await sql(
      fleet.databaseUrl,
      `DELETE FROM timeline_state WHERE key NOT LIKE '%/rekeyed';
       UPDATE timeline_state SET state = state || '{"keyId": "other", "digests": {"main: env A": "other"}}'`,
    );
    await whileDown(() =>
      prod.api.apply(deployment('new-image', { container: { ...container, image: 'web:2' } })),
    );
    expect(await prod.timeline('name summary')).toEqual([
      { name: 'new-image', summary: 'Changed main: image from web:1 to web:2' },
    ]);

    await fleet.app.query(`mutation { clusterDelete(id: "${prod.id}") { deletedId } }`);
    await fleet.collector.idle();
    expect(
      await sql(fleet.databaseUrl, 'SELECT FROM timeline_state WHERE cluster_id = $1', [prod.id]),
    ).toEqual([]);
  });
});

test('rollouts outlast the samples, and the other entries expire with them', async () => {
  fleet = await startFleet({ retentionDays: 1 });
  const prod = await clusterWith([deployment('web')]);
  await prod.show(deployment('web', { replicas: 2, container: { image: 'web:2' } }));
  await prod.update({ enabled: false });
  const past = await clusterWithPast(fleet, { podsAt: () => [] });
  await past.live(T0 + DAY, T0 + DAY + HOUR, HOUR);
  await upkeep(fleet, T0 + DAY + 4 * HOUR);
  expect(await prod.timeline('kind')).toHaveLength(2);
  await upkeep(fleet, T0 + 2 * DAY + 4 * HOUR);
  expect(await prod.timeline('kind')).toEqual([{ kind: 'ROLLOUT' }]);
});

test("an operator's controller is still followed after its last rollout has expired", async () => {
  fleet = await startFleet({ retentionDays: 1, rollupRetentionDays: 1 });
  const owned = (image) =>
    deployment('db-nodes', { owner: 'example.com/v1/Database/db', container: { image } });
  const prod = await clusterWith([owned('db:1'), pod('db-0', { owner: 'Deployment/db-nodes' })]);
  await prod.show(owned('db:2'));
  const past = await clusterWithPast(fleet, { podsAt: () => [] });
  await past.live(T0 + 4 * DAY, T0 + 4 * DAY + HOUR, HOUR);
  fleet.clock.time = T0 + 5 * DAY + MINUTE / 2;
  await prod.show();
  await upkeep(fleet);
  await prod.show(owned('db:3'));
  expect(await prod.summaries()).toEqual(['Changed main: image from db:2 to db:3']);
});
