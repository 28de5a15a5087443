import { beforeAll, describe, expect, test } from '@jest/globals';
import { ReplyCache } from '../../libs/core/live/src/reading/reply-cache.js';
import { useFleets } from '../support/fleet.js';
import { disk, GIB, MIB, node, object, pod, podStats } from '../support/objects.js';

const startFleet = useFleets();
const SECRET = 'hunter2';
const web = { app: 'web' };
const at = (minute) => `2026-03-02T09:${minute}:00.000Z`;
let fleet, prod;

const secretive = {
  name: 'main',
  image: 'shop/Web:2',
  command: [SECRET],
  env: [{ name: 'PASSWORD', value: SECRET }],
  resources: { requests: { cpu: '100m', memory: '64Mi' }, limits: { memory: '128Mi' } },
};

function workload(kind, name, { spec = {}, status = {}, ...options } = {}) {
  const selector = { matchLabels: options.labels };
  return {
    ...object(kind, name, options),
    spec: { selector, template: { spec: { containers: [secretive] } }, ...spec },
    status,
  };
}

function event(name, involvedObject, rest) {
  const { metadata } = object('Event', name, { namespace: involvedObject.namespace ?? 'default' });
  return { kind: 'Event', metadata, involvedObject, type: 'Normal', ...rest };
}

function shopObjects() {
  const about = { apiVersion: 'v1', kind: 'Pod', namespace: 'shop' };
  const crashed = { exitCode: 137, reason: 'OOMKilled', finishedAt: at(10), message: SECRET };
  return [
    { kind: 'Namespace', metadata: { name: 'shop' }, status: { phase: 'Active' } },
    workload('Deployment', 'web', {
      labels: web,
      spec: { replicas: 2 },
      status: { replicas: 2, readyReplicas: 1 },
    }),
    workload('ReplicaSet', 'web-new', { labels: web, owner: 'Deployment/web' }),
    workload('ReplicaSet', 'web-old', { labels: web, owner: 'Deployment/web' }),
    workload('ReplicaSet', 'canary-1', { owner: 'argoproj.io/v1alpha1/Rollout/canary' }),
    workload('StatefulSet', 'web', { spec: { replicas: 0 } }),
    workload('DaemonSet', 'agent', { status: { desiredNumberScheduled: 2, numberReady: 2 } }),
    {
      ...object('CronJob', 'report'),
      spec: { schedule: '0 * * * *', jobTemplate: {} },
      status: { active: [{}] },
    },
    workload('Job', 'report-1', {
      owner: 'CronJob/report',
      status: { succeeded: 1, conditions: [{ type: 'Complete', status: 'True' }] },
    }),
    {
      ...pod('web-1', {
        labels: web,
        owner: 'ReplicaSet/web-new',
        annotations: { 'kubectl.kubernetes.io/last-applied-configuration': SECRET },
        spec: {
          initContainers: [
            { name: 'setup', image: 'tools', args: [SECRET], resources: { requests: { cpu: '500m' } } },
            { name: 'proxy', image: 'envoy', restartPolicy: 'Always' },
          ],
          containers: [secretive],
          volumes: [
            { name: 'data', persistentVolumeClaim: { claimName: 'data' } },
            { name: 'scratch', ephemeral: { volumeClaimTemplate: {} } },
            { name: 'key', secret: { secretName: SECRET } },
          ],
        },
      }),
      status: {
        phase: 'Running',
        podIP: '10.0.0.7',
        qosClass: 'Burstable',
        containerStatuses: [
          {
            name: 'main',
            imageID: 'shop/web@sha256:ab',
            ready: false,
            restartCount: 3,
            state: { waiting: { reason: 'CrashLoopBackOff', message: 'back-off\n\u001b5m' } },
            lastState: { terminated: crashed },
          },
        ],
      },
    },
    {
      ...pod('web-2', { labels: web, owner: 'ReplicaSet/web-old', node: 'b', limits: { cpu: '1' } }),
      status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] },
    },
    pod('stray', { labels: { ...web, tier: 'debug' }, requests: { cpu: '200m' } }),
    pod('canary-1-x', { owner: 'ReplicaSet/canary-1', node: null, phase: 'Pending' }),
    pod('report-1-x', { owner: 'Job/report-1', phase: 'Succeeded', requests: { cpu: '2' } }),
    pod('volcano', { owner: 'batch.volcano.sh/v1alpha1/Job/report-1', phase: 'Failed' }),
    pod('etcd-a', {
      namespace: 'kube-system',
      owner: 'Node/a',
      annotations: { 'kubernetes.io/config.hash': 'hash' },
    }),
    {
      ...object('Service', 'web'),
      spec: {
        type: 'LoadBalancer',
        clusterIP: '10.1.0.1',
        selector: web,
        ports: [{ port: 80, targetPort: 'http' }],
      },
      status: { loadBalancer: { ingress: [{ hostname: 'lb.example' }] } },
    },
    { ...object('Service', 'manual'), spec: { type: 'ClusterIP', clusterIP: 'None' } },
    {
      ...object('PersistentVolumeClaim', 'data'),
      spec: { resources: { requests: { storage: '1Gi' } }, volumeName: 'pv-1' },
      status: { phase: 'Bound', capacity: { storage: '2Gi' } },
    },
    object('PersistentVolumeClaim', 'web-1-scratch'),
    event('e1', { ...about, name: 'web-1', uid: 'uid-web-1' }, { reason: 'Pulled', lastTimestamp: at(20) }),
    event(
      'e2',
      { ...about, name: 'web-1', uid: 'uid-web-1', fieldPath: 'spec.containers{main}' },
      {
        type: 'Warning',
        reason: 'BackOff',
        eventTime: at(15),
        series: { count: 4, lastObservedTime: at(50) },
      },
    ),
    event('e3', { ...about, name: 'web-1', uid: 'earlier' }, { reason: 'a,b=c\\', lastTimestamp: at(10) }),
    event('e4', { kind: 'Node', name: 'a', uid: 'a' }, { reason: 'Rebooted', lastTimestamp: at(30) }),
    event(
      'e5',
      { ...about, namespace: 'kube-system', name: 'etcd-a', uid: 'hash' },
      { reason: 'Started', lastTimestamp: at(30) },
    ),
    event(
      'e6',
      { ...about, apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
      { reason: 'Scaled', lastTimestamp: at(40) },
    ),
  ];
}

