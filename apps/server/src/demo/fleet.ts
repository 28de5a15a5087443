import { SimulatedCluster } from '#simulator';

export interface DemoCluster {
  model: SimulatedCluster;
  labels: Record<string, string>;
}

/** The demo's clusters. After any change here, rename the nodes, or their counters will not match the stored ones. */
const FLEET = [
  {
    name: 'simulated-prod-eu',
    nodes: 4,
    podsPerNode: 16,
    provider: 'eks',
    gpuNodes: 3,
    env: 'production',
    region: 'eu-west',
  },
  {
    name: 'simulated-prod-us',
    nodes: 3,
    podsPerNode: 12,
    provider: 'gke',
    gpuNodes: 1,
    env: 'production',
    region: 'us-east',
  },
  {
    name: 'simulated-staging',
    nodes: 2,
    podsPerNode: 20,
    provider: 'aks',
    growing: true,
    env: 'staging',
    region: 'eu-west',
  },
] as const;

export const createFleet = (): DemoCluster[] =>
  FLEET.map(({ env, region, ...size }) => ({
    model: new SimulatedCluster({
      ...size,
      seed: 2,
      messy: true,
      inheritedTeams: true,
      faults: env === 'production' ? 'daily' : undefined,
    }),
    labels: { 'kubetide.io/simulated': 'true', env, region },
  }));
