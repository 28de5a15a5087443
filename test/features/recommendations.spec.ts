import { beforeAll, describe, expect, jest, test } from '@jest/globals';
import fc from 'fast-check';
import { parse } from 'yaml';
import { EvidenceReader } from '../../libs/features/recommendations/src/evidence/evidence-reader.js';
import { useFleets } from '../support/fleet.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { containerStats, GIB, MIB, object, pod, podStats } from '../support/objects.js';
import { clusterWithPast, DAY, HOUR, upkeep } from '../support/past.js';
import { setPrice } from '../support/pool-cluster.js';
import { simulatedPast } from '../support/simulated-past.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();
const at = (time) => new Date(time).toISOString();
const AMOUNTS = '{ cpuCores memoryBytes }';

/** The least value that covers the share of equally long samples. */
const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.ceil(share * values.length - 1e-9) - 1];
const wholeMillicores = (cores) => Math.ceil(cores * 1000 - 1e-9) / 1000;

test("on the simulator's history, advice equals a calculation from the raw samples", async () => {
  const fleet = await startFleet();
  // A whole day, hours on both sides of it, and rounds that are not sealed.
  const span = { start: T0 + 11 * HOUR, end: T0 + 40.5 * HOUR, intervalMs: 15 * MINUTE };
  const cluster = await simulatedPast(fleet, { name: 'simulated', seed: 3, nodes: 1 }, span);
  const { metrics, recommendations } = await cluster.get(`
    metrics(level: CONTAINER, range: { start: "${at(span.start)}" }, step: "15m", first: 1000) { items {
      component { name namespace workload alive } cpu { usageCores { values } requestCores { latest } } memory { workingSetBytes { values } } } }
    recommendations(first: 1000) { items {
      workload { namespace name } container pods historySeconds requests ${AMOUNTS} limits ${AMOUNTS} currentRequests ${AMOUNTS} } }`);

  // What an HPA scales on CPU keeps its CPU request.
  const advised = recommendations.items.filter(({ requests }) => requests?.cpuCores);
  expect(advised.length).toBeGreaterThan(15);
  expect(advised.some(({ pods }) => pods > 2)).toBe(true);
  for (const { workload, container, pods, historySeconds, requests, limits, currentRequests } of advised) {
    const members = metrics.items.filter(
      ({ component }) =>
        component.namespace === workload.namespace &&
        component.workload === workload.name &&
        component.name === container,
    );
    const known = ({ values }) => values.filter((value) => value !== null);
    const cores = Math.max(0.01, ...members.map(({ cpu }) => percentile(known(cpu.usageCores), 0.95) ?? 0));
    const peak = Math.max(...members.flatMap(({ memory }) => known(memory.workingSetBytes)));
    const bytes = Math.ceil(Math.max(100 * MIB, peak * 1.15) / MIB) * MIB;
    const rounds = members[0].memory.workingSetBytes.values.filter((_, round) =>
      members.some(({ memory }) => memory.workingSetBytes.values[round] !== null),
    );

    expect(requests.cpuCores).toBeGreaterThanOrEqual(wholeMillicores(cores));
    expect(requests.cpuCores).toBeLessThanOrEqual(wholeMillicores(cores * 1.04));
    expect({
      pods,
      memory: requests.memoryBytes,
      limits,
      historySeconds,
      current: currentRequests.cpuCores,
    }).toEqual({
      pods: members.length,
      memory: bytes,
      limits: { cpuCores: null, memoryBytes: bytes },
      historySeconds: rounds.length * 900,
      current: members.at(-1).cpu.requestCores.latest,
    });
  }

  // Unsealed rounds are read from digests for a whole cluster, and from the node's own frames for a part of it.
  const fields =
    '{ items { workload { namespace name } container cpuPercentileCores peakMemoryBytes reason } }';
  const { all, shop } = await cluster.get(`
    all: recommendations(first: 1000) ${fields}
    shop: recommendations(first: 1000, filter: { namespace: "shop" }) ${fields}`);
  expect(shop.items.length).toBeGreaterThan(1);
  expect(shop.items).toEqual(all.items.filter(({ workload }) => workload.namespace === 'shop'));
});

