import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { eventually } from '../support/fleet.js';
import { knownImage, kubeconfig, kubectl, Product } from './real-cluster.js';

const NAMESPACE = 'kubetide-timeline';
const TIMEOUT_MS = 2 * 60_000;
const waitFor = (condition) => eventually(condition, { timeoutMs: 90_000, everyMs: 1000 });
const product = new Product();
const here = (command) => kubectl(['-n', NAMESPACE, ...command.split(' ')]);

function deployment(name, container = {}) {
  const containers = [{ name: 'main', image: knownImage(), command: ['sleep', '3600'], ...container }];
  const spec = { terminationGracePeriodSeconds: 1, dnsPolicy: 'Default', containers };
  const template = { metadata: { labels: { name } }, spec };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name },
    spec: { selector: { matchLabels: { name } }, template },
  };
}

/** Waits for this many entries, and returns their summaries, oldest first. */
function summaries(workload, kinds, count) {
  return waitFor(async () => {
    const { timeline } = await product.get(
      `timeline(filter: { namespace: "${NAMESPACE}", workload: "${workload}" }, kinds: [${kinds}]) { items { summary } }`,
    );
    return timeline.items.length >= count && timeline.items.map(({ summary }) => summary).reverse();
  });
}

beforeAll(async () => {
  kubectl(['delete', 'namespace', NAMESPACE, '--ignore-not-found']);
  kubectl(['create', 'namespace', NAMESPACE]);
  await waitFor(() => here('get serviceaccount default --ignore-not-found'));
  const items = [
    deployment('web'),
    deployment('autoscaled'),
    deployment('resized', { resources: { limits: { cpu: '100m' }, requests: { cpu: '10m' } } }),
    deployment('slow', { readinessProbe: { exec: { command: ['sh', '-c', 'sleep 3 # hunter2'] } } }),
  ];
  kubectl(['-n', NAMESPACE, 'apply', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  await product.start();
  await product.server.query(
    'mutation ($input: ClusterCreateInput!) { clusterCreate(input: $input) { cluster { id } } }',
    { input: { name: 'real', connection: { kubeconfig } } },
  );
  await waitFor(async () => (await product.get('collection { lastSuccessAt }')).collection.lastSuccessAt);
  here('rollout status deployment/resized');

  here('set env deployment/web PASSWORD=hunter2');
  here('scale deployment/web --replicas=2');
  here('rollout restart deployment/web');
  here('rollout undo deployment/web');
  here('autoscale deployment/autoscaled --min=2 --max=3');
  const patch = { spec: { containers: [{ name: 'main', resources: { limits: { cpu: '200m' } } }] } };
  here(
    `patch ${here('get pods -l name=resized -o name').trim()} --subresource=resize -p ${JSON.stringify(patch)}`,
  );
}, TIMEOUT_MS);

afterAll(async () => {
  await product.remove();
  kubectl(['delete', 'namespace', NAMESPACE, '--ignore-not-found', '--wait=false']);
});

test.each([
  ['web', 'ROLLOUT SCALE', ['Changed main: env PASSWORD', 'Scaled from 1 to 2', 'Restarted', 'Restarted']],
  ['autoscaled', 'ROLLOUT SCALE', ['Scaled from 1 to 2 by HPA autoscaled']],
  ['resized', 'RESIZE', ['Resized main: CPU limit from 100m to 200m']],
  ['slow', 'WARNING_EVENT', [expect.stringMatching(/^Unhealthy: Readiness probe (?!.*hunter2)/)]],
])(
  'the timeline of %s has its %s',
  async (workload, kinds, expected) => {
    expect(await summaries(workload, kinds, expected.length)).toEqual(expected);
  },
  TIMEOUT_MS,
);
