import { SimulatedCluster } from '#simulator';

export interface DemoCluster {
  model: SimulatedCluster;
  labels: Record<string, string>;
}

/** Stored history is only continued by the same model, so a cluster that changes here needs a new name. */
const FLEET = [
  { name: 'simulated-prod-eu', nodes: 6, podsPerNode: 20, env: 'production', region: 'eu-west' },
  { name: 'simulated-prod-us', nodes: 4, podsPerNode: 18, env: 'production', region: 'us-east' },
  { name: 'simulated-staging', nodes: 2, podsPerNode: 24, env: 'staging', region: 'eu-west' },
];

export const createFleet = (): DemoCluster[] =>
  FLEET.map(({ env, region, ...size }) => ({
    model: new SimulatedCluster({ ...size, seed: 1 }),
    labels: { 'kubetide.io/simulated': 'true', env, region },
  }));