beforeAll(async () => {
  fleet = await startFleet({ keep: true });
  prod = await fleet.cluster('prod', { nodes: ['a', 'b'] });
  const b = node('b', { ready: false, labels: { 'node-role.kubernetes.io/control-plane': '' } });
  b.status.allocatable.pods = '110';
  prod.api.apply({ ...b, spec: { unschedulable: true, taints: [{ key: 'gpu', effect: 'NoSchedule' }] } });
  for (const each of shopObjects()) prod.api.apply(each);
  prod.pods.a = (time) => [
    podStats('web-1', time, {
      override: {
        volume: [{ ...disk(time, MIB), name: 'data', pvcRef: { namespace: 'shop', name: 'data' } }],
      },
    }),
    podStats('etcd-a', time, { namespace: 'kube-system', uid: 'hash' }),
    podStats('stray', time, { uid: 'an-earlier-stray' }),
  ];
  await prod.register();
});

const NAMES = '{ items { name } }';
const names = (page) => (page.items ?? page).map(({ name }) => name);
const listed = async (field) => names((await prod.get(`page: ${field} ${NAMES}`)).page);
const podNamed = async (name, selection, namespace = 'shop') =>
  (await prod.get(`pod(namespace: "${namespace}", name: "${name}") { ${selection} }`)).pod;
const workloadNamed = async (kind, name, selection) =>
  (await prod.get(`workload(kind: "${kind}", namespace: "shop", name: "${name}") { ${selection} }`)).workload;

