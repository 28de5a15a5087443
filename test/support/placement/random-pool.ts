import { World } from './checker.js';
import * as make from './objects.js';

const { HOST, ZONE } = make;
const ZONES = ['a', 'b', 'c'];
const NAMESPACES = ['shop', 'shop', 'tools'];

function randomOf(seed) {
  let state = (seed * 2_654_435_761) % 2_147_483_647;
  const next = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  return {
    chance: (odds) => next() < odds,
    between: (least, most) => least + Math.floor(next() * (most - least + 1)),
    oneOf: (...items) => items[Math.floor(next() * items.length)],
  };
}

function randomNode({ chance, oneOf }, name, pool) {
  const taint = { key: 'special', effect: oneOf('NoSchedule', 'NoExecute', 'PreferNoSchedule') };
  return make.node(name, {
    labels: { pool, generation: oneOf('4', '5', '6'), ...(chance(0.95) && { [ZONE]: oneOf(...ZONES) }) },
    cpu: oneOf('2', '4', '4', '8'),
    memory: oneOf('4Gi', '8Gi', '16Gi'),
    pods: oneOf('4', '110', '110'),
    'ephemeral-storage': '10Gi',
    ...(chance(0.3) && { 'example.com/gpu': '2', 'hugepages-2Mi': '1Gi' }),
    spec: { taints: chance(0.15) ? [taint] : [] },
  });
}

function randomSpec({ chance, between, oneOf }, app, apps) {
  const requests = () => ({ cpu: `${between(1, 15) * 100}m`, memory: `${between(1, 12) * 256}Mi` });
  const other = () => `app${between(0, apps - 1)}`;
  const scope = () =>
    oneOf(
      {},
      {},
      { namespaces: ['tools'] },
      { namespaceSelector: oneOf({}, { matchLabels: { team: 'shop' } }) },
    );
  const term = () => make.term(oneOf(app, other()), oneOf(HOST, HOST, ZONE), scope());
  const policy = () =>
    oneOf(
      {},
      {},
      { maxSkew: 2 },
      { minDomains: 3 },
      { nodeTaintsPolicy: 'Honor' },
      { nodeAffinityPolicy: 'Ignore' },
      { whenUnsatisfiable: 'ScheduleAnyway' },
    );
  const initContainer = (name) => ({
    name,
    resources: { requests: requests() },
    restartPolicy: oneOf('Always', undefined),
  });
  const extra = oneOf(
    { 'example.com/gpu': '1' },
    { 'hugepages-2Mi': '600Mi' },
    { 'ephemeral-storage': '6Gi' },
  );
  return {
    namespace: oneOf(...NAMESPACES),
    owner: chance(0.03) ? null : 'ReplicaSet',
    requests: { ...(chance(0.9) && requests()), ...(chance(0.15) && extra) },
    ports: chance(0.15)
      ? [
          {
            hostPort: 80,
            protocol: oneOf('TCP', 'TCP', 'UDP'),
            hostIP: oneOf(undefined, '10.0.0.1', '10.0.0.2'),
          },
        ]
      : [],
    affinity: {
      ...(chance(0.15) &&
        make.onNodes(oneOf(make.where(ZONE, 'NotIn', 'a'), make.where('generation', 'Gt', '4')))),
      ...(chance(0.25) && make.apart(term())),
      ...(chance(0.2) && make.near(term(), ...(chance(0.2) ? [term()] : []))),
    },
    ...(chance(0.1) && { initContainers: [initContainer('first'), initContainer('second')] }),
    ...(chance(0.05) && { overhead: { cpu: '250m' } }),
    ...(chance(0.05) && { resources: { requests: { cpu: '5' } } }),
    ...(chance(0.02) && { schedulerName: 'other' }),
    ...(chance(0.1) && { nodeSelector: { [ZONE]: oneOf(...ZONES) } }),
    ...(chance(0.4) && { tolerations: [{ operator: 'Exists', key: oneOf('special', undefined) }] }),
    ...(chance(0.3) && {
      topologySpreadConstraints: oneOf([ZONE], [HOST], [ZONE, HOST]).map((key) =>
        make.spread(oneOf(app, app, other()), key, policy()),
      ),
    }),
  };
}

/** Returns the objects of a cluster with the pool `main` and a few other nodes. Its pods were scheduled at random. */
export function randomCluster(seed, { nodes: count, apps, replicas }) {
  const random = randomOf(seed);
  const { chance, between, oneOf } = random;
  const nodes = Array.from({ length: count + 2 }, (_, index) =>
    randomNode(random, `node${index}`, index < count ? 'main' : 'other'),
  );
  const objects = [...nodes, make.namespace('shop', { team: 'shop' }), make.namespace('tools', {})];
  for (const { metadata } of nodes) {
    if (chance(0.9)) objects.push(make.csiNode(metadata.name, oneOf(1, 2, undefined)));
    objects.push(
      make.pod(`agent-${metadata.name}`, metadata.name, {
        owner: oneOf('DaemonSet', 'Node'),
        requests: { cpu: '200m' },
      }),
    );
  }
  objects.push(
    make.pod('done-0', 'node0', { owner: null, requests: { cpu: '2' }, status: { phase: 'Succeeded' } }),
  );

  const pods = [];
  for (let index = 0; index < apps; index++) {
    const spec = randomSpec(random, `app${index}`, apps);
    const hasDisks = chance(0.2);
    for (let replica = between(1, replicas); replica > 0; replica--) {
      const name = `app${index}-${replica}`;
      pods.push(make.pod(name, undefined, { ...spec, ...(hasDisks && { volumes: make.mounting(name) }) }));
      if (hasDisks) objects.push(...make.volume(name, make.zonalDisk(oneOf(...ZONES)), spec));
    }
  }
  const world = new World([...objects, ...pods]);
  for (const pod of pods) {
    const node = chance(0.97) && oneOf(...nodes.filter((each) => world.accepts(pod, each)));
    if (node) world.placed.set(pod, node);
    if (node)
      Object.assign(pod, {
        spec: { ...pod.spec, nodeName: node.metadata.name },
        status: { phase: 'Running' },
      });
    if (node || chance(0.3)) objects.push(pod);
  }
  for (const node of nodes) {
    if (chance(0.05)) node.spec.unschedulable = true;
    if (chance(0.05)) node.status.conditions[0].status = 'Unknown';
  }
  return objects;
}
