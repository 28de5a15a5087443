import { describe, expect, test } from '@jest/globals';
import { containerComponent, nodeComponent, podComponent, workloadComponent } from '#core/processing';
import { rankFindings, symptomsIn } from './findings.js';
import { shortagesIn } from './neighbors.js';

const [MINUTE, MIB] = [60_000, 2 ** 20];
/** Two hours of baseline and 30 minutes of range. Times in these tests are minutes from the start of the range. */
const [BEFORE, DURING] = [120, 30];
const axis = { start: 0, stepMs: MINUTE, rangeIndex: BEFORE };

const over = (valueAt) => Array.from({ length: BEFORE + DURING }, (_, index) => valueAt(index - BEFORE));
const noisy = (values) => values.map((value, index) => value * (1 + 0.05 * Math.sin(index * 12.9898)));
const flat = (value) => over(() => value);
const step = (before, during, from = 5, to = Infinity) =>
  over((time) => (time >= from && time < to ? during : before));

const podOf = (name, workload = 'web', namespace = 'shop') =>
  podComponent('a', { namespace, name, uid: name }, { workload: { kind: 'Deployment', name: workload } });
const [web, pod, node] = [
  workloadComponent('shop', 'Deployment', 'web'),
  podOf('web-1'),
  nodeComponent('a', null),
];
const replicas = (values) => ({
  STATUS_READY_PODS: values,
  STATUS_DESIRED_PODS: values,
  STATUS_PENDING_PODS: flat(0),
});

function change(kind, time, rest = {}) {
  const at = new Date((BEFORE + time) * MINUTE);
  return {
    id: `${kind} ${time}`,
    kind,
    at,
    lastAt: at,
    count: 1,
    subject: web,
    fields: [],
    summary: 'Changed app: image',
    ...rest,
  };
}

function diagnose(
  component,
  series,
  { others = [], changes = [], pods = [], coverage = flat(1), dayBefore, seesNodes = true } = {},
) {
  const examined = [
    { role: 'self', component, series, dayBefore },
    ...others.map(([role, component, series]) => ({ role, component, series })),
  ];
  const evidence = { axis, subject: component, examined, coverage, changes };
  const symptoms = symptomsIn(evidence);
  const measured = pods.map(([component, series]) => ({ component, series }));
  return rankFindings(
    evidence,
    symptoms,
    shortagesIn(symptoms, seesNodes).map((each) => ({ ...each, pods: measured })),
  );
}

const statements = (...given) => diagnose(...given).map(({ statement }) => statement);
const kinds = (...given) => diagnose(...given).map(({ kind, metric }) => `${kind} ${metric}`);

describe('a metric shift', () => {
  test('is found in a part of the range, with its numbers', () => {
    expect(statements(pod, { CPU_USAGE_CORES: step(0.2, 0.9, 10, 18) })).toEqual([
      'In Pod shop/web-1, CPU usage rose from 0.2 cores to 0.9 cores for 8 minutes',
    ]);
  });

  test('is dated from its real start when the range starts late', () => {
    const [finding] = diagnose(pod, { CPU_USAGE_CORES: noisy(step(0.2, 0.9, -45)) });
    expect(finding.since).toBe((BEFORE - 45) * MINUTE);
    expect(finding.baseline).toBeCloseTo(0.2, 1);
  });

  test('can be traffic that stops', () => {
    expect(statements(pod, { NETWORK_RECEIVE_BYTES_PER_SECOND: step(2 * MIB, 0) })).toEqual([
      'In Pod shop/web-1, network received fell from 2 MiB/s to 0 B/s for 25 minutes',
    ]);
  });

  test.each([
    ['a move from 1m to 3m', step(0.001, 0.003)],
    ['a spike of two minutes', step(0.2, 2, 5, 7)],
    ['an hourly burst', over((time) => ((time + 120) % 60 < 10 ? 2 : 0.1))],
    ['a slow daily rise', noisy(over((time) => 1 + time / 300))],
    ['a gap', step(0.5, NaN)],
    ['no values', flat(NaN)],
  ])('is not %s', (_, values) => expect(diagnose(pod, { CPU_USAGE_CORES: values })).toEqual([]));

  test('that is over within ten minutes must be larger', () => {
    const found = (during, from, to) =>
      diagnose(pod, { CPU_USAGE_CORES: step(0.2, during, from, to) }).length;
    expect([found(0.5, 5, 11), found(0.7, 5, 11), found(0.5, 5, 15), found(0.5, 24)]).toEqual([0, 1, 1, 1]);
  });

  test('is not what happened at the same time of the day before', () => {
    const series = { CPU_USAGE_CORES: step(0.2, 2) };
    expect(diagnose(pod, series, { dayBefore: { CPU_USAGE_CORES: step(0.2, 1.8, -5) } })).toEqual([]);
    expect(diagnose(pod, series, { dayBefore: { CPU_USAGE_CORES: flat(0.2) } })).toHaveLength(1);
  });

  test('is not a total that grew with its replicas, or fell with the coverage', () => {
    expect(diagnose(web, { CPU_USAGE_CORES: step(1, 4), ...replicas(step(2, 8)) })).toEqual([]);
    expect(diagnose(web, { CPU_USAGE_CORES: step(4, 0.4) }, { coverage: step(1, 0.1) })).toEqual([]);
  });

  test("of a new pod is measured against its workload's replicas", () => {
    const others = [['workload', web, { CPU_USAGE_CORES: flat(2), ...replicas(flat(10)) }]];
    expect(statements(pod, { CPU_USAGE_CORES: step(NaN, 1) }, { others })).toEqual([
      'In Pod shop/web-1, CPU usage was 1 core, against 0.2 cores per replica in its workload before, for 25 minutes',
    ]);
    expect(diagnose(pod, { CPU_USAGE_CORES: step(NaN, 0.22) }, { others })).toEqual([]);
  });

  test('of one hot pod is found in its workload', () => {
    const others = [['part', pod, { CPU_USAGE_CORES: step(0.2, 1) }]];
    const [finding] = diagnose(web, { CPU_USAGE_CORES: step(10, 10.8), ...replicas(flat(50)) }, { others });
    expect(finding.component).toBe(pod);
  });
});

