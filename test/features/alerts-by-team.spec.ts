import { spawnSync } from 'node:child_process';
import { afterEach, describe, expect, test } from '@jest/globals';
import { SchedulerRegistry } from '@nestjs/schedule';
import { DataSource } from 'typeorm';
import { NotificationSender } from '#features/notifications';
import { AlertsByTeam1767571240000 } from '../../migrations/1767571240000-alerts-by-team.js';
import { startProgram } from '../cluster/program.js';
import { alertingOf } from '../support/alerting.js';
import { cells, useOperator } from '../support/cli.js';
import { oomKilled, podWith } from '../support/deaths.js';
import { FakeReceiver } from '../support/fake-receiver.js';
import { eventually, useFleets } from '../support/fleet.js';
import { graphqlClient } from '../support/graphql-client.js';
import { createKey } from '../support/keys.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { disk, GIB, MIB, node, object, pod, podStats } from '../support/objects.js';

const startFleet = useFleets();
const operator = useOperator();
const peers = [];
afterEach(() => Promise.all(peers.splice(0).map((peer) => peer.stop())));
const started = async (starting) => peers[peers.push(await starting) - 1];

const ofTeam = (team) => (team ? { team } : {});
const namespace = (name, team) => ({ kind: 'Namespace', metadata: { name, labels: ofTeam(team) } });
const labelList = (labels) => Object.entries(labels).map(([key, value]) => ({ key, value }));
const BIG = { name: 'Big', level: 'POD', metric: 'MEMORY_WORKING_SET_BYTES', threshold: MIB };

