// The series that PromQL reads, held against GraphQL, the Prometheus export and the recording rules' own expressions.
import { beforeAll, describe, expect, test } from '@jest/globals';
import { download, scrape } from '../support/exports.js';
import { cgroupPath } from '../support/fake-cadvisor.js';
import { useFleets } from '../support/fleet.js';
import { createKey } from '../support/keys.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { containerStats, disk, GIB, MIB, object, pod, podStats, traffic } from '../support/objects.js';
import { clusterWithPast, DAY, HOUR, upkeep } from '../support/past.js';

const startFleet = useFleets();
const CPU_RULE = 'node_namespace_pod_container:container_cpu_usage_seconds_total';
const minute = (count) => T0 + count * MINUTE;
const round = (value) => Number(Number(value).toPrecision(10));

/** Asks a server's Prometheus API. Results are keyed by their labels' values. */
function clientOf({ app }, key?) {
  const get = async (path, parameters) => {
    const headers = key ? { authorization: `Bearer ${key}` } : {};
    const reply = await (
      await download(app, `/api/v1/${path}?${new URLSearchParams(parameters)}`, { headers })
    ).json();
    if (reply.status !== 'success') throw new Error(reply.error);
    return reply.data;
  };
  const keyOf = (labels) =>
    Object.keys(labels)
      .filter((name) => name !== '__name__')
      .sort()
      .map((name) => labels[name])
      .join(' ');
  const keyed = ({ result }, valueOf) =>
    Object.fromEntries(result.map((one) => [keyOf(one.metric), valueOf(one)]));
  return {
    get,
    at: async (time, query) =>
      keyed(await get('query', { query, time: time / 1000 }), ({ value }) => round(value[1])),
    over: async (start, end, stepMs, query) =>
      keyed(
        await get('query_range', { query, start: start / 1000, end: end / 1000, step: stepMs / 1000 }),
        ({ values }) => values.map(([time, value]) => [(time * 1000 - T0) / MINUTE, round(value)]),
      ),
  };
}

