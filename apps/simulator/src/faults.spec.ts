import { describe, expect, test } from '@jest/globals';
import { countBy, mean, range, sum } from 'es-toolkit';
import { SimulatedCluster } from './index.js';
import { DAY, HOUR, MINUTE, SECOND } from './model/units.js';

const FROM = Date.parse('2026-03-02T10:00:00Z');
const TO = FROM + 4 * HOUR;
const make = (options = {}) =>
  new SimulatedCluster({
    name: 'prod',
    seed: 1,
    nodes: 9,
    podsPerNode: 6,
    faults: { from: FROM, to: TO },
    ...options,
  });
const cluster = make();

const objectsOf = (kind, time, { collections } = cluster) =>
  collections[kind].origins.flatMap((origin) => collections[kind].objectAt(origin, time) ?? []);
const ownedBy = ({ namespace, name }, kind, time, model = cluster) =>
  objectsOf(kind, time, model).filter(
    ({ metadata }) => metadata.namespace === namespace && metadata.labels.app === name,
  );
const faultsOf = (wanted) => cluster.faults.filter(({ kind }) => kind === wanted);
const timesOf = ({ startedAt, range: { to } }) => range(startedAt, to, MINUTE);
const nodesOf = ({ subject }) => [
  ...new Set(ownedBy(subject.workload, 'Pod', FROM).map(({ spec }) => spec.nodeName)),
];
const statsOf = ({ name }, node, time) =>
  cluster.summary(node, time)?.pods.filter(({ podRef }) => podRef.name.startsWith(`${name}-`)) ?? [];

test('there is a fault for each node and hour, and each trial names something that exists in its range', () => {
  expect(Object.values(countBy(cluster.faults, ({ kind }) => kind))).toEqual([6, 6, 6, 6, 6, 6]);
  expect(cluster.calmRanges.length).toBeGreaterThan(25);
  for (const { subject, range: dragged } of [...cluster.faults, ...cluster.calmRanges]) {
    expect(dragged.from).toBeGreaterThanOrEqual(FROM);
    expect(dragged.to).toBeLessThanOrEqual(TO);
    const pods = range(dragged.from, dragged.to, 2 * MINUTE).flatMap((time) =>
      cluster.topology.replicas
        .filter((replica) => replica.workload.name === subject.workload.name && replica.hasPodAt(time))
        .map((replica) => replica.podAt(time).name),
    );
    expect(pods).toContain(subject.pod ?? pods[0]);
  }
});

test('faults depend on the seed, and not on what was asked before', () => {
  const [fresh, [node]] = [make(), cluster.nodeNames];
  cluster.summary(node, TO);
  expect(fresh.faults).toEqual(cluster.faults);
  expect(fresh.summary(node, FROM + HOUR)).toEqual(cluster.summary(node, FROM + HOUR));
  expect(make({ seed: 2 }).faults).not.toEqual(cluster.faults);
  expect(make({ faults: undefined }).faults).toEqual([]);
  expect(() => make({ faults: { from: FROM, to: FROM + HOUR } })).toThrow(/at least 2 hours/);
});

