import { GraphQLSchemaHost } from '@nestjs/graphql';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { partition } from 'es-toolkit';
import { buildSchema, graphql, isInputObjectType } from 'graphql';
import { Gate } from '#features/auth';
import { accessDeclaredOn, accessOfField, ADMIN_RIGHTS } from '#platform/api';
import { accessOverview, objectTypesOf } from '../support/access-overview.js';
import { alertingOf } from '../support/alerting.js';
import { FakeLogs } from '../support/fake-logs.js';
import { eventually, iso, SO_FAR, useFleets } from '../support/fleet.js';
import { graphqlClient } from '../support/graphql-client.js';
import { createKey } from '../support/keys.js';
import { disk, MIB, node, object, pod, podStats } from '../support/objects.js';
import { setPrice } from '../support/prices.js';
import { everyQuery } from '../support/schema-walk.js';
import { signedInSocket } from '../support/socket-client.js';
import { person, useSessionSettings } from '../support/people.js';
import { setRoleBindings } from '../support/role-bindings.js';

const startFleet = useFleets();
const sessionSettings = useSessionSettings();
const LEVELS = ['CLUSTER', 'NODE', 'NAMESPACE', 'WORKLOAD', 'POD', 'CONTAINER', 'CLAIM'];
let fleet, schema, prod, vault, edge;

/** One of everything, named after its namespace: live, in history, with an incident, an alert and a rollout. */
function furnish(cluster, namespaces, image = 'v1') {
  const logs = (cluster.logs ??= new FakeLogs(cluster.api));
  for (const namespace of namespaces) {
    const [name, labels] = [`${namespace}-app`, { app: namespace }];
    const template = { spec: { containers: [{ name: 'main', image }] } };
    cluster.api.apply({
      ...object('StatefulSet', name, { namespace }),
      spec: { selector: { matchLabels: labels }, template },
    });
    if (image !== 'v1') continue;
    const spec = { volumes: [{ name: 'v', persistentVolumeClaim: { claimName: name } }] };
    const made = pod(`${name}-0`, { namespace, labels, spec, owner: `StatefulSet/${name}` });
    const terminated = {
      exitCode: 1,
      message: `quoted ${namespace} password`,
      startedAt: iso(-9),
      finishedAt: iso(0),
    };
    made.status.containerStatuses = [
      { name: 'main', restartCount: 1, state: { running: {} }, lastState: { terminated } },
    ];
    logs
      .addPod(`${name}-1`, { namespace, labels, owner: `StatefulSet/${name}` })
      .main.start()
      .write(`logged ${namespace} password`);
    for (const item of [
      made,
      { kind: 'Namespace', metadata: { name: namespace } },
      { ...object('Service', name, { namespace }), spec: { selector: labels, ports: [{ port: 80 }] } },
      object('PersistentVolumeClaim', name, { namespace }),
      {
        ...object('Event', name, { namespace }),
        involvedObject: { kind: 'Pod', namespace, name: `${name}-0`, uid: made.metadata.uid },
        message: `Readiness probe failed: ${namespace} password`,
      },
      { ...object('Event', `${name}-node`, { namespace }), involvedObject: { kind: 'Node', name: 'a' } },
    ])
      cluster.api.apply(item);
  }
  const volume = (time, name) => [{ ...disk(time, MIB), name: 'v', pvcRef: { name } }];
  cluster.pods.a = (time) =>
    namespaces.map((namespace) =>
      podStats(`${namespace}-app-0`, time, {
        namespace,
        override: { volume: volume(time, `${namespace}-app`) },
      }),
    );
}

const viewer = async (limits) => {
  const { secret } = await createKey(fleet, { name: JSON.stringify(limits), ...limits });
  return { secret, ...graphqlClient(fleet.app.url, secret) };
};