describe('fields', () => {
  test('the version', async () => {
    expect(await prod.get('kubernetesVersion')).toEqual({ kubernetesVersion: 'v1.34.3' });
  });

  test('a pod and its containers', async () => {
    const { containers, ...rest } = await podNamed(
      'web-1',
      `phase status restarts readyContainers totalContainers ip qosClass nodeName createdAt owner { kind name }
       requests { cpuCores memoryBytes } limits { memoryBytes }
       containers { name role image imageId state message restarts limits { cpuCores memoryBytes }
                    lastTermination { reason exitCode startedAt finishedAt } }`,
    );
    expect(rest).toEqual({
      phase: 'RUNNING',
      status: 'CrashLoopBackOff',
      restarts: 3,
      readyContainers: 0,
      totalContainers: 2,
      ip: '10.0.0.7',
      qosClass: 'Burstable',
      nodeName: 'a',
      createdAt: '2026-01-01T00:00:00.000Z',
      owner: { kind: 'ReplicaSet', name: 'web-new' },
      requests: { cpuCores: 0.5, memoryBytes: 64 * MIB },
      limits: { memoryBytes: null },
    });
    expect(containers).toMatchObject([
      { name: 'setup', role: 'INIT', state: null, restarts: null, imageId: null, lastTermination: null },
      { name: 'proxy', role: 'SIDECAR' },
      {
        role: 'REGULAR',
        image: 'shop/Web:2',
        imageId: 'shop/web@sha256:ab',
        state: 'WAITING',
        message: 'back-off 5m',
        limits: { cpuCores: null, memoryBytes: 128 * MIB },
        lastTermination: { reason: 'OOMKilled', exitCode: 137, startedAt: null, finishedAt: at(10) },
      },
    ]);
  });

  test('nodes add up their unfinished pods', async () => {
    const { nodes } =
      await prod.get(`nodes { items { status ready cordoned roles podCapacity podCount taints { key value }
      allocatable { memoryBytes } requests { cpuCores memoryBytes } limits { cpuCores memoryBytes } } }`);
    expect(nodes.items).toMatchObject([
      {
        status: 'Ready',
        podCapacity: null,
        podCount: 3,
        allocatable: { memoryBytes: 8 * GIB },
        requests: { cpuCores: 0.7, memoryBytes: 64 * MIB },
        limits: { cpuCores: null, memoryBytes: 128 * MIB },
      },
      {
        status: 'NotReady,SchedulingDisabled',
        ready: false,
        cordoned: true,
        roles: ['control-plane'],
        podCapacity: 110,
        taints: [{ key: 'gpu', value: null }],
        requests: { cpuCores: 0, memoryBytes: 0 },
        limits: { cpuCores: 1 },
      },
    ]);
  });

  test('without a kind, workloads are those that have no owner', async () => {
    const { workloads } = await prod.get(
      'workloads { totalCount items { kind name desired ready schedule activeJobs } }',
    );
    expect(workloads.totalCount).toBe(4);
    expect(workloads.items.map(Object.values)).toEqual([
      ['DaemonSet', 'agent', 2, 2, null, null],
      ['CronJob', 'report', null, null, '0 * * * *', 1],
      ['Deployment', 'web', 2, 1, null, null],
      ['StatefulSet', 'web', 0, 0, null, null],
    ]);
    expect(await listed('workloads(kind: "REPLICASET")')).toEqual(['canary-1', 'web-new', 'web-old']);
    expect(await workloadNamed('job', 'report-1', 'jobStatus succeeded failed containers { image }')).toEqual(
      {
        jobStatus: 'Complete',
        succeeded: 1,
        failed: 0,
        containers: [{ image: 'shop/Web:2' }],
      },
    );
  });

  test('services and claims', async () => {
    const { services, claims } = await prod.get(`
      services { items { type clusterIp externalAddresses selector ports { protocol port targetPort nodePort } } }
      claims { items { status requestBytes capacityBytes volume } }`);
    expect(services.items.map(Object.values)).toEqual([
      ['ClusterIP', 'None', [], null, []],
      [
        'LoadBalancer',
        '10.1.0.1',
        ['lb.example'],
        'app=web',
        [{ protocol: 'TCP', port: 80, targetPort: 'http', nodePort: null }],
      ],
    ]);
    expect(claims.items.map(Object.values)).toEqual([
      ['Bound', GIB, 2 * GIB, 'pv-1'],
      [null, null, null, null],
    ]);
  });

  test('environment values, commands, annotations and secrets are not even cached', async () => {
    await prod.get(`pods ${NAMES} workloads ${NAMES}`);
    const entries = [...fleet.app.nest.get(ReplyCache).entries.values()];
    const cached = JSON.stringify(await Promise.all(entries.map(({ reply }) => reply)));
    expect(cached).toContain('shop/Web:2');
    expect(cached).not.toContain(SECRET);
  });
});

