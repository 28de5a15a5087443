import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { dashboardQueries, dashboardVariables } from '../bench/queries/dashboards.js';
import { PrometheusClient } from '../bench/systems/peer.js';
import { download } from '../support/exports.js';
import { eventually } from '../support/fleet.js';
import { startProgram } from './program.js';
import { kubeconfig, kubectl, Product } from './real-cluster.js';

const LIMIT_MS = 100_000;
const BURNER =
  'container_cpu_usage_seconds_total{namespace="known",pod=~"burner-.*",container!="",image!=""}';
const product = new Product();
let prometheus, ours;

/** Starts a Prometheus that scrapes the kubelet's cAdvisor through the API server. */
function scrapeKubelet() {
  const { clusters, users } = JSON.parse(kubectl(['config', 'view', '--minify', '--flatten', '-o', 'json']));
  const [[{ cluster }], [{ user }]] = [clusters, users];
  const node = kubectl(['get', 'pods', '-n', 'known', '-o', 'jsonpath={..nodeName}']).split(' ')[0];
  const job = {
    job_name: 'cadvisor',
    scrape_interval: '5s',
    scheme: 'https',
    metrics_path: `/api/v1/nodes/${node}/proxy/metrics/cadvisor`,
    tls_config: { ca_file: 'ca.crt', cert_file: 'client.crt', key_file: 'client.key' },
    static_configs: [{ targets: [new URL(cluster.server).host] }],
  };
  const files = {
    'config.yaml': JSON.stringify({ scrape_configs: [job] }),
    'ca.crt': Buffer.from(cluster['certificate-authority-data'], 'base64'),
    'client.crt': Buffer.from(user['client-certificate-data'], 'base64'),
    'client.key': Buffer.from(user['client-key-data'], 'base64'),
  };
  return startProgram('prometheus', files, (address) => [
    `--web.listen-address=${address}`,
    '--config.file=config.yaml',
    '--storage.tsdb.path=data',
  ]);
}

beforeAll(async () => {
  [prometheus] = await Promise.all([scrapeKubelet(), product.start()]);
  await product.server.query(
    'mutation ($input: ClusterCreateInput!) { clusterCreate(input: $input) { cluster { id } } }',
    { input: { name: 'real', connection: { kubeconfig } } },
  );
  ours = new PrometheusClient(product.server.url, product.server.key);
}, LIMIT_MS);

afterAll(() => Promise.all([product.remove(), prometheus?.stop()]));

const valueOf = async (system, query) =>
  Number((await system.ask({ query, time: Date.now() / 1000 })).body[0]?.value[1]);

test(
  'the burner reads 0.1 cores, as in a Prometheus that scrapes the same kubelet',
  async () => {
    // rate() is too low until the samples fill its window, and a busy machine makes single readings vary.
    const query = `sum(rate(${BURNER}[40s]))`;
    const readsATenth = async (system) => {
      let cores;
      const isClose = async () => Math.abs((cores = await valueOf(system, query)) - 0.1) < 0.015;
      await eventually(isClose, { timeoutMs: 0.85 * LIMIT_MS, everyMs: 1000 }).catch(() => undefined);
      expect(Math.abs(cores - 0.1)).toBeLessThan(0.015);
    };
    await Promise.all([ours, new PrometheusClient(prometheus.url)].map(readsATenth));
  },
  LIMIT_MS,
);

(process.env.KUBETIDE_TEST_PROMQL ? test : test.skip)(
  'public dashboards run without error',
  async () => {
    const end = Date.now() / 1000;
    let withData = 0;
    for (const query of dashboardQueries('real', '1m')) {
      const { body } = await ours.ask({ query, start: end - 3600, end, step: 15 });
      if (body.length > 0) withData++;
    }
    expect(withData).toBeGreaterThan(30);

    const headers = { authorization: `Bearer ${product.server.key}` };
    for (const { selector, label } of dashboardVariables('real')) {
      const path = `/api/v1/label/${label}/values?${new URLSearchParams({ 'match[]': selector })}`;
      const { data } = await (await download(product.server, path, { headers })).json();
      expect([selector, data.length === 0]).toEqual([selector, selector.startsWith('node_')]);
    }
  },
  LIMIT_MS,
);