beforeAll(async () => {
  fleet = await startFleet({ keep: true, ...sessionSettings });
  ({ schema } = fleet.app.nest.get(GraphQLSchemaHost));
  [prod, vault] = [await fleet.cluster('prod'), await fleet.cluster('hidden-vault')];
  edge = await fleet.cluster('edge');
  for (const level of ['NODE', 'POD'])
    await alertingOf(fleet).create({ name: level, level, metric: 'MEMORY_WORKING_SET_BYTES', threshold: 1 });
  for (const [cluster, namespaces] of [
    [prod, ['hidden', 'lab', 'shop']],
    [vault, ['shop']],
    [edge, ['web']],
  ]) {
    furnish(cluster, namespaces);
    const rack = cluster === edge ? 'open-rack' : 'hidden-rack';
    cluster.api.apply(node('a', { labels: { rack, agentpool: 'general' } }));
    await cluster.register({ labels: [{ key: 'site', value: cluster.name }] });
    await cluster.change(() => furnish(cluster, namespaces, 'v2'));
  }
  await fleet.app.query(`mutation { silenceCreate(input: {
    duration: "1d", comment: "Moving hidden-vault", filter: { labelSelector: "app in (shop, hidden)" }
  }) { silence { id } } }`);
  const otherTeam = await viewer({ role: 'OPERATOR', namespaces: ['hidden'] });
  await otherTeam.query(`mutation {
    alertRuleCreate(input: { name: "hidden rule", level: POD, metric: MEMORY_WORKING_SET_BYTES, threshold: 1 }) { rule { id } }
    silenceCreate(input: { duration: "1h", comment: "hidden work" }) { silence { id } }
    receiverCreate(input: { name: "hidden hook", kind: WEBHOOK, url: "${sessionSettings.oidcIssuer}", enabled: false }) { receiver { id } }
  }`);
  await setRoleBindings(fleet.app, [
    { groups: ['shop'], role: 'OPERATOR', clusters: ['PROD'], namespaces: ['shop'] },
    { groups: ['edge'], role: 'VIEWER', clusterSelector: 'site=edge', logs: true },
    { groups: ['lab'], role: 'VIEWER', clusters: ['prod'], namespaces: ['lab'], logs: true },
    { groups: ['hidden'], role: 'ADMIN' },
  ]);
  await setPrice(fleet, { nodeSelector: 'rack=hidden-rack', nodeHour: 1 });
  await fleet.rounds(1);
});

describe('the policy', () => {
  test('is as last reviewed; after a deliberate change, update the snapshot with jest -u', () => {
    expect(accessOverview(schema)).toMatchSnapshot();
  });

  test('is declared on every type', () => {
    const undeclared = objectTypesOf(schema).filter((type) => !accessDeclaredOn(type).access);
    expect(undeclared.map(({ name }) => name).sort()).toEqual(['Mutation', 'Query', 'Subscription']);
  });

  test('is declared on every field that a viewer could reach', () => {
    const undeclared = objectTypesOf(schema)
      .filter((type) => type.name !== 'Mutation' && accessDeclaredOn(type).access !== 'admin')
      .flatMap((type) =>
        Object.values(type.getFields())
          .filter((field) => !accessOfField(type, field))
          .map((field) => `${type.name}.${field.name}`),
      );
    expect(undeclared).toEqual([]);
  });

  test('is declared on no field of an input, where the gate would not enforce it', () => {
    const fields = Object.values(schema.getTypeMap())
      .filter(isInputObjectType)
      .flatMap((type) => Object.values(type.getFields()));
    expect(fields.filter((field) => accessDeclaredOn(field).access).map(({ name }) => name)).toEqual([]);
  });

  test("@AllFields opens a class's own and inherited fields, but none that a resolver adds", () => {
    const levelOf = (name) => accessOfField(schema.getType('Pod'), { name, extensions: {} });
    expect(['phase', 'uid', 'events'].map(levelOf)).toEqual(['viewer', 'viewer', undefined]);
  });

  test.each(['String', '[Int]', 'Label'])('closes a new field of type %s to viewers', async (type) => {
    const small = buildSchema(`type Query { permissions: Permissions } type Label { key: String }
      type Permissions { name: String, added: ${type} }`);
    const [query, permissions, label] = ['Query', 'Permissions', 'Label'].map((name) => small.getType(name));
    for (const element of [
      query.getFields().permissions,
      permissions,
      permissions.getFields().name,
      label,
      label.getFields().key,
    ])
      element.extensions = { access: 'viewer' };
    const guarded = new Gate(null).guard(small);
    const ask = (isAdmin) =>
      graphql({
        schema: guarded,
        source: `{ permissions { name added ${type === 'Label' ? '{ key }' : ''} } }`,
        rootValue: { permissions: { name: 'key' } },
        contextValue: { caller: { ...ADMIN_RIGHTS, isAdmin } },
      });
    expect((await ask(false)).errors.map(({ message }) => message)).toEqual(['added needs an admin key.']);
    expect((await ask(true)).errors).toBeUndefined();
  });
});

