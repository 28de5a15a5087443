import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { eventually } from '../support/fleet.js';
import { signedInSocket } from '../support/socket-client.js';
import { kubeconfig, kubectl, Product } from './real-cluster.js';

const MINUTES = 60_000;
const patiently = (condition) => eventually(condition, { timeoutMs: 3 * MINUTES, everyMs: 500 });
const product = new Product();
let clusterId;

async function containerLogs(workload, args) {
  const { pods } = await product.get(
    `pods(filter: { namespace: "known", search: "${workload}" }) { items { name containers { name logs(${args}) { text } } } }`,
  );
  const [{ name, containers }] = pods.items;
  return {
    pod: name,
    ...Object.fromEntries(containers.map(({ name, logs }) => [name, logs.map(({ text }) => text)])),
  };
}

beforeAll(async () => {
  await product.start();
  const { clusterCreate } = await product.server.query(
    'mutation ($input: ClusterCreateInput!) { clusterCreate(input: $input) { cluster { id } } }',
    { input: { name: 'real', connection: { kubeconfig } } },
  );
  clusterId = clusterCreate.cluster.id;
}, 2 * MINUTES);

afterAll(() => product.remove());

test(
  "the talker's log is followed live, each line once and as it was written",
  async () => {
    const client = await signedInSocket(product.server.url, product.server.key);
    const following = client.start(`subscription {
    logs(clusterId: ${clusterId}, namespace: "known", workloadKind: "Deployment", workload: "talker", tail: 3, contains: " ok ") {
      lines { container text } problems { message }
    }
  }`);
    const rounds = client.start('subscription { roundFinished { collection { state } } }');
    await patiently(() => following.results().length >= 4 && rounds.results().length > 0);
    client.socket.close();

    const events = following.results().map(({ data }) => data.logs);
    const lines = events.flatMap(({ lines }) => lines);
    const first = Number(/\d+/.exec(lines[0].text));
    expect(lines.length).toBeGreaterThan(3);
    expect(lines).toEqual(
      lines.map((_, n) => ({ container: 'logger', text: `line ${first + n} ok <b>é</b>` })),
    );
    expect(events.flatMap(({ problems }) => problems)).toEqual([]);
  },
  4 * MINUTES,
);

test(
  'a search finds what kubectl logs shows, beyond the tail',
  async () => {
    const { pod, logger } = await patiently(async () => {
      const found = await containerLogs('talker', 'tail: 3, contains: "error"');
      return found.logger.length === 3 && found;
    });
    const shown = kubectl(['logs', '-n', 'known', pod, '-c', 'logger']).split('\n');
    expect(shown.filter((line) => line.startsWith('ERROR')).join('\n')).toContain(logger.join('\n'));
  },
  4 * MINUTES,
);

test(
  "the crasher's last words can be read",
  async () => {
    const { main } = await patiently(async () => {
      const found = await containerLogs('crasher', 'previous: true');
      return found.main.length > 0 && found;
    });
    expect(main).toContain('fatal: giving up');
  },
  4 * MINUTES,
);

test('a pod that has not started, and a container with no previous run, have no lines', async () => {
  expect((await containerLogs('unschedulable', 'tail: 5')).main).toEqual([]);
  expect((await containerLogs('talker', 'previous: true')).logger).toEqual([]);
});
