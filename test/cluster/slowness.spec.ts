// What an on-call engineer looks for when a workload is slow: throttling, disk IO, changes, pod status and a diagnosis.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { startPostgres } from '../support/database.js';
import { eventually } from '../support/fleet.js';
import { sql } from '../support/sql.js';
import { knownImage, kubeconfig, kubeconfigPath, kubectl, Product } from './real-cluster.js';

jest.setTimeout(150_000);

const NAMESPACE = `slowness-${randomUUID().slice(0, 8)}`;
const SECRET = randomUUID();
const product = new Product();
const here = (args, input) => kubectl(['-n', NAMESPACE, ...args], input);
/** The kubelet's counters, by container and family: a map from each timestamp in ms to the value. */
const counters = { bursty: {}, writer: {} };
let postgres, databaseUrl, node, noting, finished;

const WORKLOADS = {
  bursty: {
    script: 'while :; do i=0; while [ $i -lt 40000 ]; do i=$((i+1)); done; sleep 1; done',
    resources: { limits: { cpu: '50m' } },
  },
  writer: { script: 'while :; do dd if=/dev/zero of=/data/file bs=1M count=8 conv=fsync; sleep 2; done' },
  changing: { script: 'sleep 3600' },
  crashing: { script: 'exit 1' },
  pending: { script: 'sleep 3600', resources: { requests: { cpu: '1000' } } },
};

function deployment(name, image) {
  const { script, resources } = WORKLOADS[name];
  const volumeMounts = [{ name: 'data', mountPath: '/data' }];
  const spec = {
    terminationGracePeriodSeconds: 0,
    containers: [{ name, image, command: ['sh', '-c', script], resources, volumeMounts }],
    volumes: [{ name: 'data', emptyDir: {} }],
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name },
    spec: { selector: { matchLabels: { name } }, template: { metadata: { labels: { name } }, spec } },
  };
}

/** Notes the counters without using kubetide's parser. One write can be listed under two devices, so the highest counts. */
async function noteCounters() {
  // A slow call that blocked would make the next query reuse a connection that the server has closed.
  const args = [
    '--kubeconfig',
    kubeconfigPath,
    'get',
    '--raw',
    `/api/v1/nodes/${node}/proxy/metrics/cadvisor`,
  ];
  const { stdout: text } = await promisify(execFile)('kubectl', args, { maxBuffer: Infinity });
  const lines = /^(\w+)\{container="(bursty|writer)",.*namespace="([^"]*)".*\} (\S+) (\d+)$/gm;
  for (const [, family, container, namespace, value, time] of text.matchAll(lines)) {
    if (namespace !== NAMESPACE) continue;
    const byTime = (counters[container][family] ??= new Map());
    byTime.set(Number(time), Math.max(byTime.get(Number(time)) ?? 0, Number(value)));
  }
}

/** cAdvisor updates its counters every 10 to 20 s, so this misses none. */
async function keepNotingCounters() {
  while (!finished) {
    await noteCounters();
    await sleep(2000);
  }
}

const waitFor = (condition) => eventually(condition, { timeoutMs: 120_000, everyMs: 2000 });

/** Returns a counter's rate per second between each two of its timestamps. */
function ratesOf(container, family) {
  const points = [...counters[container][family]].sort(([a], [b]) => a - b);
  return points.flatMap(([from, first], index) =>
    points.slice(index + 1).map(([to, last]) => (1000 * (last - first)) / (to - from)),
  );
}

async function metricsOf(level, workload, selection) {
  const { metrics } = await product.get(
    `metrics(level: ${level}, filter: { namespace: "${NAMESPACE}", workload: "${workload}" }, range: { last: "10m" }, step: "10s") {
      items { ${selection} } }`,
  );
  return metrics.items[0];
}

/** Waits until a series has two different values above zero, and returns all such values. */
const valuesOf = (level, workload, resource, field) =>
  waitFor(async () => {
    const item = await metricsOf(level, workload, `${resource} { ${field} { values } }`);
    const values = new Set(item?.[resource][field].values.filter((value) => value > 0));
    if (values.size < 2) return false;
    // kubetide may have read newer counters than the last ones noted.
    await noteCounters();
    return [...values];
  });

function expectWithinTwoPercent(level, values, expected) {
  const wrong = values.filter((value) => !expected.some((each) => Math.abs(value / each - 1) < 0.02));
  expect({ level, wrong, expected }).toEqual({ level, wrong: [], expected });
}

async function tablesThatHold(text) {
  const tables = await sql(databaseUrl, `SELECT tablename FROM pg_tables WHERE schemaname = 'public'`);
  const searches = tables.map(
    ({ tablename }) =>
      `SELECT '${tablename}' AS name FROM "${tablename}" AS stored WHERE strpos(stored::text, $1) + strpos(stored::text, $2) > 0`,
  );
  return sql(databaseUrl, searches.join(' UNION '), [text, Buffer.from(text).toString('hex')]);
}