describe('along every field of the schema', () => {
  let queries;
  const ask = async (client) => {
    const replies = [];
    for (const query of queries) replies.push({ ...query, ...(await client.request(query.text)) });
    return replies;
  };
  const mentioning = (replies, pattern) => [
    ...new Set(
      replies
        .filter(({ data, errors }) => pattern.test(JSON.stringify([data, errors])))
        .map(({ field }) => field),
    ),
  ];
  const miscounted = (replies) => {
    const pages = [];
    JSON.stringify(
      replies,
      (_, value) => (value?.items && 'totalCount' in value && pages.push(value), value),
    );
    return pages.filter(({ items, totalCount }) => totalCount !== items.length);
  };
  const codes = (replies) => [
    ...new Set(replies.flatMap(({ errors = [] }) => errors.map(({ extensions }) => extensions.code))),
  ];

  beforeAll(async () => {
    const { incidents, clusters } = await fleet.app.query(`{ incidents(range: ${SO_FAR}) { items { id } }
      clusters { ${LEVELS.map((level) => `${level}: components(level: ${level}) { items { id } }`).join(' ')} } }`);
    const ids = ({ items }) => items.map(({ id }) => `id: ${id}`);
    const atLevels = (more = '') => LEVELS.map((level) => `level: ${level} ${more}`);
    const inEach = (make) =>
      ['shop', 'hidden', 'web'].map((namespace) => `namespace: "${namespace}" ${make(`${namespace}-app`)}`);
    const ranked = 'rankBy: { metric: STORAGE_USED_BYTES }';
    const ARGUMENTS = {
      'Query.cluster': [prod, vault, edge].map(({ id }) => `id: ${id}`),
      'Query.clusterCreateErrors': ['input: { name: "new", connection: {} }'],
      'Query.top': atLevels(ranked),
      'Query.metrics': [...atLevels(), ...atLevels(ranked)],
      'Query.search': ['text: "app"'],
      'Query.incident': ids(incidents),
      'Query.usage': ['groupBy: [CLUSTER, WORKLOAD]', 'groupBy: POOL', 'groupBy: POOL shareIdle: true'],
      'Query.groups': [
        ...atLevels('by: ["cluster"]'),
        ...['NAMESPACE', 'CLAIM'].map((level) => `level: ${level} by: ["namespace"]`),
        ...['WORKLOAD', 'POD', 'CONTAINER'].map((level) => `level: ${level} by: ["workload", "label:app"]`),
        ...['NODE', 'POD'].map((level) => `level: ${level} by: ["node-label:rack"]`),
        'level: NODE by: ["pool"]',
        'level: NODE by: ["label:rack"]',
      ],
      'Query.alertRulePreview': ['input: { level: POD, metric: MEMORY_WORKING_SET_BYTES, threshold: 1 }'],
      'Cluster.component': clusters.flatMap((cluster) => Object.values(cluster).flatMap(ids)),
      'Cluster.components': atLevels(),
      'Cluster.metrics': [...atLevels(), ...atLevels(ranked)],
      'Cluster.node': ['name: "a"'],
      'Cluster.pod': inEach((name) => `name: "${name}-1"`),
      'Cluster.pods': ['', 'filter: { namespace: "hidden" }', 'node: "a"'],
      'Cluster.workload': inEach((name) => `kind: "StatefulSet" name: "${name}"`),
      'Component.readings': ['resource: CPU'],
      'MetricsPage.column': ['metric: STORAGE_USED_BYTES'],
    };
    // A new field with a required argument fails here, as an invalid query, until it has values above.
    const argumentsOf = (type, field) => ARGUMENTS[`${type.name}.${field.name}`] ?? [''];
    queries = everyQuery(schema, argumentsOf, ({ name }) => ({ Component: 7, Pod: 3 })[name] ?? 1);
  });

  test('an admin finds what is hidden from the others, so the walk can tell', async () => {
    const replies = await ask(fleet.app);
    expect(codes(replies)).toEqual([]);
    expect(mentioning(replies, /hidden/).length).toBeGreaterThan(35);
    expect(mentioning(replies, /password/)).toEqual(
      expect.arrayContaining(['MergedLog.lines', 'Container.logs', 'Query.incidents']),
    );
  });

  test.each([
    ['VIEWER', ['shop']],
    ['OPERATOR', ['lab', 'shop']],
  ])('the %s of %j in one cluster gets nothing else, no node and no log', async (role, namespaces) => {
    const replies = await ask(await viewer({ role, clusterIds: [prod.id], namespaces }));
    expect(
      mentioning(replies, /hidden|password|"level":"(NODE|CLUSTER)"|"(ClusterNode|NodePool|SYSTEM|IDLE)"/),
    ).toEqual([]);
    expect(codes(replies)).toEqual(['FORBIDDEN']);
    expect(mentioning(replies, /shop-app/).length).toBeGreaterThan(30);
    expect(miscounted(replies)).toEqual([]);
  });

  test('a whole cluster with logs, and a namespace of another without, do not widen each other', async () => {
    const replies = await ask(await person(fleet.app, ['shop', 'edge']));
    expect(mentioning(replies, /hidden|lab-app|shop password/)).toEqual([]);
    expect(codes(replies)).toEqual(['FORBIDDEN']);
    expect(miscounted(replies)).toEqual([]);
    expect(mentioning(replies, /shop-app/).length).toBeGreaterThan(30);
    expect(mentioning(replies, /web-app/).length).toBeGreaterThan(15);
    expect(mentioning(replies, /web password/)).toContain('Query.incidents');
  });

  test('a viewer of the whole fleet is refused only logs and what is for admins', async () => {
    const replies = await ask(await viewer({}));
    expect(mentioning(replies, /password/)).toEqual([]);
    const refused = new Set(replies.flatMap(({ errors = [] }) => errors.map(({ message }) => message)));
    expect([...refused].sort()).toEqual([
      'apiKeys needs an admin key.',
      'auditTrail needs an admin key.',
      'clusterCreateErrors needs an admin key.',
      'configFile needs an admin key.',
      'logs needs a key that may read logs.',
      'receivers needs an admin key, or the role OPERATOR.',
      'remoteWrite needs an admin key.',
      'roleBindings needs an admin key.',
      'sessions needs an admin key.',
    ]);
  });
});