describe('the side effects', () => {
  test('of throttling are throttled periods, and usage that stays under the limit', () => {
    for (const fault of faultsOf('THROTTLING')) {
      const [pod] = ownedBy(fault.subject.workload, 'Pod', fault.startedAt);
      const throttled = (time) => {
        const { uid } = ownedBy(fault.subject.workload, 'Pod', time)[0].metadata;
        const [before, after] = [time - MINUTE, time].map((at) =>
          cluster.cadvisor(pod.spec.nodeName, at).filter((cgroup) => cgroup.pod === uid && cgroup.container),
        );
        const rise = (index, metric) => after[index][metric] - before[index][metric];
        return Math.max(
          0,
          ...before.map((_, index) => rise(index, 'throttledPeriods') / rise(index, 'periods')),
        );
      };
      const worst = Math.max(...timesOf(fault).map(throttled).filter(Number.isFinite));
      expect(worst).toBeGreaterThan(throttled(fault.startedAt) + 0.1);
      expect(worst).toBeLessThanOrEqual(1.03);
      const used = timesOf(fault).flatMap((time) =>
        statsOf(fault.subject.workload, pod.spec.nodeName, time).map(
          ({ containers }) => containers[0].cpu.usageNanoCores,
        ),
      );
      expect(Math.max(...used) / 1e6).toBeLessThanOrEqual(
        parseInt(pod.spec.containers[0].resources.limits.cpu),
      );
    }
  });

  test('of a leak are an OOM kill at the limit', () => {
    for (const fault of faultsOf('MEMORY_LEAK')) {
      const [pod] = ownedBy(fault.subject.workload, 'Pod', TO);
      const { reason, finishedAt } = pod.status.containerStatuses[0].lastState.terminated;
      const { memory } = cluster
        .summary(pod.spec.nodeName, Date.parse(finishedAt) - SECOND)
        .pods.find(({ podRef }) => podRef.uid === pod.metadata.uid).containers[0];
      expect(reason).toBe('OOMKilled');
      expect(memory.availableBytes).toBeLessThan(0.05 * memory.workingSetBytes);
    }
  });

  test('of a noisy neighbor are a full node or pressure', () => {
    for (const fault of faultsOf('NOISY_NEIGHBOR')) {
      const { nodeName } = ownedBy(fault.culprit, 'Pod', fault.startedAt)[0].spec;
      expect(nodesOf(fault)).toContain(nodeName);
      const { cores, memoryBytes } = cluster.topology.nodes[cluster.nodeNames.indexOf(nodeName)].machine;
      const fullness = (time) => {
        const { cpu, memory, io } = cluster.summary(nodeName, time).node;
        const disk = io.psi.some.avg60 > 10 ? 1 : 0;
        return Math.max(cpu.usageNanoCores / 1e9 / cores, memory.workingSetBytes / memoryBytes, disk);
      };
      expect(fullness(fault.startedAt - MINUTE)).toBeLessThan(0.8);
      expect(Math.max(...timesOf(fault).map(fullness))).toBeGreaterThan(0.85);
    }
  });

  test('of a bad rollout begin with a new pod template', () => {
    for (const { culprit, startedAt } of faultsOf('BAD_ROLLOUT')) {
      const templateAt = (time) => ownedBy(culprit, 'Deployment', time)[0].spec.template;
      expect(templateAt(startedAt)).not.toEqual(templateAt(startedAt - 1));
    }
  });

  test('of a scale-down are fewer pods, each with more traffic', () => {
    for (const fault of faultsOf('SCALE_DOWN')) {
      const { culprit, startedAt } = fault;
      const replicasAt = (time) => ownedBy(culprit, 'Deployment', time)[0].spec.replicas;
      expect(replicasAt(startedAt)).toBeLessThanOrEqual(0.6 * replicasAt(startedAt - 1));
      const [{ spec, metadata }] = ownedBy(culprit, 'Pod', startedAt);
      const received = (time) =>
        statsOf(culprit, spec.nodeName, time).find(({ podRef }) => podRef.uid === metadata.uid).network
          .rxBytes;
      const [before, after] = [-5, 1].map(
        (minute) => received(startedAt + (minute + 4) * MINUTE) - received(startedAt + minute * MINUTE),
      );
      expect(after).toBeGreaterThan(1.15 * before);
    }
  });

  test('of a full disk are a PVC with no room', () => {
    for (const fault of faultsOf('FULL_DISK')) {
      const fullness = (time) =>
        statsOf(fault.culprit, nodesOf(fault)[0], time).map(
          ({ volume: [, pvc] }) => pvc.usedBytes / pvc.capacityBytes,
        );
      expect(mean(fullness(fault.startedAt))).toBeLessThan(0.7);
      expect(Math.max(...timesOf(fault).flatMap(fullness))).toBeGreaterThan(0.9);
    }
  });
});