describe('throttling', () => {
  test('stands for its symptoms, and for the other pods that have it', () => {
    const series = (throttled) => ({
      CPU_THROTTLED_FRACTION: step(0.02, throttled),
      CPU_PRESSURE_FRACTION: step(0, 0.4),
      CPU_USAGE_CORES: step(0.1, 0.5),
    });
    const others = [
      ['part', pod, series(0.7)],
      ['part', containerComponent(pod, 'app'), series(0.7)],
      ['part', podOf('web-2'), series(0.5)],
    ];
    expect(statements(web, series(0.6), { others })).toEqual([
      'Container shop/web-1/app was throttled in 70% of its CPU periods for 25 minutes, up from 2%; this affected at least 2 pods',
    ]);
  });

  test('is reported with three minutes of history', () => {
    expect(statements(web, { CPU_THROTTLED_FRACTION: step(NaN, 0.33, 27) })).toEqual([
      'Deployment shop/web was throttled in 33% of its CPU periods for 3 minutes',
    ]);
  });

  test('that is mild is reported, below a restart', () => {
    const found = (throttled) =>
      kinds(pod, { CPU_THROTTLED_FRACTION: step(0.01, throttled), STATUS_RESTARTS: step(0, 1, 5, 6) });
    const [throttling, restart] = ['SATURATION CPU_THROTTLED_FRACTION', 'METRIC_SHIFT STATUS_RESTARTS'];
    expect([0.1, 0.18, 0.4].map(found)).toEqual([[restart], [restart, throttling], [throttling, restart]]);
  });

  test('that is mild is reported instead of the pressure that it leads to', () => {
    const series = { CPU_THROTTLED_FRACTION: step(0.01, 0.2), CPU_PRESSURE_FRACTION: step(0.01, 0.25) };
    expect(kinds(pod, series)).toEqual(['SATURATION CPU_THROTTLED_FRACTION']);
  });

  test('that never stops is reported below what is new', () => {
    const series = { CPU_THROTTLED_FRACTION: flat(0.6), STATUS_RESTARTS: step(0, 1, 5, 6) };
    expect(statements(pod, series)).toEqual([
      'Pod shop/web-1 had 1 container restart',
      'Pod shop/web-1 was throttled in 60% of its CPU periods, which is not new (60% before the range)',
    ]);
  });

  test('is judged by usage of the limit only where it is not measured', () => {
    const series = { CPU_USAGE_OF_LIMIT: step(0.3, 0.99) };
    expect(kinds(pod, { ...series, CPU_THROTTLED_FRACTION: flat(NaN) })).toEqual([
      'SATURATION CPU_USAGE_OF_LIMIT',
    ]);
    expect(kinds(pod, { ...series, CPU_THROTTLED_FRACTION: flat(0.01) })).toEqual([]);
  });
});