test('a percentile is never below the exact one, nor 5% above it, whatever the use and the window', async () => {
  const ROUNDS = 29 * 6 + 4;
  const spread = fc.double({ min: -3.5, max: 2, noNaN: true }).map((power) => 10 ** power);
  const shape = fc.record({
    levels: fc.array(spread, { minLength: 1, maxLength: 12 }),
    picks: fc.array(fc.nat(9999), { minLength: ROUNDS, maxLength: ROUNDS }),
  });
  const uses = fc
    .sample(shape, { seed: 20260306, numRuns: 40 })
    .map(({ levels, picks }) =>
      picks.map(
        (pick) =>
          Math.round(levels[Math.floor((pick / 1e4) ** 3 * levels.length)] * (1 + (pick % 10) / 50) * 1e6) /
          1e6,
      ),
    );
  const [start, intervalMs] = [T0 + 12 * HOUR, 10 * MINUTE];
  const fleet = await startFleet();
  const past = await clusterWithPast(fleet, {
    nodes: ['a', 'b', 'c', 'd', 'e', 'f'],
    podsAt: (time) =>
      uses.map((use, index) => {
        const round = (time - start) / intervalMs;
        const seconds = use.slice(0, round + 1).reduce((sum, cores) => sum + cores * 600, 0);
        const main = {
          ...containerStats('main', time),
          cpu: { time: at(time), usageCoreNanoSeconds: Math.round(seconds * 1e9) },
        };
        return {
          name: `${index}`,
          workload: `${index}`,
          node: 'abcdef'[index % 6],
          override: { containers: [main] },
        };
      }),
  });
  await past.live(start, start + ROUNDS * intervalMs, intervalMs);

  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 32 }), fc.boolean(), async (hours, one) => {
      const { recommendations } = await past.get(
        `recommendations(history: "${hours}h", filter: { name: "${one ? hours : ''}" }) { items { workload { name } cpuPercentileCores } }`,
      );
      expect(recommendations.items).toHaveLength(one ? 1 : uses.length);
      for (const { workload, cpuPercentileCores } of recommendations.items) {
        // The first round has no rate.
        const exact = percentile(uses[workload.name].slice(Math.max(1, (29 - hours) * 6)), 0.95);
        expect(cpuPercentileCores).toBeGreaterThanOrEqual(exact);
        expect(cpuPercentileCores).toBeLessThanOrEqual(Math.max(exact * 1.05, wholeMillicores(exact)));
      }
    }),
    { seed: 20260307, numRuns: 40 },
  );
});

test('history that has expired is not claimed', async () => {
  const fleet = await startFleet();
  const past = await clusterWithPast(fleet, {
    nodes: ['a'],
    podsAt: () => ['0', '1', '2'].map((name) => ({ name, workload: 'web', node: 'a' })),
  });
  for (const start of [T0, T0 + DAY, T0 + 2 * DAY]) await past.live(start, start + 2 * HOUR, HOUR);
  await fleet.app.stop();
  await fleet.start({ retentionDays: 1 });
  await upkeep(fleet);
  expect((await past.get('recommendations { items { historySeconds } }')).recommendations.items).toEqual([
    { historySeconds: 4 * 3600 },
  ]);
});

const FIELDS = `workload { name } container requests ${AMOUNTS} limits ${AMOUNTS} reason risks replicas freedCpuCores freedMemoryBytes patch`;
const templated = (kind, name, spec = { containers: [{ name: 'main' }] }) => {
  const template = { spec };
  return {
    ...object(kind, name),
    spec: kind === 'CronJob' ? { jobTemplate: { spec: { template } } } : { template },
  };
};
const autoscaler = (name, ...metrics) => ({
  ...object('HorizontalPodAutoscaler', name),
  spec: { scaleTargetRef: { kind: 'StatefulSet', name }, metrics },
});

