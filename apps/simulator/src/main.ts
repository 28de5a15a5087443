import { Command, InvalidArgumentError, Option } from 'commander';
import { z } from 'zod';
import { duration } from '#platform/config';
import { PROVIDERS, type Provider } from './model/providers.js';
import { startSimulator } from './server/start-simulator.js';
import { SimulatedCluster } from './simulated-cluster.js';

interface Flags {
  clusters: number;
  nodes: number;
  pods: number;
  shortPods: number;
  seed: number;
  hanging: number;
  uneventful?: true;
  messy?: true;
  provider?: Provider;
  gpuNodes: number;
  inheritedTeams?: true;
  kubelets?: true;
  aligned?: number;
  latency?: number;
}

const parsedBy = (schema: z.ZodType<number>) => (text: string) => {
  const { data, error } = schema.safeParse(text);
  if (error) throw new InvalidArgumentError(`It ${error.issues[0]?.message ?? 'is not valid'}.`);
  return data;
};

function atLeast(min: number) {
  const message = `must be a whole number, ${min} or more`;
  return parsedBy(z.coerce.number(message).int(message).min(min, message));
}

const program = new Command('simulator')
  .description(
    'Serves simulated Kubernetes clusters on loopback, and prints how to reach them as a line of JSON.',
  )
  .option('--clusters <count>', 'how many clusters', atLeast(1), 1)
  .option('--nodes <count>', 'nodes in each cluster', atLeast(1), 10)
  .option('--pods <count>', 'pods on each node', atLeast(1), 30)
  .option('--short-pods <count>', 'one-minute pods that start each minute in each cluster', atLeast(0), 0)
  .option('--seed <number>', 'the same seed gives the same data', atLeast(0), 1)
  .option(
    '--hanging <count>',
    'how many clusters, counted from the last, have kubelets that never answer',
    atLeast(0),
    0,
  )
  .option('--uneventful', 'no rollouts, restarts, Jobs or failing nodes')
  .option('--messy', 'add autoscaled and virtual nodes, custom owners, shared NFS and a relabeled team')
  .addOption(
    new Option('--provider <name>', 'whose labels mark node pools and spot nodes').choices(PROVIDERS),
  )
  .option('--gpu-nodes <count>', 'GPU nodes to add to each cluster', atLeast(0), 0)
  .option('--inherited-teams', 'leave the label team to namespaces, with a few overrides')
  .option('--kubelets', 'give each kubelet a port on loopback, for the source KUBELET')
  .option(
    '--aligned <duration>',
    'keep every value constant within slots of this length, such as 1m',
    parsedBy(duration),
  )
  .option('--latency <duration>', 'delay every request by this long, such as 500ms', parsedBy(duration))
  .parse();

const { aligned, latency, ...flags } = program.opts<Flags>();
if (flags.hanging > flags.clusters) program.error('error: --hanging cannot be more than --clusters');

const served = Array.from({ length: flags.clusters }, (_, index) => {
  const options = {
    name: `sim-${index + 1}`,
    seed: flags.seed,
    nodes: flags.nodes,
    podsPerNode: flags.pods,
    shortPods: flags.shortPods,
    eventful: !flags.uneventful,
    messy: flags.messy,
    provider: flags.provider,
    gpuNodes: flags.gpuNodes,
    inheritedTeams: flags.inheritedTeams,
  };
  return { options, cluster: new SimulatedCluster(options) };
});
const simulator = await startSimulator({
  clusters: served.map(({ cluster }) => cluster),
  hanging: served.slice(flags.clusters - flags.hanging).map(({ cluster }) => cluster.name),
  kubelets: flags.kubelets,
  latencyMs: latency,
  sampleTime: (now) => (aligned ? now - (now % aligned) : now),
});
for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => void simulator.stop());

const clusters = served.map(({ options, cluster: { name, nodeNames } }) => ({
  name,
  options,
  connection: simulator.connectionOf(name),
  metricsUrls: nodeNames.map((node) => simulator.metricsUrl(name, node)),
}));
console.log(JSON.stringify({ clusters }));
