// Role bindings as they change, and what the role OPERATOR may do. The tests share one fleet, and run in order.
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { SchedulerRegistry } from '@nestjs/schedule';
import { DataSource } from 'typeorm';
import { RoleBindings, roleBindingSchema } from '#features/auth';
import { NotificationSender } from '#features/notifications';
import { Settings } from '#platform/config';
import { alertingOf } from '../support/alerting.js';
import { startApp } from '../support/app.js';
import { FakeReceiver } from '../support/fake-receiver.js';
import { eventually, useFleets } from '../support/fleet.js';
import { graphqlClient } from '../support/graphql-client.js';
import { createKey } from '../support/keys.js';
import { pod, podStats } from '../support/objects.js';
import { person, useSessionSettings } from '../support/people.js';
import { setRoleBindings } from '../support/role-bindings.js';

const startFleet = useFleets();
const sessionSettings = useSessionSettings();
const BIG = { level: 'POD', metric: 'MEMORY_WORKING_SET_BYTES', threshold: 1 };
const BINDINGS = [
  { groups: ['shop'], role: 'OPERATOR', clusterSelector: 'env=prod', namespaces: ['shop'] },
  { groups: ['bank'], role: 'OPERATOR', clusters: ['us'], namespaces: ['bank'] },
  { groups: ['all'], emails: ['Kim@Example.com'], role: 'VIEWER' },
];
const inEnv = (value) => ({ labels: [{ key: 'env', value }] });
let fleet, admin, eu, us, hook, podRule;

async function addCluster(name, env) {
  const cluster = await fleet.cluster(name);
  const namespaces = ['bank', 'shop'];
  for (const namespace of namespaces) cluster.api.apply(pod(namespace, { namespace }));
  cluster.pods.a = (time) => namespaces.map((namespace) => podStats(namespace, time, { namespace }));
  await cluster.register(inEnv(env));
  return cluster;
}

async function signIn(...groups) {
  const client = await person(fleet.app, groups);
  return { ...client, ...alertingOf({ app: client }) };
}

const codesOf = ({ userErrors }) => userErrors.map(({ code }) => code);
const placeOf = ({ cluster, namespace }) => `${cluster.name ?? cluster}/${namespace}`;
const alertsWhere = async (isWanted, args = '') =>
  (await admin.alerts('cluster { name } namespace ruleName silence { id }', `states: [FIRING] ${args}`))
    .filter(isWanted)
    .map(placeOf)
    .sort();
const silenced = () => alertsWhere(({ silence }) => silence, `ruleId: ${podRule.id}`);

async function receiver(client, action, args) {
  const selection = { Delete: 'deletedId', Test: 'delivered failure' }[action] ?? 'receiver { id }';
  return (
    await client.query(
      `mutation { saved: receiver${action}(${args}) { ${selection} userErrors { code message } } }`,
    )
  ).saved;
}

/** Runs a round, and returns the places of the alerts that each path of the webhook was told are firing. */
async function deliveries() {
  await fleet.rounds(1);
  await fleet.app.nest.get(NotificationSender).deliverDue();
  const told = hook.requests
    .splice(0)
    .flatMap(({ path, body }) =>
      body.alerts
        .filter(({ status }) => status === 'firing')
        .map(({ labels }) => `${path} ${placeOf(labels)}`),
    );
  return [...new Set(told)].sort();
}

beforeAll(async () => {
  fleet = await startFleet({ keep: true, ...sessionSettings });
  fleet.app.nest.get(SchedulerRegistry).deleteInterval('notifications');
  admin = alertingOf(fleet);
  hook = await FakeReceiver.start();
  ({ rule: podRule } = await admin.create({ name: 'Big', ...BIG }));
  await admin.create({ name: 'Big node', ...BIG, level: 'NODE' });
  [eu, us] = [await addCluster('eu', 'prod'), await addCluster('us', 'dev')];
  await setRoleBindings(fleet.app, BINDINGS);
  await fleet.rounds(1);
});
afterAll(() => hook.stop());