describe('links', () => {
  test('from a pod', async () => {
    const found = await podNamed(
      'web-1',
      `node { name } controller { name } workload { kind name } services { name } claims { name } events ${NAMES}`,
    );
    expect(found).toMatchObject({
      node: { name: 'a' },
      controller: { name: 'web-new' },
      workload: { kind: 'Deployment', name: 'web' },
    });
    expect([found.services, found.claims, found.events].map(names)).toEqual([
      ['web'],
      ['data', 'web-1-scratch'],
      ['e2', 'e1'],
    ]);
  });

  test('owner chains stop at a node or a custom kind, whatever it is called', async () => {
    const selection = 'node { name } workload { name owner { kind } }';
    expect(await podNamed('canary-1-x', selection)).toEqual({
      node: null,
      workload: { name: 'canary-1', owner: { kind: 'Rollout' } },
    });
    expect((await podNamed('report-1-x', selection)).workload).toEqual({ name: 'report', owner: null });
    expect((await podNamed('volcano', selection)).workload).toBeNull();
    expect((await podNamed('etcd-a', selection, 'kube-system')).workload).toBeNull();
  });

  test.each([
    ['Deployment', 'web', ['web-1', 'web-2'], ['web-new', 'web-old'], ['e6']],
    ['ReplicaSet', 'web-old', ['web-2'], [], []],
    ['StatefulSet', 'web', [], [], []],
    ['CronJob', 'report', ['report-1-x'], ['report-1'], []],
  ])('%s %s has what it owns, not all that its selector matches', async (kind, name, ...expected) => {
    const found = await workloadNamed(kind, name, `pods ${NAMES} children ${NAMES} events ${NAMES}`);
    expect(Object.values(found).map(names)).toEqual(expected);
  });

  test('to pods, from nodes, services, claims and namespaces', async () => {
    const reply =
      await prod.get(`nodes { items { pods(phases: [RUNNING]) ${NAMES} } } services { items { pods ${NAMES} } }
      claims { items { pods ${NAMES} } } namespaces { items { pods(filter: { namespace: "shop", search: "web" }) ${NAMES} } }`);
    expect(Object.values(reply).map(({ items }) => items.map(({ pods }) => names(pods)))).toEqual([
      [['etcd-a', 'stray', 'web-1'], ['web-2']],
      [[], ['stray', 'web-1', 'web-2']],
      [['web-1'], ['web-1']],
      [[], ['web-1', 'web-2']],
    ]);
  });

  test('from a namespace', async () => {
    const counts = ['workloads', 'services', 'claims', 'events']
      .map((field) => `${field} { totalCount }`)
      .join(' ');
    const { namespaces } = await prod.get(
      `namespaces(filter: { namespace: "shop" }) { items { ${counts} } }`,
    );
    expect(namespaces.items.flatMap(Object.values).map(({ totalCount }) => totalCount)).toEqual([4, 2, 2, 4]);
  });

  test('events come latest first, and lead to their objects but not to namesakes', async () => {
    const { events } = await prod.get('events { items { name count container object { __typename } } }');
    expect(events.items.map(({ object, ...rest }) => [...Object.values(rest), object?.__typename])).toEqual([
      ['e2', 4, 'main', 'Pod'],
      ['e6', 1, null, 'Workload'],
      ['e4', 1, null, 'ClusterNode'],
      ['e5', 1, null, 'Pod'],
      ['e1', 1, null, 'Pod'],
      ['e3', 1, null, undefined],
    ]);
    expect(names((await prod.get(`node(name: "a") { events ${NAMES} }`)).node.events)).toEqual(['e4']);
  });

  test('to stored components and back', async () => {
    const found = await podNamed(
      'web-1',
      `component { level livePod { name } } containers { component { name livePod { name } } }
       node { component { level liveNode { name } livePod { name } } }
       workload { component { level liveWorkload { kind } liveNamespace { component { level } } } }
       claims { component { liveClaim { name } } }`,
    );
    expect(found).toEqual({
      component: { level: 'POD', livePod: { name: 'web-1' } },
      containers: [
        { component: null },
        { component: null },
        { component: { name: 'main', livePod: { name: 'web-1' } } },
      ],
      node: { component: { level: 'NODE', liveNode: { name: 'a' }, livePod: null } },
      workload: {
        component: {
          level: 'WORKLOAD',
          liveWorkload: { kind: 'Deployment' },
          liveNamespace: { component: { level: 'NAMESPACE' } },
        },
      },
      claims: [{ component: { liveClaim: { name: 'data' } } }, { component: null }],
    });
  });

  test('a static pod is joined by its hash, and a recreated pod is not joined', async () => {
    const { components } = await prod.get(
      'components(level: POD) { items { name livePod { component { name } } } }',
    );
    expect(components.items.map(({ name, livePod }) => [name, livePod && livePod.component.name])).toEqual([
      ['canary-1-x', 'canary-1-x'],
      ['etcd-a', 'etcd-a'],
      ['stray', null],
      ['stray', 'stray'],
      ['web-1', 'web-1'],
      ['web-2', 'web-2'],
    ]);
    const { component } = await podNamed('stray', 'component { livePod { name } }');
    expect(component).toEqual({ livePod: { name: 'stray' } });
  });
});