test('a viewer can run no mutation, and cannot search what it cannot read', async () => {
  const { request } = await viewer({ namespaces: ['lab'] });
  const context = {
    caller: {
      isAdmin: false,
      grants: [{ clusterIds: null, namespaces: null, readsLogs: true, operates: false }],
    },
  };
  for (const { resolve } of Object.values(schema.getMutationType().getFields())) {
    expect(() => resolve(undefined, {}, context, {})).toThrow('needs an admin key');
  }
  expect((await request(`mutation { clusterDelete(id: ${prod.id}) { deletedId } }`)).errors).toMatchObject([
    { extensions: { code: 'FORBIDDEN' } },
  ]);
  expect((await request('{ incidents(search: "password") { totalCount } }')).errors[0].message).toBe(
    'search needs a key that may read logs.',
  );
  expect((await request('{ permissions { role clusterIds namespaces logs } }')).data.permissions).toEqual({
    role: 'VIEWER',
    clusterIds: null,
    namespaces: ['lab'],
    logs: false,
  });
});

test('an operator can run only the mutations of alerting', () => {
  const grants = [{ clusterIds: null, namespaces: null, readsLogs: true, operates: true }];
  const [open, closed] = partition(
    Object.values(schema.getMutationType().getFields()),
    (field) => accessDeclaredOn(field).access === 'operator',
  );
  expect(open.map(({ name }) => name).join(' ')).toBe(
    'alertRuleCreate alertRuleDelete alertRuleUpdate receiverCreate receiverDelete receiverTest receiverUpdate silenceCreate silenceDelete',
  );
  for (const { resolve } of closed)
    expect(() => resolve(undefined, {}, { caller: { isAdmin: false, grants } }, {})).toThrow(
      'needs an admin key.',
    );
});