describe('of awkward workloads', () => {
  const sized = { requests: { cpu: '1', memory: '1Gi' }, limits: { cpu: '2', memory: '1Gi' } };
  const main = (resources) => ({ containers: [{ name: 'main', resources }] });
  let fleet, prod, found;

  beforeAll(async () => {
    fleet = await startFleet({ keep: true, intervalMs: HOUR });
    prod = await fleet.cluster();
    const pooled = { resources: { requests: { memory: '1Gi' } } };
    const nightly = (phase) => pod('nightly-0', { ...sized, owner: 'CronJob/nightly', phase });
    const looping = pod('looping-0', { ...sized, owner: 'StatefulSet/looping' });
    const terminated = { exitCode: 137, reason: 'OOMKilled', startedAt: at(T0 - 1000), finishedAt: at(T0) };
    looping.status.containerStatuses = [
      {
        name: 'main',
        restartCount: 1,
        state: { waiting: { reason: 'CrashLoopBackOff' } },
        lastState: { terminated },
      },
    ];
    for (const item of [
      ...[nightly('Running'), templated('CronJob', 'nightly', main(sized))],
      ...[looping, templated('StatefulSet', 'looping', main(sized))],
      ...[
        pod('pooled-0', { owner: 'StatefulSet/pooled', requests: { cpu: '10m' }, spec: pooled }),
        templated('StatefulSet', 'pooled', { ...main(), ...pooled }),
      ],
      ...[
        pod('ranged-0', { owner: 'StatefulSet/ranged', requests: { cpu: '100m' }, limits: { cpu: '499m' } }),
        templated('StatefulSet', 'ranged'),
      ],
      pod('scaled-0', {
        owner: 'StatefulSet/scaled',
        requests: { memory: '100Mi' },
        limits: { memory: '210Mi' },
      }),
      autoscaler('scaled', {
        type: 'Resource',
        resource: { name: 'memory', target: { type: 'Utilization' } },
      }),
    ])
      prod.api.apply(item);
    prod.pods.a = (time) =>
      ['nightly', 'pooled', 'ranged', 'scaled'].map((name) =>
        podStats(`${name}-0`, time, { cores: 0.5, memory: 200 * MIB }),
      );
    await prod.register();
    const other = await fleet.cluster('other');
    other.api.apply(pod('web-0', { owner: 'StatefulSet/web', requests: { cpu: '200m' } }));
    other.pods.a = (time) => [podStats('web-0', time)];
    await other.register();
    await fleet.rounds(3);
    await prod.change((api) => api.apply(nightly('Succeeded')));
    await fleet.rounds(1);
    const { items } = (await prod.get(`recommendations { items { ${FIELDS} currentRequests ${AMOUNTS} } }`))
      .recommendations;
    found = Object.fromEntries(items.map((item) => [item.workload.name, item]));
  });

  test('a pod that had finished in its last round does not pass for one without requests', () => {
    expect(found.nightly).toMatchObject({
      currentRequests: { cpuCores: 1, memoryBytes: GIB },
      risks: [],
      patch: expect.stringContaining('cpu: null'),
    });
    expect(found.nightly.freedCpuCores).toBeGreaterThan(0);
  });

  test('a container that is killed before any round measures it is at risk', () => {
    expect(found.looping).toMatchObject({
      risks: ['OOM_KILLED'],
      requests: null,
      currentRequests: { memoryBytes: GIB },
    });
  });

  test('what the pod sets as a whole is left alone', () => {
    expect(found.pooled).toMatchObject({
      requests: { cpuCores: 0.5, memoryBytes: null },
      risks: ['CPU_ABOVE_REQUEST'],
    });
    expect(found.pooled.patch).not.toContain('memory');
  });

  test('a patch never requests more than a limit that admission would put back', () => {
    expect(parse(found.ranged.patch).spec.template.spec.containers[0].resources).toMatchObject({
      requests: { cpu: '500m' },
      limits: { cpu: '500m' },
    });
    expect(found.ranged.limits.cpuCores).toBe(0.5);
  });

  test('an autoscaler does not hide that memory is near its limit', () => {
    expect(found.scaled.risks).toEqual(['CPU_ABOVE_REQUEST', 'MEMORY_NEAR_LIMIT']);
  });

  test("the fleet's pages interleave its clusters", async () => {
    const page = async (args) =>
      (
        await fleet.app.query(
          `{ recommendations(${args}) { totalCount pageInfo { endCursor hasNextPage } items { workload { name } } } }`,
        )
      ).recommendations;
    const first = await page('first: 3');
    const second = await page(`first: 3, after: "${first.pageInfo.endCursor}"`);
    expect([...first.items, ...second.items].map(({ workload }) => workload.name)).toEqual([
      'nightly',
      'web',
      'ranged',
      'pooled',
      'scaled',
      'looping',
    ]);
    expect([first, second]).toMatchObject(
      [true, false].map((hasNextPage) => ({ totalCount: 6, pageInfo: { hasNextPage } })),
    );
  });

  test('a page that is asked for after midnight still has the current requests', async () => {
    const page = async (args) =>
      (
        await prod.get(
          `recommendations(${args}) { pageInfo { endCursor } items { workload { name } currentRequests ${AMOUNTS} } }`,
        )
      ).recommendations;
    const after = `after: "${(await page('first: 1')).pageInfo.endCursor}"`;
    const before = await page(after);
    await fleet.rounds(11);
    expect((await page(after)).items).toEqual(before.items);
  });
});

