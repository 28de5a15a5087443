import { afterEach, beforeAll, beforeEach, describe, expect, jest, test } from '@jest/globals';
import pg from 'pg';
import { LiveLimits } from '#core/live';
import { useFleets } from '../support/fleet.js';
import { object, pod, podStats } from '../support/objects.js';

const startFleet = useFleets();
const numbered = (prefix, count) =>
  Array.from({ length: count }, (_, index) => prefix + String(index).padStart(2, '0'));
const [NAMESPACES, NODES] = [numbered('team-', 100), numbered('node-', 10)];
let fleet, prod, limits, sent;

// In each of 100 namespaces: a Deployment with one pod, a service, a claim and an event.
beforeAll(async () => {
  fleet = await startFleet({ keep: true });
  limits = fleet.app.nest.get(LiveLimits);
  prod = await fleet.cluster('prod', { nodes: NODES });
  for (const [index, namespace] of NAMESPACES.entries()) {
    const [name, labels, node] = [`web-${namespace}`, { app: 'web' }, NODES[index % 10]];
    const spec = { selector: { matchLabels: labels } };
    const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
    for (const each of [
      { kind: 'Namespace', metadata: { name: namespace } },
      { ...object('Deployment', 'web', { namespace }), spec },
      { ...object('ReplicaSet', 'web-1', { namespace, labels, owner: 'Deployment/web' }), spec },
      pod(name, {
        namespace,
        labels,
        node,
        owner: 'ReplicaSet/web-1',
        requests: { cpu: '100m' },
        spec: { volumes },
      }),
      { ...object('Service', 'web', { namespace }), spec: { selector: labels } },
      object('PersistentVolumeClaim', 'data', { namespace }),
      { ...object('Event', 'e', { namespace }), involvedObject: { kind: 'Pod', namespace, name } },
    ])
      prod.api.apply(each);
  }
  for (const [place, node] of NODES.entries()) {
    const own = NAMESPACES.filter((_, index) => index % 10 === place);
    prod.pods[node] = (time) => own.map((namespace) => podStats(`web-${namespace}`, time, { namespace }));
  }
  await prod.register();
  // Paused, so that every request from here on is a live field's.
  await prod.update({ enabled: false });
  prod.api.intercept(/./, (request, _response, proceed) => {
    const resource = request.url.replace(/\?.*/, '').split('/').at(-1);
    sent.push(request.headers.accept.includes('PartialObjectMetadata') ? `names of ${resource}` : resource);
    return proceed();
  });
});

beforeEach(() => {
  sent = [];
  fleet.clock.advance(5000);
  prod.api.objects.maxPageSize = Infinity;
  Object.assign(limits, new LiveLimits());
});
afterEach(() => jest.restoreAllMocks());

const tally = () =>
  Object.fromEntries([...new Set(sent)].map((what) => [what, sent.filter((each) => each === what).length]));

test('100 pods in 100 namespaces, with all their links and metrics, take one request for each kind', async () => {
  const statements = jest.spyOn(pg.Client.prototype, 'query');
  const { pods } =
    await prod.get(`pods { totalCount items { namespace controller { name } workload { namespace component { name } }
    node { name requests { cpuCores } } services { namespace } claims { namespace } events { items { namespace } }
    containers { component { name } } component { livePod { namespace } metrics { cpu { usageCores { latest } } } } } }`);

  expect(pods.items).toEqual(
    NAMESPACES.map((namespace, index) => ({
      namespace,
      controller: { name: 'web-1' },
      workload: { namespace, component: { name: 'web' } },
      node: { name: NODES[index % 10], requests: { cpuCores: 1 } },
      services: [{ namespace }],
      claims: [{ namespace }],
      events: { items: [{ namespace }] },
      containers: [{ component: { name: 'main' } }],
      component: { livePod: { namespace }, metrics: { cpu: { usageCores: { latest: 0.1 } } } },
    })),
  );
  expect(sent.toSorted()).toEqual([
    'deployments',
    'events',
    'nodes',
    'persistentvolumeclaims',
    'pods',
    'replicasets',
    'services',
  ]);
  expect(statements.mock.calls.length).toBeLessThanOrEqual(12);
});

test('so do the links the other way', async () => {
  const selection = '{ items { pods { totalCount } } }';
  const reply = await prod.get(
    `workloads(kind: "Deployment") ${selection} services ${selection} claims ${selection} namespaces(filter: { search: "team" }) ${selection}`,
  );
  expect(Object.values(reply).flatMap(({ items }) => items)).toEqual(
    Array(400).fill({ pods: { totalCount: 1 } }),
  );
  expect(sent.toSorted()).toEqual([
    'deployments',
    'namespaces',
    'persistentvolumeclaims',
    'pods',
    'replicasets',
    'services',
  ]);
});

test("one pod's links read nothing wider than they need", async () => {
  await prod.get(
    'pod(namespace: "team-07", name: "web-team-07") { node { name } workload { name } events { totalCount } }',
  );
  expect(sent).toHaveLength(5);
  expect(prod.api.requests.slice(-5).filter(({ query }) => !query.fieldSelector)).toEqual([]);
});