test('several bindings show the sum of what each shows alone, in totals, rankings and exports', async () => {
  const lists = `{
    top(level: NAMESPACE, rankBy: { metric: MEMORY_WORKING_SET_BYTES }, range: ${SO_FAR}) { component { id } }
    nodes: metrics(level: NODE, range: ${SO_FAR}) { items { component { id } } }
    totals: metrics(level: CLUSTER, range: ${SO_FAR}) { items { component { id } } }
    groups(level: POD, by: ["cluster", "namespace"], range: ${SO_FAR}) { items { values memory { workingSetBytes { average } } } }
    racks: groups(level: POD, by: ["cluster", "pool"], range: ${SO_FAR}) { items { values } }
    alerts { items { id } } timeline(range: ${SO_FAR}) { items { id } } rollouts(range: ${SO_FAR}) { items { id } }
    incidents(range: ${SO_FAR}) { items { id } } search(text: "app") { items: components { id } }
  }`;
  const paths = [
    '/export/metrics.csv?level=POD&metric=STORAGE_USED_BYTES',
    '/export/usage.csv?groupBy=CLUSTER,NAMESPACE',
    '/export/recommendations.csv',
    '/prometheus/prod',
    '/prometheus/edge',
  ];
  const seenBy = async (groups) => {
    const client = await person(fleet.app, groups);
    const rows = Object.entries(await client.query(lists)).flatMap(([name, list]) =>
      (list.items ?? list).map((item) => `${name} ${JSON.stringify(item)}`),
    );
    for (const path of paths) {
      const reply = await client.get(path);
      if (reply.ok) rows.push(...(await reply.text()).split('\n').map((line) => `${path} ${line}`));
    }
    return rows;
  };
  const [shop, whole] = [await seenBy(['shop']), await seenBy(['edge'])];
  expect(new Set(await seenBy(['shop', 'edge']))).toEqual(new Set([...shop, ...whole]));
  expect([shop.join(), whole.join()]).toEqual([
    expect.stringContaining('shop-app'),
    expect.stringContaining('web-app'),
  ]);
});

test('logs in one namespace give none in another of the same cluster, to read, search or follow', async () => {
  const client = await person(fleet.app, ['shop', 'lab']);
  const { data, errors } = await client.request(`{ cluster(id: ${prod.id}) {
    ${['shop', 'lab'].map((name) => `${name}: pod(namespace: "${name}", name: "${name}-app-1") { logs { lines { text } } }`).join(' ')}
    events { items { message } }
    all: incidents(range: ${SO_FAR}) { totalCount items { message } }
    found: incidents(range: ${SO_FAR}, search: "password") { totalCount items { message } } } }`);
  expect(errors.map(({ message }) => message)).toEqual([
    'logs needs permission to read logs in that namespace.',
  ]);
  expect(data.cluster).toMatchObject({
    shop: { logs: null },
    lab: { logs: { lines: [{ text: 'logged lab password' }] } },
    all: { totalCount: 2 },
    found: { totalCount: 1, items: [{ message: 'quoted lab password' }] },
  });
  expect(data.cluster.events.items).toContainEqual({ message: 'Readiness probe failed: lab password' });
  expect(JSON.stringify(data)).not.toContain('shop password');

  const socket = await client.socket();
  const follow = (name) =>
    socket.start(
      `subscription { logs(clusterId: ${prod.id}, namespace: "${name}", pod: "${name}-app-1") { lines { text } } }`,
    );
  expect((await follow('shop').errors())[0].extensions.code).toBe('FORBIDDEN');
  const allowed = follow('lab');
  expect((await eventually(() => allowed.results()[0])).data.logs.lines).toHaveLength(1);
  socket.socket.terminate();
});