describe('of a live cluster', () => {
  let fleet, prod, early;
  const advice = async (args = '') =>
    (await prod.get(`recommendations(first: 20 ${args}) { items { ${FIELDS} } }`)).recommendations.items;
  const of = async (name) => (await advice(`filter: { name: "${name}" }`))[0];

  beforeAll(async () => {
    fleet = await startFleet({ keep: true, intervalMs: 30 * MINUTE });
    prod = await fleet.cluster();
    const generous = { requests: { cpu: '1', memory: '1Gi' }, limits: { cpu: '2', memory: '1Gi' } };
    const pods = {
      'fat-0': [generous, { cores: 0.2, memory: 200 * MIB }],
      'fat-1': [generous, { cores: 0.1, memory: 300 * MIB }],
      'tiny-0': [{ requests: { cpu: '5m', memory: '20Mi' } }, { cores: 0.001 }],
      'starved-0': [
        { requests: { cpu: '100m', memory: '100Mi' }, limits: { memory: '512Mi' } },
        { cores: 0.5, memory: 500 * MIB },
      ],
      'killed-0': [
        { requests: { cpu: '100m', memory: '400Mi' }, limits: { memory: '400Mi' } },
        { cores: 0.1, memory: 50 * MIB },
      ],
      'scaled-0': [generous, { cores: 0.2, memory: 200 * MIB }],
      'counted-0': [generous, { cores: 0.3, memory: 200 * MIB }],
      'injected-0': [generous, { cores: 0.9, memory: 800 * MIB }],
      'nightly-0': [generous, { cores: 0.95, memory: 850 * MIB }],
    };
    for (const [name, [resources]] of Object.entries(pods)) {
      const [kind, workload] = [name.startsWith('nightly') ? 'CronJob' : 'StatefulSet', name.slice(0, -2)];
      const made = pod(name, { ...resources, owner: `${kind}/${workload}` });
      const terminated = { exitCode: 137, reason: 'OOMKilled', startedAt: at(T0 - HOUR), finishedAt: at(T0) };
      if (workload === 'killed')
        made.status.containerStatuses = [
          {
            name: 'main',
            restartCount: 1,
            state: { running: { startedAt: at(T0) } },
            lastState: { terminated },
          },
        ];
      prod.api.apply(made);
      prod.api.apply(templated(kind, workload, made.spec));
    }
    prod.api.apply(templated('StatefulSet', 'injected', { containers: [{ name: 'other' }] }));
    prod.api.apply(templated('CronJob', 'nightly', { initContainers: [{ name: 'main' }] }));
    prod.api.apply(
      autoscaler('scaled', { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization' } } }),
    );
    prod.api.apply(
      autoscaler(
        'counted',
        { type: 'Resource', resource: { name: 'cpu', target: { type: 'AverageValue' } } },
        {
          type: 'ContainerResource',
          containerResource: { name: 'memory', container: 'other', target: { type: 'Utilization' } },
        },
      ),
    );
    prod.pods.a = (time) => Object.entries(pods).map(([name, [, use]]) => podStats(name, time, use));
    await prod.register();
    await fleet.rounds(4);
    early = await advice();
    await fleet.rounds(2);
  });

  test('there is no advice under three hours, though a limit that is too tight is a risk at once', () => {
    expect(early.filter(({ requests, patch }) => requests ?? patch)).toEqual([]);
    expect(early[0].reason).toBe('No recommendation yet: it has 2 hours of history, and needs 3 hours.');
    expect(early.filter(({ risks }) => risks.length > 0)).toMatchObject([
      { workload: { name: 'starved' }, risks: ['MEMORY_NEAR_LIMIT'] },
      { workload: { name: 'killed' }, risks: ['OOM_KILLED'] },
    ]);
  });

  test('the busiest pod decides, and the saving is across replicas', async () => {
    const { patch, ...fat } = await of('fat');
    expect(fat).toMatchObject({
      requests: { cpuCores: 0.2, memoryBytes: 345 * MIB },
      reason:
        'Based on 3 hours of 2 pods. No limit is lowered or added until a full day has been seen. The busiest pod used at most 200m of CPU for 95% of the time. Memory peaked at 300Mi, which is multiplied by 1.15.',
      ...{ risks: [], replicas: 2, freedCpuCores: 1.6, freedMemoryBytes: 2 * (GIB - 345 * MIB) },
    });
    const resources = { requests: { cpu: '200m', memory: '345Mi' }, limits: { cpu: null, memory: '1Gi' } };
    expect(parse(patch)).toEqual({
      spec: { template: { spec: { containers: [{ name: 'main', resources }] } } },
    });
  });

  test('freed, needed and net are the sums of the rows, over all pages', async () => {
    const rows = await advice();
    const { recommendations } = await prod.get(`recommendations(first: 1) {
      freedCpuCores neededCpuCores netCpuCores freedMemoryBytes neededMemoryBytes netMemoryBytes }`);
    for (const resource of ['CpuCores', 'MemoryBytes']) {
      const sum = (part) => rows.reduce((total, row) => total + part(row[`freed${resource}`] ?? 0), 0);
      expect(recommendations[`freed${resource}`]).toBeCloseTo(
        sum((freed) => Math.max(0, freed)),
        6,
      );
      expect(recommendations[`needed${resource}`]).toBeCloseTo(
        sum((freed) => Math.max(0, -freed)),
        6,
      );
      expect(recommendations[`net${resource}`]).toBeCloseTo(
        sum((freed) => freed),
        6,
      );
    }
    expect(recommendations.neededCpuCores).toBe(0.405);
  });

  test('floors and OOM kills raise it, and a floor alone is no risk', async () => {
    expect(await of('tiny')).toMatchObject({
      requests: { cpuCores: 0.01, memoryBytes: 100 * MIB },
      risks: [],
    });
    expect(await of('killed')).toMatchObject({
      requests: { memoryBytes: 500 * MIB },
      reason: expect.stringContaining('at a limit of 400Mi'),
    });
  });

  test('only what is autoscaled by utilization is left alone', async () => {
    const scaled = await of('scaled');
    expect(scaled).toMatchObject({
      requests: { cpuCores: null, memoryBytes: 230 * MIB },
      freedCpuCores: null,
    });
    expect(scaled.reason).toContain('No recommendation for CPU: a HorizontalPodAutoscaler');
    expect(scaled.patch).not.toContain('cpu');
    expect((await of('counted')).requests).toEqual({ cpuCores: 0.3, memoryBytes: 230 * MIB });
  });

  test("a patch follows the workload's template", async () => {
    expect(
      parse((await of('nightly')).patch).spec.jobTemplate.spec.template.spec.initContainers,
    ).toMatchObject([{ name: 'main' }]);
    expect(await of('injected')).toMatchObject({ requests: { cpuCores: 0.9 }, patch: null });
  });

  test('the order is by what is freed, page by page, and risks have their own', async () => {
    const names = (items) => items.map(({ workload }) => workload.name);
    const order = ['fat', 'counted', 'injected', 'scaled', 'nightly', 'killed', 'tiny', 'starved'];
    const page = async (paging) =>
      (
        await fleet.app.query(
          `{ recommendations(${paging}) { totalCount atRiskCount pageInfo { endCursor } items { workload { name } } } }`,
        )
      ).recommendations;
    const first = await page('first: 3');
    expect(names([...first.items, ...(await page(`after: "${first.pageInfo.endCursor}"`)).items])).toEqual(
      order,
    );
    expect(first).toMatchObject({ totalCount: 8, atRiskCount: 2 });
    expect((await advice('atRisk: true')).map(({ risks }) => risks)).toEqual([
      ['OOM_KILLED'],
      ['CPU_ABOVE_REQUEST', 'MEMORY_ABOVE_REQUEST', 'MEMORY_NEAR_LIMIT'],
    ]);
  });

  test('a large page is the same as on a replica that has cached nothing', async () => {
    const page = async (paging) =>
      (await prod.get(`recommendations(${paging}) { pageInfo { endCursor } items { ${FIELDS} } }`))
        .recommendations;
    const after = `after: "${(await page('first: 1')).pageInfo.endCursor}"`;
    // Only pages of 500 or more are cached.
    const [cached, computed] = [() => page(`first: 500, ${after}`), () => page(`first: 499, ${after}`)];
    const before = await cached();
    for (const [change, undo] of [
      ['UPDATE workload_spec SET deleted = true', 'UPDATE workload_spec SET deleted = false'],
      [
        `UPDATE autoscaling SET targets = replace(targets::text, 'scaled', 'fat')::jsonb`,
        `UPDATE autoscaling SET targets = replace(targets::text, 'fat', 'scaled')::jsonb`,
      ],
      [`UPDATE incident SET at = at - interval '1 year'`, `UPDATE incident SET at = at + interval '1 year'`],
    ]) {
      await sql(fleet.databaseUrl, change);
      expect(await cached()).not.toEqual(before);
      expect(await cached()).toEqual(await computed());
      await sql(fleet.databaseUrl, undo);
    }

    expect(await cached()).toEqual(before);
    const reads = jest.spyOn(fleet.app.nest.get(EvidenceReader), 'read');
    expect(await cached()).toEqual(before);
    expect(reads).not.toHaveBeenCalled();
    await fleet.rounds(1);
    expect(await cached()).toEqual(await computed());
    expect(reads).toHaveBeenCalledTimes(2);

    const savings = async (first) =>
      (await prod.get(`recommendations(first: ${first}, ${after}) { netMonthlySavings }`)).recommendations
        .netMonthlySavings;
    expect(await savings(500)).toBeNull();
    await setPrice(fleet, { from: '2000-01', changeFinishedMonths: true, coreHour: 0.03, gibHour: 0.004 });
    expect(await savings(500)).not.toBeNull();
    expect(await savings(500)).toBe(await savings(499));
  });

  test("a deleted CronJob gets no advice, and an operator's StatefulSet is autoscaled and rolled out as its owner", async () => {
    const owned = (image) => ({
      ...object('StatefulSet', 'scaled', { owner: 'example.com/v1/Cache/cache' }),
      spec: { template: { spec: { containers: [{ name: 'main', image }] } } },
    });
    await prod.change((api) => {
      api.remove('CronJob', 'shop', 'nightly');
      api.apply(owned('cache:2'));
    });
    await fleet.rounds(7);
    expect(await of('nightly')).toBeUndefined();
    expect(await of('cache')).toMatchObject({
      requests: { cpuCores: null, memoryBytes: 230 * MIB },
      patch: null,
    });
    expect(
      (await prod.get('rollouts(range: { last: "1d" }) { items { component { workloadKind name } } }'))
        .rollouts.items,
    ).toEqual([{ component: { workloadKind: 'Cache', name: 'cache' } }]);
  });

  test('the margin and the floors are settings', async () => {
    await fleet.app.stop();
    await fleet.start({ memoryMargin: 2, minCpuCores: 0.25, minMemoryBytes: 32 * MIB });
    expect((await of('fat')).requests).toEqual({ cpuCores: 0.25, memoryBytes: 600 * MIB });
    expect((await of('tiny')).requests.memoryBytes).toBe(32 * MIB);
  });
});