beforeAll(async () => {
  const image = knownImage();
  node = kubectl(['get', 'nodes', '-o', 'jsonpath={.items[0].metadata.name}']);
  kubectl(['create', 'namespace', NAMESPACE]);
  const items = Object.keys(WORKLOADS).map((name) => deployment(name, image));
  here(['create', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  postgres = await startPostgres();
  databaseUrl = await postgres.createDatabase();
  await product.start({ KUBETIDE_DATABASE_URL: databaseUrl, KUBETIDE_SECRET_KEY: randomUUID() });
  noting = keepNotingCounters();
  // The first rate of a container that starts after kubetide's first read counts from zero, which no reply shows.
  await waitFor(
    () => counters.bursty.container_cpu_cfs_periods_total && counters.writer.container_memory_cache,
  );
  await product.server.query(
    'mutation ($kubeconfig: String!) { clusterCreate(input: { name: "real", connection: { kubeconfig: $kubeconfig } }) { cluster { id } } }',
    { kubeconfig },
  );
  await waitFor(() => metricsOf('WORKLOAD', 'changing', 'component { id }'));
});

afterAll(async () => {
  finished = true;
  await noting;
  await product.remove();
  await postgres?.stop();
  kubectl(['delete', 'namespace', NAMESPACE, '--ignore-not-found', '--wait=false']);
});

test('set env, scale and rollout restart are in the timeline, and the value is not stored', async () => {
  const run = async (command, kind, summary) => {
    here(command);
    await waitFor(async () => {
      const { timeline } = await product.get(
        `timeline(filter: { namespace: "${NAMESPACE}", workload: "changing" }, kinds: [${kind}]) { items { summary } }`,
      );
      return timeline.items.some((change) => summary.test(change.summary));
    });
  };
  await run(['set', 'env', 'deployment/changing', `DB_PASSWORD=${SECRET}`], 'ROLLOUT', /env DB_PASSWORD/);
  await run(['scale', 'deployment/changing', '--replicas=2'], 'SCALE', /from 1 to 2/);
  await run(['rollout', 'restart', 'deployment/changing'], 'ROLLOUT', /restart/i);
  expect(await tablesThatHold('DB_PASSWORD')).not.toEqual([]);
  expect(await tablesThatHold(SECRET)).toEqual([]);
});

test("throttling agrees with the kubelet's counters", async () => {
  for (const level of ['CONTAINER', 'POD', 'WORKLOAD']) {
    const values = await valuesOf(level, 'bursty', 'cpu', 'throttledFraction');
    const periods = ratesOf('bursty', 'container_cpu_cfs_periods_total');
    const throttled = ratesOf('bursty', 'container_cpu_cfs_throttled_periods_total');
    expectWithinTwoPercent(
      level,
      values,
      throttled.map((rate, index) => rate / periods[index]),
    );
  }
});

test("the write rate agrees with the kubelet's counters, and is null if it has none", async () => {
  // Under cgroup v1, a kernel may count a container's IO only on the devices that have a throttling rule.
  if (counters.writer.container_fs_writes_bytes_total) {
    const values = await valuesOf('CONTAINER', 'writer', 'storage', 'writeBytesPerSecond');
    expectWithinTwoPercent('CONTAINER', values, ratesOf('writer', 'container_fs_writes_bytes_total'));
  } else {
    const selection = 'memory { cacheBytes { max } } storage { writeBytesPerSecond { max } }';
    expect(await metricsOf('CONTAINER', 'writer', selection)).toEqual({
      memory: { cacheBytes: { max: expect.any(Number) } },
      storage: { writeBytesPerSecond: { max: null } },
    });
  }
});

test('the throttled workload is diagnosed as such', async () => {
  // Throttling must have lasted for half of the range.
  const selection = 'component { diagnose(range: { last: "1m" }) { kind metric } }';
  const findings = await waitFor(async () => {
    const { diagnose } = (await metricsOf('WORKLOAD', 'bursty', selection)).component;
    return diagnose.some(({ kind }) => kind === 'SATURATION') && diagnose;
  });
  expect(findings[0]).toEqual({ kind: 'SATURATION', metric: 'CPU_THROTTLED_FRACTION' });
});

test('a Pending pod and a crash-looping one have status history', async () => {
  const SELECTION =
    'component { alive status } status { restarts { total } readyPods { latest } pendingPods { latest } }';
  expect(await metricsOf('POD', 'pending', SELECTION)).toMatchObject({
    component: { alive: true, status: 'Pending' },
    status: { readyPods: { latest: 0 }, pendingPods: { latest: 1 } },
  });
  const crashing = await waitFor(async () => {
    const pod = await metricsOf('POD', 'crashing', SELECTION);
    return pod.status.restarts.total > 0 && pod.status.readyPods.latest === 0 && pod;
  });
  expect(crashing.component).toEqual({
    alive: true,
    status: expect.stringMatching(/CrashLoopBackOff|Error/),
  });
});
