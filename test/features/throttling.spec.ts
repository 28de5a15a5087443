// How recommendations and rules treat CPU throttling.
import { beforeAll, describe, expect, test } from '@jest/globals';
import { alertingOf } from '../support/alerting.js';
import { RUNNING } from '../support/deaths.js';
import { cgroupPath } from '../support/fake-cadvisor.js';
import { SO_FAR, useFleets } from '../support/fleet.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { object } from '../support/objects.js';
import { HOUR } from '../support/past.js';
import { policy, sized, SizedWorkloads, using } from '../support/sized-workloads.js';

const startFleet = useFleets();
const RESIZED_AT = T0 + 3 * HOUR;
const steadily = (periods, throttled) => (seconds) => [periods * seconds, throttled * seconds];
const BURSTY = steadily(3, 1);
const BUSY = steadily(10, 10);
const atFirst = (limit) => (seconds) => [3 * seconds, Math.min(limit, seconds)];
const running = ({ status }) => {
  status.containerStatuses = [{ name: 'main', restartCount: 0, ready: true, state: RUNNING }];
};

let fleet, found;

beforeAll(async () => {
  fleet = await startFleet({ keep: true, intervalMs: 10 * MINUTE });
  const prod = await fleet.cluster();
  const workloads = new SizedWorkloads(prod);
  /** By pod UID, a function from the seconds since T0 to the counters of all periods and of throttled ones. */
  const counters = new Map();
  prod.api.cgroups.a = () =>
    [...counters].map(([uid, countsAt]) => {
      const time = fleet.clock.now();
      const [periods, throttledPeriods] = countsAt((time - T0) / 1000);
      const devices = { '/dev/sda': { writeBytes: 4096 } };
      const labels = { container: 'main' };
      return { id: cgroupPath(uid, 'c1'), labels, time, cacheBytes: 0, devices, periods, throttledPeriods };
    });
  const add = (name, cpu, cores, countsAt, namespace = 'shop') => {
    workloads.add(
      name,
      { main: { resources: sized(cpu, '1Gi/1Gi'), use: using(cores, 200) } },
      { namespace, alter: running },
    );
    if (countsAt) counters.set(`uid-${namespace}-${name}-0`, countsAt);
  };
  const scaledByHpa = (name) =>
    prod.api.apply({
      ...object('HorizontalPodAutoscaler', name),
      spec: {
        scaleTargetRef: { kind: 'StatefulSet', name },
        metrics: [{ type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization' } } }],
      },
    });
  const limitRange = (max) =>
    policy('LimitRange', max, { limits: [{ type: 'Container', max: { cpu: max } }] });

  add('bursty', '100m/200m', 0.028, BURSTY);
  add('guaranteed', '200m/200m', 0.028, BURSTY);
  add('ranged', '100m/200m', 0.028, BURSTY, '2');
  add('capped', '100m/200m', 0.028, BURSTY, '250m');
  for (const max of ['2', '250m']) prod.api.apply(limitRange(max));
  add('idle', '100m/200m', 0.028, steadily(0.1, 0.08));
  add('startup', '100m/200m', 0.028, atFirst(3000));
  add('unknown', '100m/200m', 0.028);
  add('busy', '50m/100m', 0.1, BUSY);
  add('huge', '1/3', 3, BUSY);
  add('scaled', '100m/200m', 0.028, BURSTY);
  add('scaled-guaranteed', '200m/200m', 0.028, BURSTY);
  for (const name of ['scaled', 'scaled-guaranteed']) scaledByHpa(name);
  add('raised', '200m/200m', 0.028, BURSTY);
  add('endless', '50m/100m', 0.1, BUSY);
  await prod.register();
  await fleet.rounds(18);
  await prod.change(() => {
    add('raised', '300m/300m', 0.028, atFirst((RESIZED_AT - T0) / 1000));
    workloads.removePod('endless-0');
    counters.delete('uid-shop-endless-0');
    const main = { resources: sized('100m/200m', '1Gi/1Gi'), use: using(0.2, 200) };
    workloads.add('endless', { main }, { runsAt: () => false });
    workloads.addPod('endless-1', { main }, { owner: 'StatefulSet/endless' });
    counters.set('uid-shop-endless-1', BUSY);
  });
  await fleet.rounds(6);
  found = await workloads.advice();
});

describe('recommendations', () => {
  test.each([
    ['bursty', '100/m', /33% of its CPU periods, at a limit of 200m.*CPU is not cut.*Removing its CPU limit/],
    ['guaranteed', '300/300m', /multiplied by 1.5\./],
    ['ranged', '100/300m', /keeps a CPU limit, since LimitRange/],
    ['capped', '100/250m', /capped at 250m to fit LimitRange/],
    ['busy', '100/200m', /uses all the CPU that it is given.*multiplied by 2\./],
    ['huge', '3000/3600m', /capped at 3600m to fit the largest node/],
    ['endless', '200/200m', /also used all of a limit of 100m/],
    ['scaled', '100/m', /request is kept, since a HorizontalPodAutoscaler/],
    ['scaled-guaranteed', '-', /throttled in 33%.*No recommendation for CPU/],
  ])('%s is throttled, and gets %s', (name, cpu, reason) => {
    const { short, ...rest } = found[name];
    expect({ cpu: short.split(' ')[0], ...rest }).toMatchObject({
      cpu,
      reason: expect.stringMatching(reason),
      risks: expect.arrayContaining(['CPU_THROTTLED']),
    });
  });

  test('they give the fraction and the limit', () => {
    expect(found.bursty).toMatchObject({
      throttledFraction: expect.closeTo(1 / 3),
      throttledLimitCores: 0.2,
    });
  });

  test.each(['idle', 'startup', 'unknown'])('%s is sized by its usage alone', (name) => {
    expect(found[name]).toMatchObject({ short: '28/m 230/1024Mi', throttledFraction: null, risks: [] });
  });

  test('a limit that was raised in place is not raised again', () => {
    expect(found.raised).toMatchObject({
      short: '300/300m 1024/1024Mi',
      reason: expect.stringContaining('at an earlier limit'),
      risks: [],
    });
  });
});

describe('rules', () => {
  test('the built-in one fires only for heavy throttling of a container that is not nearly idle', async () => {
    const alerts = await alertingOf(fleet).alerts('severity summary', 'states: [FIRING]');
    expect(
      alerts
        .filter(({ severity }) => severity === 'INFO')
        .map(({ summary }) => summary)
        .sort(),
    ).toEqual(
      ['busy-0', 'endless-1', 'huge-0'].map(
        (pod) => `Container shop/${pod}/main: CPU throttling is 100%, above 50%`,
      ),
    );
  });

  test('a preview also leaves out a nearly idle container', async () => {
    const firings = async (workload) => {
      const { alertRulePreview } = await fleet.app.query(`{ alertRulePreview(range: ${SO_FAR}, input: {
        level: CONTAINER, metric: CPU_THROTTLED_FRACTION, threshold: 0.25, filter: { workload: "${workload}" }
        name: "Slow" }) { firings } }`);
      return alertRulePreview.firings;
    };
    expect([await firings('bursty'), await firings('idle')]).toEqual([1, 0]);
  });

  test.each([
    ['STATUS_READY_PODS', 'WORKLOAD', /the number of ready pods is \d, below 5$/],
    ['STATUS_RESTARTS', 'CONTAINER', /the number of restarts is 0, below 5$/],
    ['CPU_PERIODS_PER_SECOND', 'POD', /the rate of CPU periods is 3\/s, below 5\/s$/],
    ['STORAGE_WRITE_BYTES_PER_SECOND', 'CONTAINER', /the rate of disk writes is 0 B\/s, below 5 B\/s$/],
  ])('one on %s fires', async (metric, level, summary) => {
    const api = alertingOf(fleet);
    await api.create({
      name: metric,
      metric,
      level,
      comparison: 'BELOW',
      threshold: 5,
      filter: { workload: 'bursty' },
    });
    await fleet.rounds();
    const alerts = await api.alerts('ruleName summary', 'states: [FIRING]');
    expect(alerts.filter(({ ruleName }) => ruleName === metric)).toMatchObject([
      { summary: expect.stringMatching(summary) },
    ]);
  });
});