describe('memory', () => {
  const withLimit = (values) => ({
    MEMORY_WORKING_SET_BYTES: values.map((value) => value * 1000 * MIB),
    MEMORY_USAGE_OF_LIMIT: values,
  });

  test('that has leaked since before the baseline is found below its limit', () => {
    expect(diagnose(pod, withLimit(over((time) => 0.6 + time / 400)))).toMatchObject([
      { statement: expect.stringContaining('grew steadily from 300 MiB to 673 MiB') },
    ]);
  });

  test('that fills again after each kill is a leak, but not without restarts', () => {
    const sawtooth = withLimit(over((time) => 0.4 + (0.6 * ((time + 140) % 40)) / 40));
    const restarts = over((time) => Number((time + 140) % 40 === 0));
    expect(kinds(pod, { ...sawtooth, STATUS_RESTARTS: restarts })).toEqual([
      'SATURATION MEMORY_USAGE_OF_LIMIT',
      'METRIC_SHIFT STATUS_RESTARTS',
    ]);
    expect(kinds(pod, sawtooth)).toEqual([]);
  });

  test('is ordinary when it is always near its limit, or warms up and levels off', () => {
    expect(diagnose(pod, withLimit(flat(0.97)))).toEqual([]);
    expect(
      diagnose(pod, withLimit(over((time) => (time < 0 ? NaN : 0.5 - 0.3 * Math.exp(-time / 3))))),
    ).toEqual([]);
  });
});

describe('a change', () => {
  const symptoms = {
    CPU_USAGE_CORES: step(0.4, 1.6),
    CPU_THROTTLED_FRACTION: step(0, 0.5),
    ...replicas(flat(2)),
  };

  test('ranks above the symptom that follows it closely, and below a later one', () => {
    expect(statements(web, symptoms, { changes: [change('ROLLOUT', -20), change('ROLLOUT', 3)] })).toEqual([
      'Deployment shop/web was throttled in 50% of its CPU periods for 25 minutes, up from 0%, which coincides with its rollout 2 minutes earlier (Changed app: image)',
      'Deployment shop/web was throttled in 50% of its CPU periods for 25 minutes, up from 0%',
    ]);
    expect(diagnose(web, symptoms, { changes: [change('ROLLOUT', -10)] }).map(({ kind }) => kind)).toEqual([
      'SATURATION',
      'CHANGE',
    ]);
  });

  test('is left out if nothing followed, or if it is a reaction', () => {
    expect(diagnose(web, { CPU_USAGE_CORES: flat(1) }, { changes: [change('ROLLOUT', 5)] })).toEqual([]);
    const reactions = [change('SCALE', 5, { replicasBefore: 2, replicasAfter: 4 }), change('ROLLOUT', 12)];
    expect(kinds(web, symptoms, { changes: reactions })).toEqual(['SATURATION CPU_THROTTLED_FRACTION']);
  });

  test('to fewer replicas is found by the load on each, although the total is the same', () => {
    const changes = [change('SCALE', 5, { replicasBefore: 5, replicasAfter: 3 })];
    expect(diagnose(web, { CPU_USAGE_CORES: flat(3), ...replicas(step(5, 3)) }, { changes })).toMatchObject([
      { kind: 'CHANGE', baseline: 0.6, during: 1 },
    ]);
  });

  test('ranks above a limit that is reached only after a long climb that began with it', () => {
    const series = {
      CPU_USAGE_CORES: over((time) => 1 + Math.max(0, time) / 20),
      CPU_THROTTLED_FRACTION: step(0.01, 0.4, 20),
    };
    expect(kinds(web, series, { changes: [change('ROLLOUT', 0)] })).toEqual([
      'CHANGE CPU_THROTTLED_FRACTION',
      'SATURATION CPU_THROTTLED_FRACTION',
    ]);
  });

  test('does not explain what its new pods took over from the old ones', () => {
    const others = [
      ['part', pod, { CPU_THROTTLED_FRACTION: over((time) => (time < 2 ? 0 : time < 12 ? 0.5 : NaN)) }],
      ['part', podOf('web-2'), { CPU_THROTTLED_FRACTION: step(NaN, 0.5, 12) }],
    ];
    expect(kinds(web, {}, { others, changes: [change('ROLLOUT', 12)] })).toEqual([
      'SATURATION CPU_THROTTLED_FRACTION',
    ]);
  });

  test('of a node to Ready is a finding after an outage, and not when the node is new', () => {
    const ready = (status, time) =>
      change('NODE_CHANGED', time, { subject: node, fields: ['Ready'], summary: `Ready became ${status}` });
    expect(statements(pod, {}, { changes: [ready('True', 5)] })).toEqual([]);
    expect(statements(pod, {}, { changes: [ready('True', 5), ready('Unknown', -20)] })).toEqual([
      'Node a changed its state (Ready became True)',
    ]);
    expect(statements(pod, {}, { changes: [ready('False', 5)] })).toHaveLength(1);
  });

  test('that is an OOM kill stands for its restart', () => {
    const changes = [change('INCIDENT', 5, { subject: pod, incident: { kind: 'OOM_KILL' } })];
    expect(statements(pod, { STATUS_RESTARTS: step(0, 1, 5, 6) }, { changes })).toEqual([
      'Pod shop/web-1 was OOM-killed',
    ]);
  });
});