describe.each([
  ['in a range', cluster, range(FROM, TO, 17 * MINUTE)],
  ['every day', make({ nodes: 2, faults: 'daily' }), range(FROM, FROM + DAY + HOUR, 29 * MINUTE)],
])('with faults %s', (_, model, times) => {
  test('controllers, pods and kubelets agree', () => {
    for (const time of times) {
      const pods = objectsOf('Pod', time, model).filter(({ status }) => status.phase === 'Running');
      const summaries = new Map(model.nodeNames.map((node) => [node, model.summary(node, time)]));
      const running = pods.flatMap(({ metadata, status, spec }) =>
        status.containerStatuses.flatMap(({ name, state }) =>
          state.running && summaries.get(spec.nodeName) ? `${metadata.uid}/${name}` : [],
        ),
      );
      const measured = [...summaries.values()]
        .flatMap((summary) => summary?.pods ?? [])
        .flatMap(({ podRef, containers }) => containers.map(({ name }) => `${podRef.uid}/${name}`));
      expect(measured.sort()).toEqual(running.sort());
      const ready = pods.filter(({ status }) => status.containerStatuses.every(({ ready }) => ready));
      const controllers = ['Deployment', 'StatefulSet', 'DaemonSet', 'Job'].flatMap((kind) =>
        objectsOf(kind, time, model),
      );
      expect(
        sum(
          controllers.map(({ status }) => status.readyReplicas ?? status.numberReady ?? status.active ?? 0),
        ),
      ).toBe(ready.length);
    }
  });

  test('a watch misses no change', () => {
    const seen = new Map();
    for (const [index, time] of times.entries()) {
      for (const { kind, type, object } of model.changesBetween(times[index - 1] ?? null, time)) {
        if (type === 'DELETED') seen.delete(kind + object.metadata.uid);
        else seen.set(kind + object.metadata.uid, JSON.stringify(object));
      }
      const listed = [...model.changesBetween(null, time)].map(({ object }) => JSON.stringify(object));
      expect([...seen.values()].sort()).toEqual(listed.sort());
    }
  });

  test('no counter falls, and no value is negative', () => {
    const last = new Map();
    for (const time of times) {
      for (const node of model.nodeNames) {
        const summary = model.summary(node, time);
        if (!summary) continue;
        expect(JSON.stringify(summary)).not.toMatch(/":(-|null)/);
        const { node: stats, pods } = summary;
        const counters = [
          [node, stats.cpu.usageCoreNanoSeconds, stats.network.rxBytes],
          ...pods.map(({ podRef, cpu, network }) => [podRef.uid, cpu.usageCoreNanoSeconds, network.rxBytes]),
          ...model
            .cadvisor(node, time)
            .map(({ pod, child, throttledPeriods, writeBytes }) => [
              `${node}/${pod}/${child}`,
              throttledPeriods,
              writeBytes,
            ]),
        ];
        const fallen = counters.filter(([key, ...values]) =>
          last.get(key)?.some((was, index) => values[index] < was),
        );
        expect(fallen).toEqual([]);
        for (const [key, ...values] of counters) last.set(key, values);
      }
    }
  });
});

test('a crash loop raises the count of one Warning event', () => {
  const crashing = make({ faults: { from: FROM, to: TO, kinds: ['BAD_ROLLOUT'] } });
  const backOffs = range(FROM, TO, 10 * MINUTE)
    .flatMap((time) => objectsOf('Event', time, crashing))
    .filter(({ reason, count }) => reason === 'BackOff' && count > 1);
  const counts = backOffs
    .filter(({ metadata }) => metadata.uid === backOffs[0].metadata.uid)
    .map(({ count }) => count);
  expect(counts.at(-1)).toBeGreaterThan(counts[0]);
  expect(backOffs[0].type).toBe('Warning');
});
