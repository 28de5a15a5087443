import { poolOf } from './node-pool.js';

const MACHINE = { 'node.kubernetes.io/instance-type': 'large' };

test.each([
  ['EKS', { 'eks.amazonaws.com/nodegroup': 'a' }, 'a'],
  ['eksctl', { 'alpha.eksctl.io/nodegroup-name': 'a' }, 'a'],
  ['GKE', { 'cloud.google.com/gke-nodepool': 'a' }, 'a'],
  ['AKS', { 'kubernetes.azure.com/agentpool': 'a' }, 'a'],
  ['older AKS', { agentpool: 'a' }, 'a'],
  ['Karpenter', { 'karpenter.sh/nodepool': 'a', 'kubernetes.azure.com/agentpool': '' }, 'a'],
  ['older Karpenter', { 'karpenter.sh/provisioner-name': 'a' }, 'a'],
  ['kOps', { 'kops.k8s.io/instancegroup': 'a', 'node-role.kubernetes.io/control-plane': '' }, 'a'],
  ['kubeadm control plane', { 'node-role.kubernetes.io/control-plane': '' }, 'control-plane'],
  ['Fargate', { 'eks.amazonaws.com/compute-type': 'fargate' }, 'virtual'],
  ['any other', {}, 'large'],
])('the pool of a node: %s', (_, labels, pool) => {
  expect(poolOf({ ...MACHINE, ...labels }, [])).toBe(pool);
});

test('the first configured label that has a value comes before the well-known ones', () => {
  const labels = { agentpool: 'a', first: '', second: 'b', third: 'c' };
  expect(poolOf(labels, ['constructor', 'first', 'second', 'third'])).toBe('b');
  expect(poolOf(labels, ['first'])).toBe('a');
});

test('a node with none of the labels has no pool', () => {
  expect(poolOf({ 'kubernetes.io/os': 'linux' }, ['pool'])).toBeNull();
});