describe('a small rise after a change', () => {
  const rollout = { changes: [change('ROLLOUT', 5)] };

  test('is measured against the time just before, even if the baseline was higher or had a burst', () => {
    const cpu = over((time) => (time >= 5 ? 1.4 : time >= -30 ? 1 : time < -110 ? 3 : 1.25));
    expect(statements(web, { CPU_USAGE_CORES: cpu }, rollout)).toEqual([
      'In Deployment shop/web, CPU usage rose from 1 core to 1.4 cores for 25 minutes, which coincides with its rollout (Changed app: image)',
    ]);
    expect(diagnose(web, { CPU_USAGE_CORES: cpu })).toEqual([]);
  });

  test('is dated from the foot of its climb, and is found for a pod of the workload', () => {
    const memory = over((time) => (400 + 8 * Math.min(15, Math.max(0, time - 5))) * MIB);
    const others = [['workload', web, { MEMORY_WORKING_SET_BYTES: memory }]];
    expect(kinds(pod, {}, { others, ...rollout })).toEqual(['CHANGE MEMORY_WORKING_SET_BYTES']);
  });

  test("counts after a person's scale-down, and not after an HPA's", () => {
    const series = { NETWORK_RECEIVE_BYTES_PER_SECOND: flat(MIB), ...replicas(step(3, 2)) };
    const scaledBy = (autoscaler) =>
      kinds(web, series, {
        changes: [change('SCALE', 5, { replicasBefore: 3, replicasAfter: 2, autoscaler })],
      });
    expect([null, 'web'].map(scaledBy)).toEqual([['CHANGE NETWORK_RECEIVE_BYTES_PER_SECOND'], []]);
  });

  test.each([
    ['new pods that warm up', step(1, 1.8, 5, 11)],
    ['a rise that began before it', step(1, 1.5, 0)],
    ['a rise that began much later', step(1, 1.5, 18)],
    ['a return to the usual load', step(1, 0.3, -15, 5)],
    ['a move from 10m to 20m', step(0.01, 0.02)],
  ])('is not %s', (_, values) => expect(diagnose(web, { CPU_USAGE_CORES: values }, rollout)).toEqual([]));

  test('is not the extra pod of a slow rolling update', () => {
    const series = { MEMORY_WORKING_SET_BYTES: step(1200 * MIB, 1600 * MIB, 5, 20), ...replicas(flat(3)) };
    const withNewPod = (mib) =>
      kinds(web, series, {
        ...rollout,
        others: [['part', pod, { MEMORY_WORKING_SET_BYTES: step(NaN, mib * MIB) }]],
      });
    expect([400, 530].map(withNewPod)).toEqual([[], ['CHANGE MEMORY_WORKING_SET_BYTES']]);
  });

  test('is not what the day before had too', () => {
    const series = { CPU_USAGE_CORES: step(1, 1.5) };
    expect(diagnose(web, series, { ...rollout, dayBefore: series })).toEqual([]);
  });
});

test('a Warning event is a finding unless it has repeated through most of the baseline', () => {
  const lastAt = new Date((BEFORE + 20) * MINUTE);
  const since = (time) =>
    statements(
      pod,
      {},
      {
        changes: [change('WARNING_EVENT', time, { subject: pod, lastAt, count: 9, summary: 'FailedMount' })],
      },
    );
  expect([5, -20, -90].map(since)).toEqual([
    ['Pod shop/web-1 had 9 Warning events (FailedMount)'],
    ['Pod shop/web-1 had 9 Warning events, counted from 20 minutes before the range (FailedMount)'],
    [],
  ]);
});

