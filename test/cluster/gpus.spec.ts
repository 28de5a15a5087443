// An extended resource that is patched into a node's status is scheduled like one from a device plugin.
import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { eventually } from '../support/fleet.js';
import { knownImage, kubeconfig, kubectl, Product } from './real-cluster.js';

jest.setTimeout(240_000);

const NAMESPACE = `gpus-${randomUUID().slice(0, 8)}`;
const GPU = 'nvidia.com/gpu';
const MIG = 'nvidia.com/mig-1g.5gb';
const product = new Product();
const node = kubectl(['get', 'nodes', '-o', 'name']).trim();

/** Null removes a resource. */
function advertise(devices) {
  const status = { capacity: devices, allocatable: devices };
  kubectl(['patch', node, '--subresource=status', '--type=merge', '-p', JSON.stringify({ status })]);
}

function createPod(name, limits, initLimits?) {
  const container = (name, seconds, limits) => ({
    name,
    image: knownImage(),
    command: ['sleep', seconds],
    resources: { limits },
  });
  const spec = {
    terminationGracePeriodSeconds: 1,
    initContainers: initLimits && [container('init', '0', initLimits)],
    containers: [container('main', '3600', limits)],
  };
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace: NAMESPACE }, spec };
  kubectl(['create', '-f', '-'], JSON.stringify(pod));
}

/** By component name, the latest value of a GPU series. */
async function latest(level, field = 'requestGpus') {
  const filter = ['CLUSTER', 'NODE'].includes(level) ? '' : `, filter: { namespace: "${NAMESPACE}" }`;
  const { metrics } = await product.get(
    `metrics(level: ${level}${filter}) { items { component { name } gpu { ${field} { latest } } } }`,
  );
  return Object.fromEntries(metrics.items.map(({ component, gpu }) => [component.name, gpu[field].latest]));
}

const until = (condition) => eventually(condition, { timeoutMs: 100_000, everyMs: 1000 });

beforeAll(async () => {
  kubectl(['label', node, `${GPU}.replicas=2`]);
  advertise({ [GPU]: '4', [MIG]: '7' });
  kubectl(['create', 'namespace', NAMESPACE]);
  await until(() => kubectl(['get', 'serviceaccounts', '-n', NAMESPACE]).includes('default'));
  createPod('train', { [GPU]: '1' }, { [GPU]: '3' });
  createPod('infer', { [MIG]: '2' });
  kubectl(['wait', 'pods', '--all', '-n', NAMESPACE, '--for=condition=Ready', '--timeout=90s']);
  createPod('waiting', { [GPU]: '2' });
  await product.start();
  await product.server.query(
    'mutation ($kubeconfig: String!) { clusterCreate(input: { name: "real", connection: { kubeconfig: $kubeconfig } }) { cluster { id } } }',
    { kubeconfig },
  );
});

afterAll(async () => {
  await product.remove();
  kubectl(['delete', 'namespace', NAMESPACE, '--ignore-not-found', '--timeout=60s']);
  advertise({ [GPU]: null, [MIG]: null });
  kubectl(['label', node, `${GPU}.replicas-`]);
});

test('time-sliced GPUs and MIG instances count as the scheduler reserves them', async () => {
  await until(async () => (await latest('POD')).train && (await latest('POD')).infer);
  // Only the init container of `train` leaves too few replicas for `waiting`.
  expect(kubectl(['get', 'pod/waiting', '-n', NAMESPACE, '-o', 'jsonpath={..conditions}'])).toContain(
    `Insufficient ${GPU}`,
  );
  const requested = 3 / 2 + 2 / 7;
  expect(await latest('POD')).toMatchObject({ train: 1.5, infer: expect.closeTo(2 / 7, 5) });
  for (const level of ['CLUSTER', 'NODE', 'NAMESPACE'])
    expect(Object.values(await latest(level))).toEqual([expect.closeTo(requested, 5)]);
  expect(await latest('CLUSTER', 'allocatableGpus')).toEqual({ real: 3 });
  expect(await latest('CLUSTER', 'requestOfAllocatable')).toEqual({ real: expect.closeTo(requested / 3, 5) });
});

test('a waiting pod counts once it gets the GPUs that another released', async () => {
  kubectl(['delete', 'pod/train', 'pod/infer', '-n', NAMESPACE]);
  await until(async () => (await latest('POD')).waiting === 1 && (await latest('CLUSTER')).real === 1);
  expect(await latest('NAMESPACE')).toEqual({ [NAMESPACE]: 1 });
});