describe('filters and paging', () => {
  test.each([
    ['pods(filter: { labelSelector: "app in (web,api),!tier" })', ['web-1', 'web-2']],
    ['pods(filter: { search: " EB- " }, node: "b")', ['web-2']],
    ['pods(phases: [SUCCEEDED, PENDING])', ['canary-1-x', 'report-1-x']],
    ['pods(phases: [])', []],
    ['pods(image: "ENVOY")', ['web-1']],
    ['pods(ready: true)', ['web-2']],
    ['pods(ready: true, image: "envoy")', []],
    ['pods(ready: false, filter: { search: "web-" })', ['web-1']],
    ['pods(ready: null, filter: { search: "web-" })', ['web-1', 'web-2']],
    ['nodes(filter: { name: "b" })', ['b']],
    ['events(type: WARNING)', ['e2']],
    ['events(namespace: "shop", objectKind: "Pod", objectName: "web-1")', ['e2', 'e1', 'e3']],
    [String.raw`events(reason: "a,b=c\\")`, ['e3']],
  ])('%s', async (field, expected) => {
    expect(await listed(field)).toEqual(expected);
  });

  test('the API server is given the namespace and the selectors', async () => {
    await listed(
      'pods(filter: { namespace: "shop", name: "web-1", labelSelector: "app==web" }, node: "a", phases: [RUNNING])',
    );
    expect(prod.api.requests.at(-1)).toMatchObject({
      path: '/api/v1/namespaces/shop/pods',
      query: {
        labelSelector: 'app=web',
        fieldSelector: 'metadata.name=web-1,spec.nodeName=a,status.phase=Running',
      },
    });
  });

  test.each(['', '..', 'a/b', 'a,b=c', 'a?watch=1', '%2e', 'Shop', 'a\0b', 'a'.repeat(254)])(
    'the name %j matches nothing, and is not sent',
    async (junk) => {
      const [text, before] = [JSON.stringify(junk), prod.api.requests.length];
      const none = { totalCount: 0 };
      expect(
        await prod.get(`a: pods(filter: { namespace: ${text} }) { totalCount } b: pods(node: ${text}) { totalCount }
          nodes(filter: { name: ${text} }) { totalCount } pod(namespace: ${text}, name: "web-1") { name }`),
      ).toEqual({ a: none, b: none, nodes: none, pod: null });
      expect(prod.api.requests).toHaveLength(before);
    },
  );

  test.each([
    ['pods(filter: { labelSelector: "a in (" })', 'BAD_USER_INPUT', 'filter.labelSelector'],
    ['nodes(filter: { namespace: "shop" })', 'BAD_USER_INPUT', 'no sense for nodes'],
    ['workloads(kind: "constructor")', 'BAD_USER_INPUT', 'kind must be one of CronJob'],
    ['pods(after: "junk")', 'BAD_USER_INPUT', 'not a cursor'],
    ['events(first: 1001)', 'LIMIT_EXCEEDED', 'at most 1000'],
  ])('%s is refused', async (field, code, message) => {
    const { errors } = await prod.request(`${field} ${NAMES}`);
    expect(errors).toMatchObject([{ extensions: { code }, message: expect.stringContaining(message) }]);
  });

  test.each(['pods', 'workloads', 'events'])('%s, one to a page, come to the whole list', async (field) => {
    const [whole, paged] = [await listed(field), []];
    for (let pageInfo = { hasNextPage: true, endCursor: null }; pageInfo.hasNextPage;) {
      const { page } = await prod.get(
        `page: ${field}(first: 1, after: ${JSON.stringify(pageInfo.endCursor)}) { totalCount items { name } pageInfo { hasNextPage endCursor } }`,
      );
      expect(page.totalCount).toBe(whole.length);
      paged.push(...names(page));
      ({ pageInfo } = page);
    }
    expect(paged).toEqual(whole);
  });
});