describe('a live cluster', () => {
  const NOW = minute(14);
  let fleet, prod, promql;

  /** A container whose use rises by 0.01 cores each minute. */
  const rising = (time) => {
    const stats = containerStats('main', time);
    stats.cpu.usageCoreNanoSeconds = Math.round(1e12 + ((time - T0) / MINUTE) ** 2 * 0.3e9);
    return stats;
  };

  beforeAll(async () => {
    fleet = await startFleet({ keep: true });
    prod = await fleet.cluster('prod', { nodes: ['a', 'b'] });
    const status = {
      containerStatuses: [{ name: 'main', image: 'web:1', restartCount: 0, state: { running: {} } }],
    };
    const web = pod('web', { owner: 'ReplicaSet/web-1', requests: { cpu: '500m', memory: '1Gi' } });
    prod.api.apply(object('Deployment', 'web'));
    prod.api.apply(object('ReplicaSet', 'web-1', { owner: 'Deployment/web' }));
    prod.api.apply({ ...web, status: { ...web.status, ...status } });
    prod.api.apply(pod('waiting', { node: '', phase: 'Pending', requests: { cpu: '250m' } }));
    prod.api.apply(pod('done', { phase: 'Succeeded', requests: { cpu: '2' } }));
    prod.pods.a = (time) => [
      podStats('web', time, {
        override: {
          containers: [rising(time), containerStats('proxy', time, { cores: 0.05, memory: 5 * MIB })],
          network: traffic(time, { eth0: 4000, tunl0: 900 }),
          volume: [{ name: 'v', pvcRef: { name: 'data', namespace: 'shop' }, ...disk(time, GIB) }],
        },
      }),
      ...(time < minute(6) ? [podStats('db-0', time, { uid: 'old', memory: MIB })] : []),
      ...(time >= minute(8) ? [podStats('db-0', time, { uid: 'new', memory: 2 * MIB })] : []),
    ];
    prod.pods.b = (time) => [
      podStats('secret', time, { namespace: 'bank', cores: 0.2 }),
      ...(time < minute(4) || time >= minute(7) ? [podStats('flaky', time, { cores: 0.5 })] : []),
    ];
    prod.api.cgroups.a = () => {
      const time = fleet.clock.now();
      const seconds = (time - T0) / 1000;
      const counts = {
        periods: 10 * seconds,
        throttledPeriods: 4 * seconds,
        throttledSeconds: 0.25 * seconds,
      };
      const devices = {
        '/dev/sda': {
          writeBytes: 4096 * seconds,
          readBytes: 600 * Math.max(0, seconds - 630) + 600 * Math.min(seconds, 150),
        },
      };
      return [
        {
          id: cgroupPath('uid-web', 'c1'),
          labels: { container: 'main' },
          time,
          cacheBytes: 7,
          devices,
          ...counts,
        },
      ];
    };
    await prod.register();
    await fleet.rounds(14);
    promql = clientOf(fleet);
  });

  test('each setup selects the same containers, and a sum counts them once', async () => {
    for (const selector of [
      '',
      'job="cadvisor"',
      'job="kubelet",metrics_path="/metrics/cadvisor"',
      'job=~"kubelet|cadvisor"',
      'image!="",container!="",container!="POD"',
    ]) {
      const sums = await promql.at(
        NOW,
        `sum by (pod) (container_memory_working_set_bytes{namespace="shop",${selector}})`,
      );
      expect(sums).toEqual({ web: 15 * MIB, 'db-0': 2 * MIB, flaky: 10 * MIB });
    }
    expect(await promql.at(NOW, 'container_memory_working_set_bytes{job!="kubelet"}')).toEqual({});
    expect(await promql.at(NOW, 'sum by (node) (container_memory_working_set_bytes{id="/"})')).toEqual({
      a: 2 * GIB,
      b: 2 * GIB,
    });
    expect(await promql.at(NOW, 'sum(container_memory_working_set_bytes{container="",pod="web"})')).toEqual({
      '': 10 * MIB,
    });
    expect(await promql.at(NOW, 'count by (image) (container_memory_working_set_bytes{pod="web"})')).toEqual({
      'web:1': 1,
      unknown: 1,
    });
  });

  test.each([
    ['sum(machine_cpu_cores)', 8],
    ['sum(machine_memory_bytes{job="cadvisor",instance="a"})', 8 * GIB],
    ['sum(kubelet_running_pods{job="kubelet",node="a"})', 1],
    ['sum(kubelet_volume_stats_used_bytes{persistentvolumeclaim="data"})', GIB],
    ['sum(container_memory_cache{pod="web"})', 7],
    ['sum(rate(container_network_receive_bytes_total{pod="web"}[5m]))', 4000],
    ['sum(rate(container_network_receive_bytes_total{pod="web",interface=~"eth0|tunl0"}[1m]))', 4000],
    ['sum(rate(container_cpu_cfs_throttled_seconds_total{image!=""}[1m]))', 0.25],
    ['sum(increase(container_cpu_cfs_throttled_periods_total[5m]))', 1200],
    ['sum(rate(container_fs_writes_bytes_total{device=~"(/dev.+)|sd.+",container!=""}[5m]))', 4100],
    ['sum(rate(container_fs_writes_bytes_total{device=~"(/dev/)?(nvme.+|sd.+)"}[5m]))', 4100],
    ['sum(container_cpu_cfs_periods_total - container_cpu_cfs_periods_total offset 8m)', 4800],
    ['sum(container_cpu_usage_seconds_total{pod="secret"})', 0.2 * (86_400 + 14.5 * 60)],
    ['sum(namespace_cpu:kube_pod_container_resource_requests:sum)', 0.75],
  ])('%s is %d', async (query, value) => {
    expect(await promql.at(NOW, query)).toEqual({ '': round(value) });
  });

  test('a series ends with its pod, which stays in history', async () => {
    const { 'db-0': values } = await promql.over(
      minute(4),
      minute(9),
      MINUTE,
      'sum by (pod) (container_memory_working_set_bytes)',
    );
    expect(values).toEqual([
      [4, MIB],
      [5, MIB],
      [8, 2 * MIB],
      [9, 2 * MIB],
    ]);
    const pods = (start, end) =>
      promql.get('label/id/values', {
        'match[]': 'container_memory_rss{pod="db-0"}',
        start: start / 1000,
        end: end / 1000,
      });
    expect(await pods(T0, NOW)).toEqual(['/kubepods/podnew/main', '/kubepods/podold/main']);
    expect(await pods(minute(9), NOW)).toEqual(['/kubepods/podnew/main']);
  });

  test("rates are GraphQL's, whatever the step", async () => {
    const { main } = await prod.metrics(
      'CONTAINER',
      'cpu { usageCores { values } }',
      ', step: "1m", filter: { pod: "web" }',
    );
    const expected = main.cpu.usageCores.values.map((value, index) => [index, round(value)]).slice(2, 15);
    expect(new Set(expected.map(([, value]) => value)).size).toBe(13);
    const web = '{pod="web",container="main"}';
    for (const query of [
      `irate(container_cpu_usage_seconds_total${web}[5m])`,
      `rate(container_cpu_usage_seconds_total${web}[1m])`,
      `${CPU_RULE}:sum_irate${web}`,
      `kubetide_container_cpu_usage_cores${web}`,
    ]) {
      for (const step of [1, 4]) {
        const found = await promql.over(minute(2), NOW, step * MINUTE, `sum(${query})`);
        expect(found['']).toEqual(expected.filter((_, index) => index % step === 0));
      }
    }
  });

  test('a rate does not depend on where the query starts', async () => {
    const query = 'sum(rate(container_fs_reads_bytes_total[3m]))';
    const whole = (await promql.over(T0, minute(13), MINUTE, query))[''];
    expect(await promql.over(minute(12), minute(13), MINUTE, query)).toEqual({ '': whole.slice(-2) });
    // The reads began in the second of the window's two intervals.
    expect(whole.at(-2)[1]).toBe(300);
  });

  test('kubetide_* series are those of the export', async () => {
    const text = (labels, value) => JSON.stringify([Object.entries(labels).sort(), round(value)]);
    const exported = (await scrape(fleet.app, 'prod')).filter(({ name }) => !name.includes('last_success'));
    const { result } = await promql.get('query', { query: '{__name__=~"kubetide_.+"}', time: NOW / 1000 });
    expect(exported.length).toBeGreaterThan(100);
    expect(result.map(({ metric, value }) => text(metric, value[1])).sort()).toEqual(
      exported.map(({ name, labels, value }) => text({ ...labels, __name__: name }, value)).sort(),
    );
  });

  const ACTIVE = `kube_pod_container_resource_requests{resource="cpu"}
    and on (namespace, pod) kube_pod_status_phase{phase=~"Pending|Running"} == 1`;
  const OF_CONTAINER = 'sum by (cluster, node, namespace, pod, container)';

  test.each([
    [
      `${CPU_RULE}:sum_rate5m{pod!~"db-0|flaky"}`,
      `${OF_CONTAINER} (rate(container_cpu_usage_seconds_total{pod!~"db-0|flaky"}[5m]))`,
    ],
    // The rule's own join with kube_pod_info ends it with the pod.
    [
      `${CPU_RULE}:sum_rate5m{pod="flaky"}`,
      `${OF_CONTAINER} (rate(container_cpu_usage_seconds_total{pod="flaky"}[5m]) and container_cpu_usage_seconds_total)`,
    ],
    [
      'node_namespace_pod_container:container_memory_working_set_bytes',
      'container_memory_working_set_bytes{image!=""}',
    ],
    ['cluster:namespace:pod_cpu:active:kube_pod_container_resource_requests', ACTIVE],
    ['namespace_cpu:kube_pod_container_resource_requests:sum', `sum by (cluster, namespace) (${ACTIVE})`],
    ['node_namespace_pod:kube_pod_info:', 'max by (cluster, node, namespace, pod) (kube_pod_info{node!=""})'],
  ])('%s equals its expression', async (name, expression) => {
    for (const step of [MINUTE, 7 * MINUTE]) {
      const expected = await promql.over(T0, NOW, step, expression);
      expect(expected).not.toEqual({});
      expect(await promql.over(T0, NOW, step, name)).toEqual(expected);
    }
  });

  test('a pod belongs to the top of its owners', async () => {
    expect(await promql.at(NOW, 'namespace_workload_pod:kube_pod_owner:relabel{pod!="done"}')).toEqual({
      'prod shop web web deployment': 1,
      'prod shop waiting waiting barepod': 1,
    });
  });

  test('a limited key sees only its own series and labels', async () => {
    const limited = clientOf(fleet, (await createKey(fleet, { name: 'bank', namespaces: ['bank'] })).secret);
    const range = { start: T0 / 1000, end: NOW / 1000 };
    const { result } = await limited.get('query', { query: '{cluster="prod"}', time: NOW / 1000 });
    const outside = result.filter(({ metric }) => metric.namespace !== 'bank').map(({ metric }) => metric);
    expect(result.length).toBeGreaterThan(outside.length);
    expect(
      outside.filter(({ __name__, node }) => node || !/^(up|kubetide_collection_.*)$/.test(__name__)),
    ).toEqual([]);
    expect(await limited.get('label/namespace/values', range)).toEqual(['bank']);
    expect(await limited.get('label/pod/values', range)).toEqual(['secret']);
    expect(await limited.get('labels', range)).not.toContain('persistentvolumeclaim');
    expect(await limited.at(NOW, 'container_memory_working_set_bytes{id="/"}')).toEqual({});
    expect(await promql.get('label/namespace/values', range)).toEqual(['bank', 'kube-system', 'shop']);
  });
});