describe('role bindings', () => {
  test.each([
    [{ role: 'VIEWER' }, 'groups'],
    [{ groups: ['a'] }, 'role'],
    [{ groups: ['a'], role: 'VIEWER', namespaces: [] }, 'namespaces'],
    [{ groups: ['a'], role: 'VIEWER', namespaces: null }, 'namespaces'],
    [{ groups: ['a'], role: 'VIEWER', namespaces: ['team-*'] }, 'namespaces.0'],
    [{ groups: ['a'], role: 'VIEWER', namespace: 'shop' }, ''],
    [{ groups: ['a'], role: 'VIEWER', clusterSelector: ' ' }, 'clusterSelector'],
    [{ groups: ['a'], role: 'VIEWER', clusterSelector: 'env in (' }, 'clusterSelector'],
    [{ groups: ['a'], role: 'VIEWER', clusters: ['eu'], clusterSelector: 'env' }, 'clusterSelector'],
    [{ groups: ['a'], role: 'ADMIN', namespaces: ['shop'] }, 'namespaces'],
    [{ emails: ['*@example.com'], role: 'VIEWER' }, 'emails.0'],
  ])('%j is refused, so that no mistake grants more', (binding, field) => {
    expect(roleBindingSchema.safeParse(binding).error.issues.map(({ path }) => path.join('.'))).toEqual([
      field,
    ]);
  });

  test('match a group exactly, or a verified email in any case, and otherwise give no access', async () => {
    const hasAccess = async (groups, more) =>
      !(await (await person(fleet.app, groups, more)).request('{ clusters { id } }')).errors;
    const many = Array.from({ length: 300 }, (_, index) => `group ${index}`);
    expect([
      await hasAccess([...many, 'shop']),
      await hasAccess(['none'], { email: 'KIM@example.com', emailVerified: true }),
      await hasAccess(['none'], { email: 'kim@example.com', emailVerified: false }),
      await hasAccess(['none'], { email: '\u212Aim@example.com', emailVerified: true }),
      await hasAccess([...many, 'Shop', 'kim@example.com']),
    ]).toEqual([true, true, false, false, false]);
  });

  test('are listed for admins, and read back as they were written', async () => {
    const { roleBindings } = await fleet.app.query('{ roleBindings { role matchingClusters { name } } }');
    expect(
      roleBindings.map(({ matchingClusters }) => matchingClusters.map(({ name }) => name).join()),
    ).toEqual(['eu', 'us', 'eu,us']);
    expect(await fleet.app.nest.get(RoleBindings).list()).toEqual(
      BINDINGS.with(2, { ...BINDINGS[2], emails: ['kim@example.com'] }),
    );
  });

  test("follow clusters' labels and their own changes at once, on another replica and its subscriptions", async () => {
    const other = await startApp({ databaseUrl: fleet.databaseUrl, clock: fleet.clock, ...sessionSettings });
    try {
      const client = await person(other, ['shop']);
      const clustersAfter = async (change) => {
        const socket = await client.socket();
        socket.start('subscription { roundFinished { name } }');
        await socket.request();
        await change();
        const { data } = await client.request('{ clusters { name } }');
        return [(await socket.closed).code, data?.clusters.map(({ name }) => name)];
      };
      expect(await clustersAfter(() => us.update(inEnv('prod')))).toEqual([1012, ['eu', 'us']]);
      expect(await clustersAfter(() => us.update(inEnv('dev')))).toEqual([1012, ['eu']]);
      expect(await clustersAfter(() => setRoleBindings(fleet.app, []))).toEqual([4403, undefined]);
    } finally {
      await other.stop();
      await setRoleBindings(fleet.app, BINDINGS);
    }
  }, 15_000);
});

