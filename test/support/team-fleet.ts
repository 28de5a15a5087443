import { pod, podStats } from './objects.js';

async function addCluster(fleet, name, env, pods) {
  const cluster = await fleet.cluster(name, { nodes: [] });
  cluster.addNode('a', { labels: { 'karpenter.sh/nodepool': 'general', tier: env } });
  cluster.api.apply({ kind: 'Namespace', metadata: { name: 'shop', labels: { team: 'core' } } });
  for (const { name, ...options } of pods) cluster.api.apply(pod(name, options));
  cluster.pods.a = (time) => pods.map(({ name, ...options }) => podStats(name, time, options));
  await cluster.register({ labels: [{ key: 'env', value: env }] });
  return cluster;
}

/** Two clusters that both run `web`, which inherits the team `core` from its namespace. */
export async function teamFleet(fleet) {
  const web = { name: 'web-0', owner: 'StatefulSet/web' };
  const prod = await addCluster(fleet, 'prod', 'prod', [
    { ...web, cores: 0.5, requests: { cpu: '1' } },
    { name: 'db-0', owner: 'StatefulSet/db', cores: 0.3, labels: { team: 'data' } },
    { name: 'tool', namespace: 'tools', cores: 0.1 },
  ]);
  const staging = await addCluster(fleet, 'staging', 'test', [
    { ...web, cores: 0.2, requests: { cpu: '250m' } },
  ]);
  await fleet.rounds(3);
  return { prod, staging };
}