test('a Warning event that comes every hour is no finding, even right after a rollout', () => {
  const warning = (time, count, reason) => change('WARNING_EVENT', time, { subject: pod, count, reason });
  const after = (...earlier) =>
    kinds(pod, {}, { changes: [...earlier, change('ROLLOUT', 3), warning(5, 6, 'Unhealthy')] }).length;
  expect(after(warning(-115, 5, 'Unhealthy'), warning(-55, 6, 'Unhealthy'))).toBe(0);
  expect([after(warning(-115, 1, 'Unhealthy')), after(warning(-115, 5, 'FailedMount'))]).toEqual([2, 2]);
});

describe('a noisy neighbor', () => {
  const waiting = { CPU_PRESSURE_FRACTION: step(0.01, 0.4) };
  const busyNode = ['node', node, { CPU_USAGE_OF_ALLOCATABLE: step(0.4, 0.98), ...waiting }];
  const pods = [
    [pod, { CPU_USAGE_CORES: flat(0.3) }],
    [podOf('db-1', 'db'), { CPU_USAGE_CORES: flat(3) }],
    [podOf('etl-1', 'etl', 'batch'), { CPU_USAGE_CORES: step(NaN, 2.5) }],
    [podOf('etl-2', 'etl', 'batch'), { CPU_USAGE_CORES: step(NaN, 2) }],
  ];

  test('is the workload that rose, and not the largest', () => {
    expect(statements(pod, waiting, { others: [busyNode], pods })).toEqual([
      'The CPU usage of Deployment batch/etl on node a rose from 0 cores to 4.5 cores, which coincides with the time when Node a used 98% of its allocatable CPU',
    ]);
  });

  test("is not blamed on a node with room, whose pressure is from pods' own limits", () => {
    const others = [['node', node, { CPU_USAGE_OF_ALLOCATABLE: step(0.1, 0.5), ...waiting }]];
    expect(diagnose(pod, {}, { others, pods })).toEqual([]);
  });

  test('is found even if it fills the node every hour', () => {
    const hourly = (idle, busy) => over((time) => ((time + 120) % 60 < 20 ? busy : idle));
    const others = [['node', node, { CPU_USAGE_OF_ALLOCATABLE: hourly(0.4, 0.98) }]];
    const withJob = [pods[0], [pods[2][0], { CPU_USAGE_CORES: hourly(0, 4) }]];
    expect(kinds(pod, {}, { others, pods: withJob })).toEqual(['NOISY_NEIGHBOR CPU_USAGE_CORES']);
  });

  test('is found on a node that is 80% busy and reports no pressure', () => {
    const others = [['node', node, { CPU_USAGE_OF_ALLOCATABLE: step(0.15, 0.81) }]];
    expect(kinds(pod, {}, { others, pods })).toEqual(['NOISY_NEIGHBOR CPU_USAGE_CORES']);
  });

  test("ranks above the pod's throttling at another time, and below throttling at the same time", () => {
    const first = (throttled) =>
      diagnose(pod, { ...waiting, CPU_THROTTLED_FRACTION: throttled }, { others: [busyNode], pods })[0].kind;
    expect([step(0, 0.5, -2, 3), step(0, 0.5)].map(first)).toEqual(['NOISY_NEIGHBOR', 'SATURATION']);
  });

  test('is not the diagnosed workload itself', () => {
    expect(kinds(pods[2][0], {}, { others: [busyNode], pods })).toEqual([
      'SATURATION CPU_USAGE_OF_ALLOCATABLE',
    ]);
  });

  test("is found by the pod's own pressure when nodes are hidden", () => {
    expect(kinds(pod, waiting, { pods, seesNodes: false })).toEqual(['NOISY_NEIGHBOR CPU_USAGE_CORES']);
    expect(kinds(pod, waiting, { pods: pods.slice(0, 2), seesNodes: false })).toEqual([
      'SATURATION CPU_PRESSURE_FRACTION',
    ]);
  });
});

test('pods that stay Pending or not ready are reported, and those of a rolling update are not', () => {
  const status = (ready, pending) => ({
    ...replicas(flat(4)),
    STATUS_READY_PODS: ready,
    STATUS_PENDING_PODS: pending,
  });
  expect(statements(web, status(step(4, 1), flat(0)))).toEqual([
    'Deployment shop/web had 1 of 4 pods ready for 25 minutes',
  ]);
  expect(statements(web, status(flat(4), step(0, 2)))).toEqual([
    'Deployment shop/web had 2 Pending pods for 25 minutes',
  ]);
  expect(statements(web, status(step(4, 3, 5, 15), step(0, 1, 5, 7)))).toEqual([]);
});