describe("an operator's silence", () => {
  test('mutes only where it is an operator, however much it may view', async () => {
    const both = await signIn('shop', 'bank', 'all');
    expect((await both.query('{ silenceAlertCount }')).silenceAlertCount).toBe(2);
    const { silence } = await both.silence({ duration: '1h' });
    expect(await alertsWhere((alert) => alert.silence)).toEqual(['eu/shop', 'us/bank']);
    expect(codesOf(await (await signIn('shop')).unsilence(silence.id))).toEqual(['NOT_FOUND']);
    expect(codesOf(await (await signIn('shop', 'all')).unsilence(silence.id))).toEqual(['OUT_OF_SCOPE']);
    expect(codesOf(await both.unsilence(silence.id))).toEqual([]);
  });

  test('is refused if it names anything else', async () => {
    const both = await signIn('shop', 'bank', 'all');
    const nodeRule = (await admin.rules()).find(({ name }) => name === 'Big node');
    for (const input of [
      { clusterId: eu.id, filter: { namespace: 'bank' } },
      { filter: { namespaces: ['shop', 'kube-system'] } },
      { ruleId: nodeRule.id },
    ])
      expect(codesOf(await both.silence({ duration: '1h', ...input }))).toEqual(['OUT_OF_SCOPE']);
    const shop = await signIn('shop');
    expect(codesOf(await shop.silence({ duration: '1h', clusterId: us.id }))).toEqual(['NOT_FOUND']);
    expect(await silenced()).toEqual([]);
  });

  test("belongs to the namespace's other operators too, but an admin's does not", async () => {
    const { silence: ofAdmin } = await admin.silence({ duration: '1h', filter: { namespace: 'shop' } });
    const input = { duration: '1h', ruleId: podRule.id, filter: { namespace: 'shop' }, comment: 'Mine' };
    const { silence } = await (await signIn('shop', 'bank')).silence(input);
    const shop = await signIn('shop');
    expect((await shop.query('{ silences { comment ruleName alertCount editable } }')).silences).toEqual([
      { comment: 'Mine', ruleName: 'Big', alertCount: 1, editable: true },
    ]);
    expect(codesOf(await shop.unsilence(ofAdmin.id))).toEqual(['NOT_FOUND']);
    expect(codesOf(await shop.unsilence(silence.id))).toEqual([]);
    await admin.unsilence(ofAdmin.id);
  });
});

describe("an operator's rule", () => {
  test('fires, and is previewed, only in its scope, also after an edit by someone with more', async () => {
    const shop = await signIn('shop', 'all');
    const { rule } = await shop.create({ name: 'Ours', ...BIG });
    expect(
      codesOf(await (await signIn('shop', 'bank')).update(rule.id, { threshold: 2, filter: {} })),
    ).toEqual([]);
    expect(codesOf(await admin.update(rule.id, { threshold: 3 }))).toEqual([]);
    await fleet.rounds(1);
    expect(await alertsWhere(({ ruleName }) => ruleName === 'Ours')).toEqual(['eu/shop']);
    expect((await shop.preview(BIG)).data.alertRulePreview.firings).toBe(1);
    expect((await admin.preview(BIG)).data.alertRulePreview.firings).toBe(4);

    for (const input of [{ filter: { namespace: 'bank' } }, { level: 'NODE' }])
      expect(codesOf(await shop.update(rule.id, input))).toEqual(['OUT_OF_SCOPE']);
    expect(codesOf(await shop.update(podRule.id, { enabled: false }))).toEqual(['OUT_OF_SCOPE']);
    const bank = await signIn('bank');
    expect(await bank.rules()).toEqual([]);
    for (const { id } of [rule, podRule]) expect(codesOf(await bank.delete(id))).toEqual(['NOT_FOUND']);
    expect(codesOf(await shop.delete(rule.id))).toEqual([]);
  });

  test('stays with its operators when one of its clusters is deleted', async () => {
    const spare = await addCluster('spare', 'dev');
    await setRoleBindings(fleet.app, [...BINDINGS, { ...BINDINGS[1], clusters: ['spare'] }]);
    const bank = await signIn('bank');
    const { rule } = await bank.create({ name: 'Two clusters', ...BIG, enabled: false });
    await fleet.app.query(`mutation { clusterDelete(id: ${spare.id}) { deletedId } }`);
    await eventually(async () => (await bank.rules()).length === 1);
    expect(codesOf(await bank.delete(rule.id))).toEqual([]);
  });
});