/** The namespace shop belongs to the team core, and edge to the team web. Notifications are sent only by `round`. */
async function withTeams(settings = {}) {
  const fleet = await startFleet(settings);
  const holdNotifications = () => fleet.app.nest.get(SchedulerRegistry).deleteInterval('notifications');
  holdNotifications();
  const prod = await fleet.cluster();
  prod.api.apply(namespace('shop', 'core'));
  prod.api.apply(namespace('edge', 'web'));
  const saveReceiver = async (id, input) => {
    const { saved } = await fleet.app.query(
      `mutation ($input: Receiver${id ? 'Update' : 'Create'}Input!) {
         saved: ${id ? `receiverUpdate(id: ${id},` : 'receiverCreate('} input: $input) {
           receiver { id filter { namespaces labelSelector } } userErrors { field message } } }`,
      { input },
    );
    return saved;
  };
  return {
    fleet,
    prod,
    api: alertingOf(fleet),
    saveReceiver,
    /** Runs pods on the node, each with the kubelet's stats. */
    run(...pods) {
      for (const each of pods) prod.api.apply(each);
      prod.pods.a = (time) => pods.map(({ metadata }) => podStats(metadata.name, time, metadata));
    },
    /** Adds a webhook, and returns a function that gives the alerts that it has been sent since. */
    async addWebhook(name, filter) {
      const hook = await started(FakeReceiver.start());
      await saveReceiver(null, { name, kind: 'WEBHOOK', url: hook.origin, filter });
      return () => hook.take().flatMap(({ alerts }) => alerts);
    },
    async round() {
      await fleet.rounds(1);
      await fleet.app.nest.get(NotificationSender).deliverDue();
    },
    async restart(changed) {
      await fleet.app.stop();
      await fleet.start(changed);
      holdNotifications();
    },
  };
}

const hasAlertmanager = !spawnSync('prometheus-alertmanager', ['--version']).error;

(hasAlertmanager ? test : test.skip)(
  "a real Alertmanager has each team's alerts once, across an upgrade, a relabel, an edit and a new setting",
  async () => {
    const intervalMs = 10_000;
    const { fleet, prod, api, run, round, restart, saveReceiver } = await withTeams({
      intervalMs,
      exportedLabels: [],
    });
    // Alertmanager uses the real time, which has to stay within the five minutes for which an alert is valid.
    fleet.clock.advance(Math.floor((Date.now() - 2 * MINUTE - fleet.clock.now()) / intervalMs) * intervalMs);
    const pager = await started(FakeReceiver.start());
    const config = {
      route: {
        ...{ receiver: 'nobody', group_by: ['...'], group_wait: '0s' },
        routes: ['core', 'web'].map((team) => ({ receiver: team, matchers: [`label_team="${team}"`] })),
      },
      receivers: [
        { name: 'nobody' },
        { name: 'core' },
        { name: 'web', webhook_configs: [{ url: pager.origin }] },
      ],
    };
    const addAlertmanager = async (name, filter) => {
      const { url } = await started(
        startProgram('prometheus-alertmanager', { 'config.yaml': JSON.stringify(config) }, (address) => [
          `--web.listen-address=${address}`,
          '--cluster.listen-address=',
          '--config.file=config.yaml',
          '--storage.path=.',
        ]),
      );
      const { id } = (await saveReceiver(null, { name, kind: 'ALERTMANAGER', url, filter })).receiver;
      const alerts = async () => (await fetch(`${url}/api/v2/alerts`)).json();
      const routed = async () =>
        (await alerts()).map(({ labels, receivers }) => `${labels.pod} to ${receivers[0].name}`).sort();
      return { id, alerts, routed };
    };
    const [shared, ofCore] = await Promise.all([
      addAlertmanager('Shared'),
      addAlertmanager('Core', { labelSelector: 'team=core' }),
    ]);
    const runbookUrl = 'https://wiki.example.com/big?a=1&b=2#steps';
    const { rule } = await api.create({ ...BIG, description: 'Raise the limit.', runbookUrl });
    run(
      pod('cart'),
      pod('proxy', { namespace: 'edge' }),
      pod('wiki', { labels: { team: 'web', app: 'wiki' } }),
    );
    await prod.register();
    await round();
    const firing = await api.alerts('id state firedAt');
    // Version 0.1.0 sent no labels of workloads or namespaces either.
    expect(await shared.routed()).toEqual(['cart to nobody', 'proxy to nobody', 'wiki to nobody']);

    await restart({});
    await round();
    expect(await shared.routed()).toEqual(['cart to core', 'proxy to web', 'wiki to web']);
    expect(await ofCore.routed()).toEqual(['cart to core']);
    await eventually(() => pager.requests.length === 2);
    const paged = () => pager.take().flatMap(({ alerts }) => alerts);
    expect(paged().sort((a, b) => a.labels.pod.localeCompare(b.labels.pod))).toMatchObject(
      ['proxy', 'wiki'].map((name) => ({
        labels: { pod: name, label_team: 'web' },
        annotations: { description: 'Raise the limit.', runbook_url: runbookUrl },
      })),
    );

    await prod.change((cluster) => cluster.apply(namespace('edge', 'core')));
    await round();
    expect(await shared.routed()).toEqual(['cart to core', 'proxy to core', 'wiki to web']);
    expect(await ofCore.routed()).toEqual(['cart to core', 'proxy to core']);

    await api.update(rule.id, { labels: labelList({ team: 'web', 'example.com/page': 'yes' }) });
    await fleet.app.nest.get(NotificationSender).deliverDue();
    expect(await shared.routed()).toEqual(['cart to web', 'proxy to web', 'wiki to web']);
    expect((await shared.alerts())[0].labels).toMatchObject({ team: 'web', example_com_page: 'yes' });
    expect(await ofCore.routed()).toEqual([]);

    await api.update(rule.id, { labels: null });
    await saveReceiver(ofCore.id, { filter: { namespaces: ['shop'] } });
    await restart({ exportedLabels: ['team', 'app'] });
    await round();
    expect(await shared.routed()).toEqual(['cart to core', 'proxy to core', 'wiki to web']);
    expect((await shared.alerts()).flatMap(({ labels }) => labels.label_app ?? [])).toEqual(['wiki']);
    expect(await ofCore.routed()).toEqual(['cart to core', 'wiki to web']);
    expect(await api.alerts('id state firedAt')).toEqual(firing);

    await api.delete(rule.id);
    await fleet.app.nest.get(NotificationSender).deliverDue();
    expect([await shared.routed(), await ofCore.routed()]).toEqual([[], []]);
  },
);

test('an alert from before the upgrade that ends at once resolves under the labels that were sent', async () => {
  const { fleet, prod, api, run, round, restart, addWebhook } = await withTeams({
    intervalMs: 30 * MINUTE,
    exportedLabels: [],
  });
  const heard = await addWebhook('All');
  const { rule } = await api.create(BIG);
  run(pod('cart'));
  await prod.register();
  await round();
  const [{ labels, fingerprint }] = heard();
  await fleet.app.nest.get(DataSource).transaction(async ({ queryRunner }) => {
    await new AlertsByTeam1767571240000().down(queryRunner);
    await new AlertsByTeam1767571240000().up(queryRunner);
  });
  await restart({});
  await api.delete(rule.id);
  await round();
  expect(heard()).toEqual([expect.objectContaining({ status: 'resolved', labels, fingerprint })]);
});

test('every kind of alert has the team that a usage report gives, for rules, silences, receivers and queries', async () => {
  const { fleet, prod, api, run, round, addWebhook } = await withTeams({ intervalMs: 30 * MINUTE });
  const owned = (kind, name, team, more = {}) => object(kind, name, { labels: ofTeam(team), ...more });
  const template = (team) => ({ metadata: { labels: { app: 'a', ...ofTeam(team) } } });
  for (const each of [
    { ...owned('StatefulSet', 'db', 'data'), spec: { replicas: 0, template: template('web') } },
    // A quota keeps this one from having any pods.
    { ...owned('Deployment', 'blocked'), spec: { replicas: 1, template: template('web') }, status: {} },
    { ...owned('CronJob', 'nightly', 'data'), spec: { jobTemplate: { spec: { template: template() } } } },
    owned('Job', 'nightly-29540000', null, { owner: 'CronJob/nightly' }),
    owned('Job', 'import-1772445600', 'web'),
    owned('Job', 'import-1772449200', 'data'),
    // An admission webhook labels this one's pods.
    { ...owned('DaemonSet', 'agent'), spec: { template: template() } },
    owned('PersistentVolumeClaim', 'files'),
    pod('pending', { node: null, phase: 'Pending' }),
    node('a', { labels: { 'node-role.kubernetes.io/worker': '' } }),
  ])
    prod.api.apply(each);
  const inJob = (job) => pod(`${job}-x`, { owner: `Job/${job}`, spec: { restartPolicy: 'Never' } });
  run(
    pod('db-0', { owner: 'StatefulSet/db', labels: { team: 'web' } }),
    pod('page', { owner: 'argoproj.io/v1alpha1/Rollout/page', labels: { team: 'web' } }),
    pod('agent-x', { owner: 'DaemonSet/agent', labels: { team: 'web' } }),
    pod('blank', { labels: { team: '' } }),
    ...['nightly-29540000', 'import-1772445600', 'import-1772449200'].map(inJob),
  );
  const stats = prod.pods.a;
  const volume = [{ ...disk(T0, 95 * GIB), name: 'data', pvcRef: { name: 'files' } }];
  prod.pods.a = (time) => stats(time).map((each, index) => (index === 0 ? { ...each, volume } : each));
  await api.create(BIG);
  const ofWeb = {
    ...BIG,
    name: 'Web',
    level: 'WORKLOAD',
    filter: { labelSelector: 'team=web', search: 'age' },
  };
  await api.create(ofWeb);
  await api.create({ ...BIG, name: 'Space', level: 'NAMESPACE', filter: { labelSelector: 'team=core' } });
  await api.create({ name: 'Stuck', signal: 'POD_NOT_READY', filter: { labelSelector: 'team=web' } });
  await api.create({
    ...{ ...BIG, name: 'Worker', level: 'NODE', labels: labelList({ team: 'data' }) },
    filter: { labelSelector: 'node-role.kubernetes.io/worker' },
  });
  const expected = {
    core: ['Big: blank', 'Claim nearly full: files', 'Pod not ready: pending', 'Space: shop'],
    data: ['Big: db-0', 'Big: import-1772449200-x', 'Big: nightly-29540000-x', 'Worker: a'],
    web: [
      ...['Big: agent-x', 'Big: import-1772445600-x', 'Big: page'],
      ...['Replicas missing: blocked', 'Web: agent', 'Web: page'],
    ],
  };
  const heard = {};
  for (const team of Object.keys(expected))
    heard[team] = await addWebhook(team, { labelSelector: `team=${team}` });
  await prod.register();
  await fleet.rounds(1);
  await round();

  operator.runsServerAt(fleet.app.url);
  for (const [team, alerts] of Object.entries(expected)) {
    const filter = `filter: { labelSelector: "team=${team}" }`;
    expect((await api.states(filter)).sort()).toEqual(alerts.map((alert) => `FIRING ${alert}`));
    expect(await api.alerts('labels { key value }', filter)).toEqual(
      alerts.map(() => ({ labels: labelList({ team }) })),
    );
    expect(await fleet.app.query(`{ silenceAlertCount(${filter}) }`)).toEqual({
      silenceAlertCount: alerts.length,
    });
    const listed = await operator.json(`alerts -l team=${team}`);
    expect(listed.map(({ ruleName, name }) => `${ruleName}: ${name}`).sort()).toEqual(alerts);
    expect(
      heard[team]()
        .map(({ labels }) => `${labels.alertname} ${labels.label_team}`)
        .sort(),
    ).toEqual(alerts.map((alert) => `${alert.split(':')[0]} ${team}`));
  }
  expect(await api.states()).toHaveLength(14);
  const { alerts: previewed } = (await api.preview(ofWeb)).data.alertRulePreview;
  expect(previewed.map(({ component }) => component.name).sort()).toEqual(['agent', 'page']);
  const { usage } = await fleet.app.query(
    '{ usage(range: { last: "2h" }, label: "team", groupBy: [LABEL, WORKLOAD]) { periods { rows { workload labelValue } } } }',
  );
  const billed = usage.periods[0].rows
    .filter(({ workload }) => workload)
    .map((row) => `${row.workload} ${row.labelValue}`);
  expect(billed.sort()).toEqual([
    'agent web',
    'db data',
    'import data',
    'import web',
    'nightly data',
    'page web',
  ]);
});

describe('an alert', () => {
  const briefly = (alerts) => alerts.map(({ status, labels }) => `${status} ${labels.label_team}`);

  test('that moves to another team ends for the old one, even if the new one has silenced it', async () => {
    const { prod, api, run, round, addWebhook } = await withTeams({ intervalMs: 30 * MINUTE });
    const [core, web] = [
      await addWebhook('Core', { labelSelector: 'team=core' }),
      await addWebhook('Web', { labelSelector: 'team=web' }),
    ];
    await api.create(BIG);
    await api.create({ ...BIG, name: 'Own', filter: { labelSelector: 'team=core' } });
    const { silence } = await api.silence({ filter: { labelSelector: 'team=web' }, duration: '1d' });
    run(pod('cart'));
    await prod.register();
    await round();
    expect(briefly(core())).toEqual(['firing core', 'firing core']);

    await prod.change((cluster) => cluster.apply(namespace('shop', 'web')));
    await round();
    expect(
      core()
        .map(({ labels, annotations }) => [labels.alertname, annotations.resolution])
        .sort(),
    ).toEqual([
      ['Big', "It is still firing, but no longer matches this receiver's filters."],
      ['Own', "The rule's filter no longer matches the object."],
    ]);
    expect(web()).toEqual([]);
    await api.unsilence(silence.id);
    await round();
    expect([briefly(core()), briefly(web())]).toEqual([[], ['firing web']]);
  });

  test('stays with its team when its pod and owner are deleted, and after a restart', async () => {
    const { fleet, prod, api, round, restart, addWebhook } = await withTeams({ intervalMs: 2 * MINUTE });
    const heard = await addWebhook('All');
    await api.create({ name: 'Own', signal: 'OOM_KILL', filter: { labelSelector: 'team=data' } });
    prod.api.apply(object('Job', 'load', { labels: { team: 'data' } }));
    prod.api.apply(podWith('load-x', { owner: 'Job/load', state: oomKilled(fleet.clock.now()) }));
    await prod.register();
    await round();
    expect(briefly(heard())).toEqual(['firing data', 'firing data']);

    prod.api.remove('Pod', 'shop', 'load-x');
    prod.api.remove('Job', 'shop', 'load');
    await restart({});
    await fleet.rounds(3);
    await round();
    expect(heard()).toEqual([]);
    expect(await api.states('filter: { labelSelector: "team=data" }')).toHaveLength(2);
  });

  test("about a shared filesystem reaches each team, which is not told of the other's PVCs", async () => {
    const { fleet, prod, api, round, addWebhook } = await withTeams({ intervalMs: 30 * MINUTE });
    const [all, core] = [await addWebhook('All'), await addWebhook('Core', { namespaces: ['shop'] })];
    const pvcs = [
      ['edge', 'cache'],
      ['shop', 'files'],
    ];
    for (const [namespace, name] of pvcs) {
      const spec = { accessModes: ['ReadWriteMany'], resources: { requests: { storage: '1Gi' } } };
      prod.api.apply({ ...object('PersistentVolumeClaim', name, { namespace }), spec });
      prod.api.apply(pod(name, { namespace }));
    }
    prod.pods.a = (time) =>
      pvcs.map(([namespace, name]) =>
        podStats(name, time, {
          namespace,
          override: { volume: [{ ...disk(T0, 95 * GIB), name, pvcRef: { name } }] },
        }),
      );
    await prod.register();
    await round();
    const named = (alerts) =>
      alerts
        .map(({ labels }) => `${labels.label_team} ${labels.namespace}/${labels.persistentvolumeclaim}`)
        .sort();
    expect(await api.states()).toEqual(['FIRING Claim nearly full: cache']);
    expect(named(all())).toEqual(['core shop/files', 'web edge/cache']);
    const toCore = core();
    expect(named(toCore)).toEqual(['core shop/files']);
    expect(JSON.stringify(toCore)).not.toMatch(/edge|cache/);

    await api.silence({ filter: { namespaces: ['shop', 'edge'] }, duration: '1h' });
    const { secret } = await createKey(fleet, {
      name: 'shop',
      role: 'VIEWER',
      clusterIds: [prod.id],
      namespaces: ['shop'],
    });
    const seen = await graphqlClient(fleet.app.url, secret).query(`{
      alerts { items { labels { value } silence { filter { namespaces } } } }
      ofWeb: alerts(filter: { labelSelector: "team=web" }) { totalCount } }`);
    expect(seen).toEqual({
      alerts: { items: [{ labels: [{ value: 'core' }], silence: { filter: { namespaces: null } } }] },
      ofWeb: { totalCount: 0 },
    });
  });
});

test("a team's Slack channel gets its alert's labels, description and runbook, and no other team's alert", async () => {
  const { prod, api, run, round, saveReceiver } = await withTeams({ intervalMs: 30 * MINUTE });
  const slack = await started(FakeReceiver.start());
  await saveReceiver(null, {
    name: 'Core',
    kind: 'SLACK',
    url: slack.origin,
    filter: { labelSelector: 'team=core' },
  });
  const runbookUrl = 'https://wiki.example.com/big';
  await api.create({
    ...BIG,
    description: 'Raise the limit.',
    runbookUrl,
    labels: labelList({ page: 'yes' }),
  });
  run(pod('cart'), pod('proxy', { namespace: 'edge' }));
  await prod.register();
  await round();
  expect(slack.take().flatMap(({ blocks }) => blocks.map(({ text }) => text.text))).toEqual([
    'prod: 1 firing',
    ':red_circle: *Firing*',
    expect.stringMatching(/^• \[warning\] Big \(page=yes, team=core\): .*shop\/cart.*$/),
    'Big: Raise the limit.',
    `<${runbookUrl}|Runbook>`,
    expect.stringContaining('Open in kubetide'),
  ]);
});

test('the command lists alerts with their labels, runbooks, silences and endings', async () => {
  const { fleet, prod, api, run, round } = await withTeams({ intervalMs: 30 * MINUTE });
  const runbookUrl = 'https://wiki.example.com/big';
  const { rule } = await api.create({ ...BIG, runbookUrl, labels: labelList({ page: 'yes' }) });
  await api.silence({ filter: { namespace: 'edge' }, duration: '1d' });
  run(pod('cart'), pod('proxy', { namespace: 'edge' }));
  await prod.register();
  await round();
  operator.runsServerAt(fleet.app.url);
  const table = async (flags) =>
    cells((await operator.run(`alerts ${flags}`)).stdout).map((row) => row.slice(1));
  expect(await table('prod -n edge')).toEqual([
    ['CLUSTER', 'STATE', 'SEVERITY', 'RULE', 'LABELS', 'SUMMARY', 'RUNBOOK'],
    [
      ...['prod', 'FIRING (silenced)', 'WARNING', 'Big', 'page=yes,team=web'],
      ...[expect.stringContaining('edge/proxy'), runbookUrl],
    ],
  ]);
  expect((await operator.run('alerts --limit 1')).stderr).toContain('raise --limit');
  expect((await operator.run('alerts --state muted')).code).toBe(2);

  await api.delete(rule.id);
  expect(await operator.run('alerts')).toEqual({ code: 0, stdout: '', stderr: 'No alert matches.\n' });
  for (const flag of ['--last 2h', '--state Resolved'])
    expect(await operator.json(`alerts -l team=core ${flag}`)).toMatchObject([
      { name: 'cart', state: 'RESOLVED', resolvedMessage: 'The rule was deleted.' },
    ]);
});

test('labels, runbooks and filters are taken as they are pasted, or refused with the cause', async () => {
  const { fleet, api, saveReceiver } = await withTeams();
  const problems = ({ userErrors }) =>
    userErrors.map(({ field, message }) => `${field.join('.')}: ${message}`);
  const keys = ['severity', 'workload-type', 'label_team', 'cluster.label.env', '2fa', 'a.b', 'a-b'];
  const labels = [...keys.map((key) => ({ key, value: 'x' })), { key: 'constructor', value: ' ' }];
  expect(problems(await api.create({ ...BIG, labels }))).toEqual([
    ...[0, 1, 2, 3].map((index) => expect.stringContaining(`labels.${index}.key: key is reserved`)),
    expect.stringContaining('labels.4.key: key must start with a letter'),
    'input.labels.6.key: key and a.b would both be sent as a_b.',
    expect.stringContaining('labels.7.value: value must not be empty'),
  ]);
  for (const [runbookUrl, cause] of [
    ['javascript:alert(1)', 'must begin with https://'],
    ['wiki.example.com/big', 'must begin with https://'],
    ['https://me:hunter2@wiki.example.com', 'must not contain a user or a password'],
    ['https://wiki.example.com/a\nb', 'has a space, a line break'],
    [`https://wiki.example.com/${'é'.repeat(100)}`, 'at most 500 characters'],
  ])
    expect(problems(await api.create({ ...BIG, runbookUrl }))).toEqual([expect.stringContaining(cause)]);
  expect(JSON.stringify(fleet.app.logged)).not.toContain('hunter2');

  const { rule } = await api.create({
    ...BIG,
    labels: [{ key: ' constructor', value: 'a\n' }],
    runbookUrl: ' <HTTPS://Wiki.example.com/größe#@top>\r\n',
  });
  await api.update(rule.id, { threshold: 1 });
  const { alertRules } = await fleet.app.query('{ alertRules { name runbookUrl labels { key value } } }');
  expect(alertRules).toContainEqual({
    name: 'Big',
    runbookUrl: 'https://wiki.example.com/gr%C3%B6%C3%9Fe#@top',
    labels: [{ key: 'constructor', value: 'a' }],
  });

  const hook = { name: 'Hook', kind: 'WEBHOOK', url: fleet.app.url, enabled: false };
  for (const filter of [
    { namespaces: ['shop-*'] },
    { namespaces: [' , '], labelSelector: 'team in (' },
    { namespaces: ['shop'], namespace: 'edge' },
  ])
    expect(problems(await saveReceiver(null, { ...hook, filter }))).toEqual([
      expect.stringMatching(/^input.filter: /),
    ]);
  const filter = { namespaces: ['shop, edge\r\n', '', 'shop'], labelSelector: ' team=core ' };
  const { receiver } = await saveReceiver(null, { ...hook, filter });
  expect(receiver.filter).toEqual({ namespaces: ['shop', 'edge'], labelSelector: 'team=core' });
  expect((await saveReceiver(receiver.id, { name: 'Other' })).receiver).toEqual(receiver);
  expect((await saveReceiver(receiver.id, { filter: null })).receiver.filter).toEqual({
    namespaces: null,
    labelSelector: null,
  });
});