test('a limited viewer learns that an alert is silenced, but not what else the silence names', async () => {
  const silenceFor = async (limits) => {
    const { request } = await viewer({ ...limits, logs: false });
    const { data } = await request('{ alerts { items { silence { comment filter { labelSelector } } } } }');
    return data.alerts.items.findLast(({ silence }) => silence).silence;
  };
  expect(await silenceFor({})).toMatchObject({ comment: 'Moving hidden-vault' });
  expect(await silenceFor({ namespaces: ['shop'] })).toEqual({
    comment: null,
    filter: { labelSelector: null },
  });
});

test('subscriptions keep to the same limits', async () => {
  const follow = (socket, { id }, namespace) =>
    socket.start(
      `subscription { logs(clusterId: ${id}, namespace: "${namespace}", pod: "${namespace}-app-1") { lines { text } } }`,
    );
  const reader = await signedInSocket(
    fleet.app.url,
    (await viewer({ clusterIds: [prod.id], namespaces: ['shop'], logs: true })).secret,
  );
  const other = await signedInSocket(fleet.app.url, (await viewer({ clusterIds: [prod.id] })).secret);

  const allowed = follow(reader, prod, 'shop');
  expect((await eventually(() => allowed.results()[0])).data.logs.lines).toEqual([
    { text: 'logged shop password' },
  ]);
  expect((await follow(reader, prod, 'hidden').errors())[0].message).toBe(
    'That namespace has no Pod of that name.',
  );
  expect((await follow(reader, vault, 'shop').errors())[0].message).toBe('No cluster has that id.');
  const refused = follow(other, prod, 'shop');
  expect(await eventually(() => refused.results()[0])).toMatchObject({
    errors: [{ extensions: { code: 'FORBIDDEN' } }],
  });

  const rounds = reader.start(
    'subscription { roundFinished { name components(level: NAMESPACE) { items { name } } } }',
  );
  expect(
    (await reader.start(`subscription { roundFinished(clusterId: ${vault.id}) { name } }`).errors())[0]
      .message,
  ).toBe('No cluster has that id.');
  await fleet.rounds(1);
  await eventually(() => rounds.results().length > 0);
  await reader.request();
  expect(rounds.results()).toEqual([
    { data: { roundFinished: { name: 'prod', components: { items: [{ name: 'shop' }] } } } },
  ]);
  for (const { socket } of [reader, other]) socket.terminate();
});

test('so do exports, and every HTTP route that is not a public one needs a key', async () => {
  const { secret } = await viewer({ clusterIds: [prod.id], namespaces: ['shop'], expiresIn: '1d' });
  const get = (path, key = secret) =>
    fetch(fleet.app.url + path, { headers: { authorization: `Bearer ${key}` } });
  const metrics = (level, more = '') => `/export/metrics.csv?level=${level}&metric=STORAGE_USED_BYTES${more}`;
  const paths = [
    metrics('POD'),
    metrics('CLAIM', '&rankBy=STORAGE_USED_BYTES'),
    '/export/usage.csv?groupBy=CLUSTER,WORKLOAD',
    '/export/recommendations.csv',
    '/prometheus/prod',
  ];
  for (const path of paths) {
    const text = await (await get(path)).text();
    expect([
      path,
      text.includes('shop-app'),
      /hidden|SYSTEM|^node_|^kubetide_(node|cluster)_/m.exec(text)?.[0],
    ]).toEqual([path, true, undefined]);
  }
  expect((await (await get(metrics('NODE'))).text()).trim().split('\n')).toHaveLength(1);
  expect((await get(metrics('POD', '&cluster=hidden-vault'))).status).toBe(400);
  expect((await get('/prometheus/hidden-vault')).status).toBe(404);

  const routes = fleet.app.nest
    .getHttpAdapter()
    .getInstance()
    .router.stack.flatMap(({ route }) => route?.path ?? []);
  const open = [];
  for (const route of routes) if ((await get(route, 'wrong')).status !== 401) open.push(route);
  expect(open).toEqual([
    '/healthz',
    '/readyz',
    '/auth/session',
    '/auth/sign-in',
    '/auth/callback',
    '/auth/sign-out',
  ]);
  expect(routes).toContain('/prometheus/:cluster');
});