describe("an operator's receiver", () => {
  const target = (path) => `kind: WEBHOOK, url: "${hook.origin}${path}"`;
  let id;

  test('gets only the alerts of its scope, which follows new clusters and their labels', async () => {
    const shop = await signIn('shop', 'all');
    ({ id } = (
      await receiver(shop, 'Create', `input: { name: "Shop", ${target('/shop')}, token: "secret" }`)
    ).receiver);
    expect(await deliveries()).toEqual(['/shop eu/shop']);
    const wider = await receiver(shop, 'Update', `id: ${id}, input: { filter: { namespace: "bank" } }`);
    expect(codesOf(wider)).toEqual(['OUT_OF_SCOPE']);
    await us.update(inEnv('prod'));
    expect(await deliveries()).toEqual(['/shop us/shop']);
    await us.update(inEnv('dev'));
  });

  test("is hidden from other teams, and an admin's from every operator", async () => {
    const { receiver: ofAdmin } = await receiver(
      fleet.app,
      'Create',
      `input: { name: "All", ${target('/all')}, enabled: false }`,
    );
    const keyOf = async (input) =>
      graphqlClient(fleet.app.url, (await createKey(fleet, { role: 'OPERATOR', ...input })).secret);
    // Its one cluster is all that the selector matches today, but the receiver would get later ones too.
    const ofEu = await keyOf({ name: 'eu', clusterIds: [eu.id] });
    const everywhere = await keyOf({ name: 'everywhere' });
    for (const [client, other] of [
      [await signIn('bank', 'all'), id],
      [ofEu, id],
      [everywhere, ofAdmin.id],
    ]) {
      expect((await client.query('{ receivers { id } }')).receivers).not.toContainEqual({ id: other });
      for (const [action, more] of [
        ['Update', 'input: { enabled: true }'],
        ['Test', ''],
        ['Delete', ''],
      ])
        expect(codesOf(await receiver(client, action, `id: ${other} ${more}`))).toEqual(['NOT_FOUND']);
    }
    for (const action of ['Update', 'Test']) {
      const { userErrors } = await receiver(everywhere, action, `id: ${id}, input: { ${target('/mine')} }`);
      expect(userErrors[0].message).toBe('token must be given again, or cleared, since the URL has changed.');
    }
  });

  test('does not hand the alerts of a wider scope to whoever takes it over', async () => {
    const both = await signIn('shop', 'bank');
    const { receiver: shared } = await receiver(
      both,
      'Create',
      `input: { name: "Both", ${target('/both')} }`,
    );
    expect(await deliveries()).toEqual(['/both eu/shop', '/both us/bank']);
    await receiver(both, 'Update', `id: ${shared.id}, input: { filter: { namespace: "bank" } }`);
    await receiver(await signIn('bank'), 'Update', `id: ${shared.id}, input: { ${target('/bank')} }`);
    await fleet.app.nest.get(NotificationSender).deliverDue();
    await fleet.rounds(1);
    await fleet.app.nest.get(NotificationSender).deliverDue();
    const told = hook.requests
      .splice(0)
      .flatMap(({ body }) => body.alerts.map(({ labels }) => placeOf(labels)));
    expect(told).toEqual(['us/bank']);
  });

  test('stops when its owner loses access, and goes on once another takes it over', async () => {
    const { apiKey, secret } = await createKey(fleet, {
      name: 'leaver',
      role: 'OPERATOR',
      namespaces: ['bank'],
    });
    const input = `name: "Owned", clusterSelector: "env=prod", ${target('/owned')}`;
    const { receiver: owned } = await receiver(
      graphqlClient(fleet.app.url, secret),
      'Create',
      `input: { ${input} }`,
    );
    const state = async () => {
      const told = (await deliveries()).filter((each) => each.startsWith('/owned'));
      const { receivers } = await fleet.app.query('{ receivers { id ownerName status { failure } } }');
      const { ownerName, status } = receivers.find((each) => each.id === owned.id);
      return [ownerName, told, status.failure];
    };
    const lost = expect.stringContaining('is no longer an operator');
    await fleet.app.query(`mutation { apiKeyRevoke(id: ${apiKey.id}) { userErrors { code } } }`);
    expect(await state()).toEqual(['leaver', [], lost]);
    expect((await receiver(fleet.app, 'Test', `id: ${owned.id}`)).failure).toEqual(lost);

    await setRoleBindings(fleet.app, [
      ...BINDINGS,
      { groups: ['heir'], role: 'OPERATOR', namespaces: ['bank'] },
    ]);
    const heir = await signIn('heir');
    await receiver(heir, 'Update', `id: ${owned.id}, input: { name: "Inherited" }`);
    expect(await state()).toEqual(['leaver', [], lost]);
    await receiver(heir, 'Update', `id: ${owned.id}, input: { ${target('/owned')} }`);
    expect(await state()).toEqual(['heir', ['/owned eu/bank'], null]);

    await receiver(heir, 'Update', `id: ${owned.id}, input: { ${target('/owned-2')} }`);
    await setRoleBindings(fleet.app, [
      ...BINDINGS,
      { groups: ['heir'], role: 'OPERATOR', namespaces: ['shop'] },
    ]);
    expect(await state()).toEqual(['heir', [], lost]);
    await receiver(fleet.app, 'Delete', `id: ${owned.id}`);
  });

  test('is refused past the limit for one operator', async () => {
    const bank = await signIn('bank');
    const create = (number) =>
      `r${number}: receiverCreate(input: { name: "r${number}", ${target('/')}, enabled: false }) { userErrors { message } }`;
    const replies = await bank.query(
      `mutation { ${Array.from({ length: 50 }, (_, number) => create(number)).join(' ')} }`,
    );
    expect(Object.values(replies).flatMap(({ userErrors }) => userErrors)).toEqual([
      { message: "input would pass an operator's limit of 50 receivers." },
    ]);
  });

  test("cannot reach the server's own machine once others can reach the server", async () => {
    const shop = await signIn('shop');
    const settings = fleet.app.nest.get(Settings);
    settings.publicUrl = fleet.app.url;
    try {
      for (const host of ['127.0.0.1', 'localhost', '[::ffff:127.0.0.1]']) {
        const input = `input: { kind: WEBHOOK, url: "${hook.origin.replace('127.0.0.1', host)}" }`;
        expect((await receiver(shop, 'Test', input)).failure).toContain(
          "only an admin's receiver may contact",
        );
      }
      await receiver(shop, 'Update', `id: ${id}, input: { ${target('/local')}, token: null }`);
      expect(await deliveries()).toEqual([]);
      expect(
        (await shop.query('{ receivers { status { failure } } }')).receivers[0].status.failure,
      ).toContain('only an admin');
      expect((await receiver(fleet.app, 'Test', `input: { ${target('/admin')} }`)).delivered).toBe(true);
    } finally {
      settings.publicUrl = undefined;
    }
  });
});

test("an operator cannot push others' entries out of the audit trail", async () => {
  const busy = await signIn('shop', 'busy');
  const attempt = async (client) =>
    (await client.request('mutation { silenceDelete(id: 0) { deletedId } }')).errors?.[0].extensions.code;
  const database = fleet.app.nest.get(DataSource);
  await attempt(busy);
  await database.query(
    `INSERT INTO audit_entry (at, key_name, person_id, mutation, arguments, outcome)
     SELECT at, key_name, person_id, mutation, arguments, outcome FROM audit_entry, generate_series(1, 998)
     WHERE person_id = 'shop+busy'`,
  );
  expect([await attempt(busy), await attempt(busy), await attempt(await signIn('shop'))]).toEqual([
    undefined,
    'LIMIT_EXCEEDED',
    undefined,
  ]);
  await database.query(`UPDATE audit_entry SET at = at - interval '24 hours'`);
  expect(await attempt(busy)).toBeUndefined();
});
