import { beforeAll, describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { AlertMaintenance } from '#features/alerting';
import { alertingOf } from '../support/alerting.js';
import { eventually, iso, useFleets } from '../support/fleet.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { GIB, MIB, node, pod, podStats, summary } from '../support/objects.js';
import { clusterWithPast, HOUR } from '../support/past.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();
const BIG = { name: 'Big', level: 'POD', metric: 'MEMORY_WORKING_SET_BYTES', threshold: 100 * MIB };

/** Pods `web` and `db` of the StatefulSet `shop`, on nodes a and b, whose memory the test sets. */
async function shop(rule) {
  const fleet = await startFleet();
  const prod = await fleet.cluster('prod', { nodes: ['a', 'b'] });
  const memory = { web: MIB, db: MIB };
  for (const [name, node] of [
    ['web', 'a'],
    ['db', 'b'],
  ]) {
    prod.api.apply(pod(name, { node, owner: 'StatefulSet/shop', labels: { app: name } }));
    prod.pods[node] = (time) =>
      memory[name] === undefined ? [] : [podStats(name, time, { memory: memory[name] })];
  }
  const api = alertingOf(fleet);
  const created = await api.create(rule);
  await prod.register({ labels: [{ key: 'env', value: 'prod' }] });
  const kubeletFails = (node) => prod.api.setSummary(node, () => ({}));
  return { fleet, prod, memory, api, rule: created.rule, kubeletFails };
}

describe('a metric rule', () => {
  test('goes pending, fires and resolves, across restarts and missing data', async () => {
    const { fleet, prod, memory, api, kubeletFails } = await shop({ ...BIG, duration: '2m' });
    memory.web = 150 * MIB;
    await fleet.rounds(2);
    expect(await api.states()).toEqual(['PENDING Big: web']);

    kubeletFails('a');
    await fleet.rounds(3);
    expect(await api.states()).toEqual(['PENDING Big: web']);

    prod.addNode('a');
    await fleet.app.stop();
    fleet.clock.advance(MINUTE);
    await fleet.start();
    expect(
      await api.alerts(
        'state since firedAt value summary severity component { level name } cluster { name }',
      ),
    ).toEqual([
      {
        state: 'FIRING',
        since: iso(1),
        firedAt: iso(6),
        value: 150 * MIB,
        summary: 'Pod shop/web: memory working set is 150 MiB, above 100 MiB',
        severity: 'WARNING',
        component: { level: 'POD', name: 'web' },
        cluster: { name: 'prod' },
      },
    ]);

    memory.web = 100 * MIB;
    kubeletFails('a');
    await fleet.rounds(1);
    expect(await api.states()).toEqual(['FIRING Big: web']);
    prod.addNode('a');
    await fleet.rounds(1);
    expect(await api.alerts('state resolvedAt')).toEqual([{ state: 'RESOLVED', resolvedAt: iso(8) }]);
    expect(await api.states(`states: [RESOLVED], range: { start: "${iso(0)}", end: "${iso(1)}" }`)).toEqual(
      [],
    );
    expect(await api.states('states: [RESOLVED], filter: { labelSelector: "app=web" }')).toHaveLength(1);
    expect(await api.states('states: [RESOLVED], filter: { node: "b" }')).toEqual([]);
  });

  test('a total that lacks a node sets nothing off', async () => {
    const { fleet, prod, memory, api, kubeletFails } = await shop({
      ...BIG,
      name: 'Small',
      level: 'WORKLOAD',
      comparison: 'BELOW',
      threshold: 1.5 * MIB,
    });
    await api.create({
      name: 'Idle',
      level: 'CLUSTER',
      metric: 'CPU_USAGE_CORES',
      comparison: 'BELOW',
      threshold: 1.5,
    });
    kubeletFails('b');
    await fleet.rounds(2);
    expect(await api.states()).toEqual([]);

    prod.addNode('b');
    delete memory.db;
    await fleet.rounds(1);
    expect(await api.states()).toEqual(['FIRING Small: shop']);
  });

  test('a partial total fires if it is too high already, and does not resolve for being partial', async () => {
    const { fleet, prod, memory, api, kubeletFails } = await shop({ ...BIG, level: 'WORKLOAD' });
    await api.create({ name: 'Busy', level: 'CLUSTER', metric: 'CPU_USAGE_CORES', threshold: 0.5 });
    await api.create({
      name: 'Tight',
      level: 'CLUSTER',
      metric: 'MEMORY_USAGE_OF_ALLOCATABLE',
      threshold: 0.3,
    });
    const firing = async () => (await api.states('states: [FIRING]')).sort();
    const all = ['FIRING Big: shop', 'FIRING Busy: prod', 'FIRING Tight: prod'];
    memory.web = 150 * MIB;
    prod.addNode('a', { memory: 4 * GIB });
    prod.api.apply(node('a'));
    kubeletFails('b');
    await fleet.rounds(1);
    expect(await firing()).toEqual(all);
    expect(await api.alerts('summary', 'filter: { name: "shop" }')).toEqual([
      {
        summary:
          'StatefulSet shop/shop: memory working set is 150 MiB, above 100 MiB, without the part that could not be read',
      },
    ]);

    prod.api.setSummary('b', () => summary(fleet.clock.now(), prod.pods.b(fleet.clock.now())));
    await fleet.rounds(1);
    kubeletFails('a');
    await fleet.rounds(1);
    expect(await firing()).toEqual(all);
  });

  test('one unreadable node of many suspends no rule about the cluster', async () => {
    const fleet = await startFleet();
    const prod = await fleet.cluster('prod', { nodes: [...'abcdefghij'] });
    prod.api.setSummary('j', () => ({}));
    const api = alertingOf(fleet);
    const memory = { level: 'CLUSTER', metric: 'MEMORY_WORKING_SET_BYTES' };
    // Nine nodes use 18 GiB, so ten use about 20.
    await api.create({ ...memory, name: 'Low', comparison: 'BELOW', threshold: 25 * GIB });
    await api.create({ ...memory, name: 'Low by a node', comparison: 'BELOW', threshold: 19 * GIB });
    const { rule } = await api.create({ ...memory, name: 'High', threshold: 10 * GIB });
    await prod.register();
    await api.update(rule.id, { threshold: 25 * GIB });
    await fleet.rounds(1);
    expect((await api.states()).sort()).toEqual(['FIRING Low: prod', 'RESOLVED High: prod']);
  });

  test('resolves when its metric has not been measured for half an hour, as its preview does', async () => {
    const rule = { name: 'Disk', level: 'POD', metric: 'STORAGE_USED_BYTES', threshold: MIB };
    const { fleet, prod, api, kubeletFails } = await shop(rule);
    prod.pods.a = (time) => [
      podStats('web', time, { override: { 'ephemeral-storage': undefined, containers: [] } }),
    ];
    kubeletFails('b');
    await fleet.rounds(29);
    expect((await api.states()).sort()).toEqual(['FIRING Disk: db', 'FIRING Disk: web']);
    await fleet.rounds(2);
    const ended = { firedAt: iso(0), resolvedAt: iso(30) };
    const alert = { ...ended, summary: expect.stringMatching(/\(no longer measured\)$/) };
    expect(await api.alerts('firedAt resolvedAt summary')).toEqual([alert, alert]);
    expect((await api.preview(rule)).data.alertRulePreview.alerts).toMatchObject([ended, ended]);
  });

  test('resolves for a pod that is stuck Terminating on a dead node', async () => {
    const { fleet, prod, memory, api, kubeletFails } = await shop(BIG);
    memory.db = 150 * MIB;
    await fleet.rounds(1);
    kubeletFails('b');
    const stuck = pod('db', { node: 'b' });
    stuck.metadata.deletionTimestamp = iso(1);
    await prod.change((cluster) => cluster.apply(stuck));
    await fleet.rounds(1);
    expect(await api.states()).toEqual(['RESOLVED Big: db']);
  });

  test('resolves when its component, rule or cluster goes, or stops matching', async () => {
    const { fleet, prod, memory, api, rule } = await shop({ ...BIG, clusterSelector: 'env=prod' });
    const firingAfter = async (change) => {
      await fleet.rounds(1);
      expect(await api.states('states: [FIRING]')).not.toEqual([]);
      await change();
      return (await api.alerts('name', 'states: [FIRING]')).map(({ name }) => name);
    };
    Object.assign(memory, { web: 200 * MIB, db: 200 * MIB });

    expect(
      await firingAfter(() =>
        api.update(rule.id, { filter: { labelSelector: 'app=web' } }).then(() => fleet.rounds(1)),
      ),
    ).toEqual(['web']);
    expect(await firingAfter(() => api.update(rule.id, { threshold: MIB, description: 'Lower' }))).toEqual([
      'web',
    ]);
    expect(await firingAfter(() => api.update(rule.id, { severity: 'CRITICAL' }))).toEqual([]);
    expect(await firingAfter(() => api.update(rule.id, { clusterSelector: 'env=test' }))).toEqual([]);
    await api.update(rule.id, { clusterSelector: null, filter: null });
    expect(await firingAfter(() => (delete memory.db, fleet.rounds(1)))).toEqual(['web']);
    expect(
      await firingAfter(() =>
        prod.update({ enabled: false }).then(() => fleet.app.nest.get(AlertMaintenance).run()),
      ),
    ).toEqual([]);
    await prod.update({ enabled: true });
    expect(await firingAfter(() => api.delete(rule.id))).toEqual([]);

    await fleet.app.query(`mutation { clusterDelete(id: "${prod.id}") { deletedId } }`);
    await fleet.app.nest.get(AlertMaintenance).run();
    expect(await sql(fleet.databaseUrl, 'SELECT FROM alert')).toEqual([]);
  });

  test('about a limit resolves when the limit is taken away, and not while it is unknown', async () => {
    const { fleet, prod, api } = await shop({
      name: 'Tight',
      level: 'POD',
      metric: 'MEMORY_USAGE_OF_LIMIT',
      threshold: 0.4,
    });
    await prod.change((cluster) => cluster.apply(pod('web', { limits: { memory: '2Mi' } })));
    await fleet.rounds(1);
    expect(await api.alerts('state summary')).toEqual([
      { state: 'FIRING', summary: 'Pod shop/web: memory usage of limit is 50%, above 40%' },
    ]);

    // After a restart, the pods are listed between the reading of one node and of the next.
    await fleet.app.stop();
    const allowPods = prod.api.intercept(/^\/api\/v1\/pods$/, (_, response) => response.writeHead(500).end());
    prod.api.setSummary('b', async () => {
      const frames = () => prod.metrics('POD', 'memory { workingSetBytes { values } }');
      await eventually(async () => (await frames().catch(() => ({}))).web?.memory.workingSetBytes.values[2]);
      allowPods();
      await eventually(() => prod.api.requests.findLast(({ path }) => path === '/api/v1/pods').query.watch);
      return summary(fleet.clock.now(), []);
    });
    fleet.clock.advance(MINUTE);
    await fleet.start();
    expect(await prod.status()).toMatchObject({ nodesCollected: 2, warnings: [] });
    expect(await api.states()).toEqual(['FIRING Tight: web']);

    prod.addNode('b');
    await prod.change((cluster) => cluster.apply(pod('web')));
    await fleet.rounds(1);
    expect(await api.states()).toEqual(['RESOLVED Tight: web']);
  });
});

describe('a preview', () => {
  test('gives the very alerts that evaluation gave', async () => {
    const rules = [
      { ...BIG, duration: '2m' },
      { ...BIG, name: 'Small', comparison: 'BELOW' },
      { ...BIG, name: 'Sum', level: 'WORKLOAD', threshold: 220 * MIB, duration: '1m' },
      { ...BIG, name: 'Large sum', level: 'WORKLOAD', threshold: 155 * MIB },
      { ...BIG, name: 'Small sum', level: 'NAMESPACE', comparison: 'BELOW', threshold: 200 * MIB },
    ];
    const { fleet, prod, memory, api, kubeletFails } = await shop(rules[0]);
    for (const rule of rules.slice(1)) await api.create(rule);
    const sizes = fc.constantFrom(150 * MIB, 160 * MIB, 170 * MIB, 120 * MIB, 50 * MIB, undefined);
    for (const [web, db, fails] of fc.sample(fc.tuple(sizes, sizes, fc.nat(5)), {
      seed: 20260305,
      numRuns: 40,
    })) {
      Object.assign(memory, { web, db: db ?? MIB });
      if (fails === 0) kubeletFails('b');
      else prod.addNode('b');
      await fleet.rounds(1);
    }

    const order = (alerts) =>
      alerts.toSorted((a, b) => (a.firedAt + a.component.name).localeCompare(b.firedAt + b.component.name));
    for (const { id, name } of (await api.rules()).filter(({ name }) =>
      rules.some((rule) => rule.name === name),
    )) {
      const fired = await api.alerts(
        'component { name } since firedAt resolvedAt',
        `states: [FIRING, RESOLVED], ruleId: "${id}"`,
      );
      const { data } = await api.preview(
        rules.find((rule) => rule.name === name),
        { start: iso(name === 'Big' ? 0 : 1) },
      );
      expect(fired.length).toBeGreaterThan(1);
      expect(order(data.alertRulePreview.alerts)).toMatchObject(order(fired));
    }
  });

  test('judges a total that an unreadable node has no part in, as evaluation does', async () => {
    const rule = { ...BIG, level: 'WORKLOAD', comparison: 'BELOW' };
    const fleet = await startFleet();
    const prod = await fleet.cluster('prod', { nodes: ['a', 'b'] });
    prod.api.apply(pod('web', { owner: 'StatefulSet/web' }));
    prod.pods.a = (time) => [podStats('web', time)];
    prod.api.setSummary('b', () => ({}));
    const api = alertingOf(fleet);
    await api.create(rule);
    await prod.register();
    await fleet.rounds(1);
    expect(await api.alerts('firedAt')).toEqual([{ firedAt: iso(0) }]);
    expect((await api.preview(rule)).data.alertRulePreview.alerts).toMatchObject([{ firedAt: iso(0) }]);
  });

  test('reads sealed history, and says how far back that goes and when it is cut short', async () => {
    const fleet = await startFleet();
    const crowd = Array.from({ length: 110 }, (_, index) => ({
      name: `small-${index}`,
      node: 'a',
      memory: 10 + index,
    }));
    const spikes = [70, 80, 90, 200, 210, 300];
    const past = await clusterWithPast(fleet, {
      podsAt: (time) => [
        ...crowd,
        { name: 'spiky', node: 'a', memory: spikes.includes((time - T0) / MINUTE) ? time - T0 : 1 },
      ],
    });
    await past.live(T0, T0 + 6 * HOUR, 10 * MINUTE);
    const preview = async (input) =>
      (await alertingOf(fleet).preview({ ...BIG, ...input })).data.alertRulePreview;

    expect(await preview({ threshold: 1000, duration: '10m' })).toEqual({
      firings: 2,
      complete: true,
      start: iso(0),
      alerts: [
        {
          component: { name: 'spiky' },
          since: iso(200),
          firedAt: iso(210),
          resolvedAt: iso(220),
          worstValue: 210 * MINUTE,
        },
        {
          component: { name: 'spiky' },
          since: iso(70),
          firedAt: iso(80),
          resolvedAt: iso(100),
          worstValue: 90 * MINUTE,
        },
      ],
    });
    expect(await preview({ threshold: 5 })).toMatchObject({ firings: 99 + 3, complete: false });
    expect(await preview({ threshold: 5, clusterSelector: 'env' })).toMatchObject({
      firings: 0,
      start: null,
    });
  });
});

describe('input', () => {
  let api;
  beforeAll(async () => {
    api = alertingOf(await startFleet({ keep: true }));
  });

  test.each([
    [{ name: ' ' }, 'name', /must not be empty/],
    [{ name: 'oom KILL' }, 'name', /taken by the rule "OOM kill"/],
    [{ level: null }, 'level', /must be CLUSTER or/],
    [{ metric: null }, 'metric', /is required/],
    [{ threshold: null }, 'threshold', /is required/],
    [{ threshold: -1 }, 'threshold', /negative/],
    [{ metric: 'MEMORY_USAGE_OF_LIMIT', threshold: 90 }, 'threshold', /0\.9 for 90%/],
    [
      { metric: 'STORAGE_USAGE_OF_CAPACITY', threshold: 0.9 },
      'metric',
      /never measured at level POD; it is at CLUSTER, NODE, CLAIM/,
    ],
    [{ level: 'NODE', filter: { namespace: 'shop' } }, 'filter', /makes no sense for level NODE/],
    [{ filter: { labelSelector: 'a in' } }, 'filter', /labelSelector/],
    [{ filter: { search: 'a\ud83d' } }, 'filter', /valid Unicode/],
    [{ clusterSelector: '=' }, 'clusterSelector', /clusterSelector/],
    [{ within: '1h' }, 'within', /does not apply/],
    [{ duration: '400d' }, 'duration', /at most 365d/],
    [{ description: 'a\0b' }, 'description', /control/],
    [{ signal: 'POD_NOT_READY', metric: null }, 'threshold', /does not apply/],
  ])('%j is refused', async (input, field, message) => {
    const before = await api.rules();
    const { rule, userErrors } = await api.create({ ...BIG, ...input });
    expect({ rule, userErrors }).toMatchObject({
      rule: null,
      userErrors: [{ field: ['input', field], message: expect.stringMatching(message) }],
    });
    expect(await api.rules()).toEqual(before);
  });

  test('every built-in rule is on, and valid as it stands', async () => {
    const rules = await api.rules();
    expect(rules).toHaveLength(19);
    for (const rule of rules)
      expect(await api.update(rule.id, {})).toEqual({ rule: { ...rule, enabled: true }, userErrors: [] });
  });

  test('an edit keeps what it omits, but for what belongs to another signal', async () => {
    const { rule } = await api.create({
      ...BIG,
      name: ' Big ',
      duration: '5m',
      filter: { namespace: ' shop ', name: '' },
    });
    expect(rule).toMatchObject({
      name: 'Big',
      comparison: 'ABOVE',
      filter: { namespace: 'shop', name: null },
    });
    expect((await api.update(rule.id, { signal: 'OOM_KILL' })).rule).toEqual({
      ...rule,
      ...{
        signal: 'OOM_KILL',
        level: 'CONTAINER',
        metric: null,
        comparison: null,
        threshold: null,
        within: '900s',
      },
    });
    expect(await api.delete(rule.id)).toEqual({ deletedId: rule.id, userErrors: [] });
    expect((await api.delete(rule.id)).userErrors).toMatchObject([{ code: 'NOT_FOUND' }]);
  });

  test('only a valid metric rule is previewed', async () => {
    expect((await api.preview({ signal: 'OOM_KILL' })).errors[0].message).toMatch(
      /Only a rule with the signal METRIC/,
    );
    expect((await api.preview({ ...BIG, threshold: null })).errors[0].message).toBe(
      'threshold is required for the signal METRIC.',
    );
  });

  test.each([
    [{}, /exactly one of/],
    [{ endsAt: iso(-1) }, /in the future/],
    [{ duration: '400d' }, /at most a year/],
    [{ duration: '1h', ruleId: '' }, /no such rule/],
    [{ duration: '1h', clusterId: '7' }, /no such cluster/],
  ])('the silence %j is refused', async (input, message) => {
    expect(await api.silence(input)).toMatchObject({
      silence: null,
      userErrors: [{ message: expect.stringMatching(message) }],
    });
  });
});
