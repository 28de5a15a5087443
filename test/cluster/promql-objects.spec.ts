import { isDeepStrictEqual } from 'node:util';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parseQuantity } from '#platform/common';
import { download } from '../support/exports.js';
import { eventually } from '../support/fleet.js';
import { kubeconfig, kubectl, Product } from './real-cluster.js';

const product = new Product();
const deadline = Date.now() + 90_000;
/** The pods of the other known workloads change all the time. */
const STEADY = '(burner|hog|talker|listener|writer|unschedulable).*';
const IN_KNOWN = `namespace="known",pod=~"${STEADY}"`;

const list = (kind) =>
  JSON.parse(kubectl(['get', kind, '-n', 'known', '-o', 'json'])).items.filter(
    ({ metadata }) => kind === 'pvc' || new RegExp(`^${STEADY}`).test(metadata.name),
  );

/** Returns a line for each series, with the given labels and the value. */
async function lines(query, labels) {
  const headers = { authorization: `Bearer ${product.server.key}` };
  const reply = await download(product.server, `/api/v1/query?${new URLSearchParams({ query })}`, {
    headers,
  });
  const { result } = (await reply.json()).data;
  return result
    .map(({ metric, value }) => [...labels.split(' ').map((name) => metric[name]), value[1]].join())
    .sort();
}

beforeAll(async () => {
  await product.start();
  await product.server.query(
    'mutation ($input: ClusterCreateInput!) { clusterCreate(input: $input) { cluster { id } } }',
    { input: { name: 'real', connection: { kubeconfig } } },
  );
  await eventually(async () => (await lines('kube_pod_info', 'pod')).length > 0, {
    timeoutMs: 60_000,
    everyMs: 500,
  });
}, 80_000);

afterAll(() => product.remove());

const amounts =
  (list, pick) =>
  ({ metadata, spec }) =>
    (spec[list] ?? []).flatMap(({ name, resources }) =>
      Object.entries(resources[pick] ?? {}).map(([resource, amount]) => [
        metadata.name,
        name,
        resource,
        parseQuantity(amount),
      ]),
    );
const owner = ({ metadata: { name, ownerReferences } }) => [
  [name, ownerReferences[0].kind, ownerReferences[0].name, 1],
];

test.each([
  [
    `kube_pod_info{${IN_KNOWN}}`,
    'pod uid node pod_ip host_ip host_network',
    'pods',
    ({ metadata, spec, status }) => [
      [metadata.name, metadata.uid, spec.nodeName, status.podIP, status.hostIP, spec.hostNetwork ?? false, 1],
    ],
  ],
  [`kube_pod_owner{${IN_KNOWN}}`, 'pod owner_kind owner_name', 'pods', owner],
  [
    `kube_replicaset_owner{namespace="known",replicaset=~"${STEADY}"}`,
    'replicaset owner_kind owner_name',
    'replicasets',
    owner,
  ],
  [
    `kube_pod_status_phase{${IN_KNOWN}} * on (pod) group_left (qos_class) (kube_pod_status_qos_class{${IN_KNOWN}} == 1) == 1`,
    'pod phase qos_class',
    'pods',
    ({ metadata, status }) => [[metadata.name, status.phase, status.qosClass, 1]],
  ],
  [
    `kube_pod_container_status_restarts_total{${IN_KNOWN}} * on (pod, container) group_left (image) kube_pod_container_info{${IN_KNOWN}}`,
    'pod container image',
    'pods',
    ({ metadata, status }) =>
      (status.containerStatuses ?? []).map(({ name, image, restartCount }) => [
        metadata.name,
        name,
        image,
        restartCount,
      ]),
  ],
  [
    `kube_pod_container_resource_requests{${IN_KNOWN}}`,
    'pod container resource',
    'pods',
    amounts('containers', 'requests'),
  ],
  [
    `kube_pod_container_resource_limits{${IN_KNOWN}}`,
    'pod container resource',
    'pods',
    amounts('containers', 'limits'),
  ],
  [
    `kube_pod_init_container_resource_requests{${IN_KNOWN}}`,
    'pod container resource',
    'pods',
    amounts('initContainers', 'requests'),
  ],
  [
    `kube_deployment_status_replicas_unavailable{namespace="known",deployment=~"${STEADY}"}`,
    'deployment',
    'deployments',
    ({ metadata, status }) => [[metadata.name, status.unavailableReplicas ?? 0]],
  ],
  [
    'kube_statefulset_replicas{namespace="known"}',
    'statefulset',
    'statefulsets',
    ({ metadata, spec }) => [[metadata.name, spec.replicas]],
  ],
  [
    'kube_daemonset_status_number_ready{namespace="known"}',
    'daemonset',
    'daemonsets',
    ({ metadata, status }) => [[metadata.name, status.numberReady]],
  ],
  [
    'kube_persistentvolumeclaim_info{namespace="known"}',
    'persistentvolumeclaim volumename',
    'pvc',
    ({ metadata, spec }) => [[metadata.name, spec.volumeName, 1]],
  ],
])(
  '%s is what kubectl shows',
  async (query, labels, kind, rowsOf) => {
    let expected, found;
    const agree = async () => {
      expected = list(kind).flatMap(rowsOf).map(String).sort();
      found = await lines(query, labels);
      return isDeepStrictEqual(found, expected);
    };
    // Other tests add nodes, which the DaemonSet follows, and a change shows only with the next round.
    await eventually(agree, { timeoutMs: deadline - Date.now(), everyMs: 2000 }).catch(() => undefined);
    expect(expected).not.toEqual([]);
    expect(found).toEqual(expected);
  },
  100_000,
);

test("a node's series are what kubectl shows", async () => {
  const name = list('pods').find(({ spec }) => spec.nodeName).spec.nodeName;
  const { status } = JSON.parse(kubectl(['get', 'node', name, '-o', 'json']));
  const on = `{node="${name}"}`;
  expect(await lines(`kube_node_info${on}`, 'kubelet_version')).toEqual([
    `${status.nodeInfo.kubeletVersion},1`,
  ]);
  expect(await lines(`kube_node_status_allocatable${on}`, 'resource')).toEqual(
    Object.entries(status.allocatable)
      .map(([resource, amount]) => `${resource.replace(/\W/g, '_')},${parseQuantity(amount)}`)
      .sort(),
  );
  expect(await lines(`kube_node_status_condition${on} == 1`, 'condition status')).toEqual(
    status.conditions.map(({ type, status }) => `${type},${status.toLowerCase()},1`).sort(),
  );
});