describe('where lists take many pages', () => {
  beforeEach(() => void (prod.api.objects.maxPageSize = 10));

  test('reading stops once the page is full, and the total is free', async () => {
    const { pods } = await prod.get('pods(first: 15) { totalCount pageInfo { hasNextPage } }');
    expect(pods).toEqual({ totalCount: 100, pageInfo: { hasNextPage: true } });
    expect(tally()).toEqual({ pods: 2 });
  });

  test('with a selector, the rest is counted by its metadata, and only on demand', async () => {
    const field = 'pods(first: 5, filter: { labelSelector: "app" })';
    await prod.get(`${field} { items { name } }`);
    expect(tally()).toEqual({ pods: 1 });
    expect(await prod.get(`${field} { totalCount }`)).toEqual({ pods: { totalCount: 100 } });
    expect(tally()).toEqual({ pods: 1, 'names of pods': 9 });
  });

  test('a search reads in full only the first page and those with a match', async () => {
    const { pods } = await prod.get('pods(filter: { search: "m-77" }) { totalCount items { nodeName } }');
    expect(pods).toEqual({ totalCount: 1, items: [{ nodeName: 'node-07' }] });
    expect(tally()).toEqual({ pods: 3, 'names of pods': 9 });
  });

  test("a cursor outlasts the API server's tokens, and what lies before it is skimmed", async () => {
    const { endCursor } = (await prod.get('pods(first: 83) { pageInfo { endCursor } }')).pods.pageInfo;
    prod.api.expireWatches();
    fleet.clock.advance(3_600_000);
    sent = [];
    const { pods } = await prod.get(`pods(first: 2, after: "${endCursor}") { items { namespace nodeName } }`);
    expect(pods.items).toEqual([
      { namespace: 'team-83', nodeName: 'node-03' },
      { namespace: 'team-84', nodeName: 'node-04' },
    ]);
    expect(tally()).toEqual({ pods: 2, 'names of pods': 8 });
  });

  test('many links share the long list, and a few take narrow ones', async () => {
    const claims = async (first) =>
      (await prod.get(`pods(first: ${first}) { items { claims { namespace } } }`)).pods.items.map(
        ({ claims }) => claims[0].namespace,
      );
    expect(await claims(100)).toEqual(NAMESPACES);
    expect(tally().persistentvolumeclaims).toBe(10);

    sent = [];
    fleet.clock.advance(5000);
    expect(await claims(4)).toEqual(NAMESPACES.slice(0, 4));
    expect(tally().persistentvolumeclaims).toBe(1 + 4);
  });

  test('a few lookups by name do not read a list of many more objects', async () => {
    prod.api.objects.maxPageSize = 30;
    const others = numbered('other-', 40).map((name) => pod(name, { namespace: 'team-99' }));
    for (const each of others) prod.api.apply(each);
    const lookups = NAMESPACES.slice(0, 4).map(
      (namespace, index) =>
        `p${index}: pod(namespace: "${namespace}", name: "web-${namespace}") { namespace }`,
    );
    const found = await prod.get(lookups.join(' '));
    for (const { metadata } of others) prod.api.remove('Pod', 'team-99', metadata.name);
    expect(Object.values(found).map(({ namespace }) => namespace)).toEqual(NAMESPACES.slice(0, 4));
    expect(prod.api.requests.slice(-4).filter(({ query }) => !query.fieldSelector)).toEqual([]);
  });

  test('past the limit on a list, a search is refused but links still answer', async () => {
    Object.assign(limits, { objectsInList: 30, namesInList: 50 });
    const { data, errors } =
      await prod.request(`a: pods(image: "none") { totalCount } b: pods(filter: { search: "none" }) { totalCount }
      nodes { items { podCount } }`);
    expect(data.cluster).toEqual({ a: null, b: null, nodes: { items: Array(10).fill({ podCount: 10 }) } });
    expect(errors.map(({ extensions, message }) => `${extensions.code} ${message}`).sort()).toEqual([
      expect.stringMatching(/^LIMIT_EXCEEDED .* 30 pods .* namespace/),
      expect.stringMatching(/^LIMIT_EXCEEDED .* 50 pods /),
    ]);
  });

  test('pods of too many nodes are refused before any node is asked about', async () => {
    const { totalCount } = (await prod.get('pods(first: 1) { totalCount }')).pods;
    Object.assign(limits, { objectsInList: 30, objectsSearched: 5 * totalCount });
    const before = prod.api.requests.length;
    const { errors } = await prod.request('nodes { items { pods { items { name } } } }');
    expect(errors).toMatchObject([
      { extensions: { code: 'LIMIT_EXCEEDED' }, message: expect.stringContaining('at most 5 objects') },
    ]);
    expect(prod.api.requests.slice(before).filter(({ query }) => query.fieldSelector)).toEqual([]);
    expect((await prod.get('nodes(first: 5) { items { pods { totalCount } } }')).nodes.items).toEqual(
      Array(5).fill({ pods: { totalCount: 10 } }),
    );
  });
});

test('links that go round in circles meet the limit on a reply', async () => {
  limits.objectsInReply = 500;
  const { errors } = await prod.request('pods { items { node { pods { items { name } } } } }');
  expect(errors).toHaveLength(60);
  expect(errors[0]).toMatchObject({
    extensions: { code: 'LIMIT_EXCEEDED' },
    message: expect.stringContaining('500 live objects'),
  });
});
