import { node } from './objects.js';
import { sized, SizedWorkloads, using } from './sized-workloads.js';

export const inPool = (pool, labels = {}) => ({ 'cloud.google.com/gke-nodepool': pool, ...labels });

/** Adds a node with room for pods, or replaces it. `allocatable` has further resources. */
export function addPoolNode(cluster, name, labels, allocatable = {}) {
  cluster.addNode(name, { labels });
  const made = node(name, { labels });
  for (const amounts of [made.status.capacity, made.status.allocatable])
    Object.assign(amounts, { pods: '110' }, allocatable);
  cluster.api.apply(made);
}

export async function setPrice(fleet, input) {
  const { priceSet } = await fleet.app.query(
    'mutation ($input: PriceInput!) { priceSet(input: $input) { userErrors { message } } }',
    { input },
  );
  if (priceSet.userErrors.length > 0) throw new Error(priceSet.userErrors[0].message);
}

/**
 * Each node has 4 cores and 8 GiB, and uses 1 core and 2 GiB. The pool `general` has the nodes a, b and c, with pods that
 * request 3, 1.5 and 1.5 cores and use almost none. The pool `gpu` has one node, where one of two GPUs is requested.
 */
export async function poolCluster(fleet, name = 'prod') {
  const cluster = await fleet.cluster(name, { nodes: [] });
  const requests = { a: '3', b: '1500m', c: '1500m' };
  for (const [each, cpu] of Object.entries(requests)) {
    addPoolNode(cluster, each, inPool('general', { spot: String(each !== 'a') }));
    addWorkload(cluster, `on-${each}`, each, sized(`${cpu}/`, '1Gi/'));
  }
  addPoolNode(cluster, 'g', inPool('gpu'), { 'nvidia.com/gpu': '2' });
  const gpus = { 'nvidia.com/gpu': '1' };
  addWorkload(cluster, 'trainer', 'g', { requests: { cpu: '1', memory: '1Gi', ...gpus }, limits: gpus });
  await cluster.register();
  return cluster;
}

function addWorkload(cluster, name, nodeName, resources) {
  const onNode = { api: cluster.api, pods: {} };
  new SizedWorkloads(onNode).add(name, { main: { resources, use: using(0.1, 100) } }, { node: nodeName });
  cluster.pods[nodeName] = onNode.pods.a;
}