test('sealed hours give their samples, and expired ones their averages', async () => {
  const fleet = await startFleet({ retentionDays: 2, rollupRetentionDays: 30 });
  const podsAt = (time) => [
    { name: 'web-0', node: 'a', workload: 'web', memory: time % HOUR === 20 * MINUTE ? 900 : 300 },
  ];
  const past = await clusterWithPast(fleet, { podsAt });
  for (const day of [0, 1, 2, 3]) {
    await past.live(T0 + day * DAY, T0 + day * DAY + HOUR, 20 * MINUTE);
    await upkeep(fleet, T0 + day * DAY + 4 * HOUR);
  }
  const promql = clientOf(fleet);
  const valuesOn = async (day, name) => {
    const start = T0 + day * DAY + 10 * MINUTE;
    return (await promql.over(start, start + 2 * HOUR, 20 * MINUTE, `sum(${name})`))['']?.map(
      ([, value]) => value,
    );
  };
  expect(await valuesOn(0, 'kubetide_workload_memory_working_set_bytes')).toEqual([500, 500, 500]);
  expect(await valuesOn(0, 'container_memory_working_set_bytes')).toBeUndefined();
  for (const name of ['kubetide_workload_memory_working_set_bytes', 'container_memory_working_set_bytes'])
    expect((await valuesOn(2, name)).slice(0, 3)).toEqual([300, 900, 300]);
});
