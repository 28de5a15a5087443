import { expect, test } from '@jest/globals';
import { range, sortBy, sumBy } from 'es-toolkit';
import { SimulatedCluster } from '#simulator';
import { parseCadvisor } from '../../libs/platform/kubernetes/src/cadvisor/cadvisor-parser.js';

const [SECOND, MINUTE] = [1000, 60_000];
const T0 = Date.parse('2026-03-02T10:00:00Z');
const cluster = new SimulatedCluster({ name: 'prod', seed: 1, nodes: 3 });
const [node] = cluster.nodeNames;

const crashing = cluster.topology.replicas.find(({ workload }) => workload.quirk === 'crashes').podAt(T0);
const restart = crashing.runs.nextAfter(T0);

test.each([
  ['a plain disk', node, T0],
  ['a logical volume', cluster.nodeNames[2], T0],
  ['a container that has just restarted', crashing.instance.name, restart + 20 * SECOND],
])('the readings for backfill are what the parser makes of the text, with %s', (_, name, time) => {
  // The parser names a container's cgroup by its path, and the simulator by the ID in that path.
  const sorted = (reading) =>
    sortBy(
      reading.map((cgroup) => ({ ...cgroup, child: /[\da-f]{64}/.exec(cgroup.child)?.[0] ?? '' })),
      ['pod', 'child'],
    );
  expect(sorted(parseCadvisor(cluster.cadvisorText(name, time)))).toEqual(
    sorted(cluster.cadvisor(name, time)),
  );
});

test('a dead container is reported beside its successor for a minute', () => {
  const runsAt = (time) =>
    cluster.cadvisor(crashing.instance.name, time).filter(({ container }) => container === 'webhook-relay');
  expect([-1, 0, MINUTE].map((offset) => runsAt(restart + offset).length)).toEqual([1, 2, 1]);
});

test("the text has the summary's values, and is 10 to 20 times its size", () => {
  const text = String(cluster.cadvisorText(node, T0));
  const { podRef, containers } = cluster.summary(node, T0).pods[0];
  const valueOf = (family) => {
    const line = new RegExp(
      `^${family}\\{container="${containers[0].name}".*pod="${podRef.name}"\\} (\\S+)`,
      'm',
    );
    return Number(line.exec(text)[1]);
  };
  expect(valueOf('container_memory_working_set_bytes')).toBe(containers[0].memory.workingSetBytes);
  expect(valueOf('container_cpu_usage_seconds_total')).toBeCloseTo(
    containers[0].cpu.usageCoreNanoSeconds / 1e9,
    5,
  );
  const ratio = text.length / cluster.summaryText(node, T0).length;
  expect(ratio).toBeGreaterThan(10);
  expect(ratio).toBeLessThan(20);
  const series = text.split('\n').map((line) => line.replace(/\} .*/, ''));
  expect(new Set(series).size).toBe(series.length);
});

test('a node writes more than its pods, and no container is throttled in more periods than it has', () => {
  for (const time of range(T0, T0 + 600 * MINUTE, 37 * MINUTE)) {
    const [root, ...cgroups] = cluster.cadvisor(node, time);
    expect(root.writeBytes).toBeGreaterThan(
      sumBy(cgroups, ({ child, writeBytes }) => (child ? 0 : writeBytes)),
    );
    expect(cgroups.filter(({ throttledPeriods, periods }) => throttledPeriods > periods)).toEqual([]);
    expect(cgroups.some(({ throttledPeriods }) => throttledPeriods > 0)).toBe(true);
  }
});
