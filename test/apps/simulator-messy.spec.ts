import { isDeepStrictEqual } from 'node:util';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { DataSource } from 'typeorm';
import { ClusterRegistry } from '#core/clusters';
import { Backfill } from '#core/collection';
import { ReplayedInventory } from '#core/inventory';
import { SimulatedCluster, startSimulator } from '#simulator';
import { eventually, useFleets } from '../support/fleet.js';
import { MINUTE } from '../support/manual-clock.js';
import { HOUR } from '../support/past.js';
import { simulatedPast } from '../support/simulated-past.js';
import { observeObjects } from '../support/observers.js';

// With this seed, these two hours have a rollout and the replacement of a spot node. A relabelling parts them.
const OPTIONS = { name: 'past', seed: 215, nodes: 1, podsPerNode: 8, messy: true };
const START = Date.parse('2026-03-03T08:00:00Z');
const SPAN = { start: START, end: START + 2 * HOUR, intervalMs: 5 * MINUTE };
const at = (time) => new Date(time).toISOString();
const RANGE = `range: { start: "${at(SPAN.start)}", end: "${at(SPAN.end)}" }`;

const model = new SimulatedCluster(OPTIONS);
const startFleet = useFleets();
let fleet, simulator;
const ids = {};
const selectors = { live: 'live', past: '!live' };

/** Every object that an inventory has, by kind and name. */
const contentsOf = ({ caches }) => Object.values(caches).map(({ watch }) => Object.fromEntries(watch.items));

/** Collects each round of the span through the API server, once the watches have caught up with it. */
async function collectLive() {
  let now = START;
  let inventory;
  observeObjects(fleet.app, (observed) => {
    inventory = observed.facts;
    return { pod() {}, node() {}, async idle() {}, async stop() {} };
  });
  simulator = await startSimulator({ clusters: [model], now: () => now });
  fleet.clock.time = START + SPAN.intervalMs / 2;
  const { clusterCreate } = await fleet.app.query(
    'mutation ($input: ClusterCreateInput!) { clusterCreate(input: $input) { cluster { id } } }',
    {
      input: {
        name: 'live',
        labels: [{ key: 'live', value: 'true' }],
        connection: simulator.connectionOf(model.name),
      },
    },
  );
  const { id } = clusterCreate.cluster;
  await fleet.collector.idle();
  for (now += SPAN.intervalMs; now < SPAN.end; now += SPAN.intervalMs) {
    // A fresh list, so that a change that the watches miss is noticed.
    const listed = new ReplayedInventory(model);
    listed.advanceTo(now);
    await eventually(() => isDeepStrictEqual(contentsOf(inventory), contentsOf(listed)));
    await fleet.rounds();
  }
  await fleet.app.query(
    `mutation { clusterUpdate(id: "${id}", input: { enabled: false }) { cluster { id } } }`,
  );
  return id;
}

beforeAll(async () => {
  fleet = await startFleet({ keep: true, intervalMs: SPAN.intervalMs });
  ids.live = await collectLive();
  ids.past = (await simulatedPast(fleet, OPTIONS, SPAN)).id;
}, 120_000);

afterAll(() => simulator.stop());

const get = async (selection, name = 'past') =>
  (await fleet.app.query(`{ cluster(id: "${ids[name]}") { ${selection} } }`)).cluster;

async function metrics(level, selection, name) {
  const items = `items { component { name workload } ${selection} }`;
  return (await get(`metrics(level: ${level}, ${RANGE}, step: "5m", first: 500) { ${items} }`, name)).metrics
    .items;
}

async function usage(args, range = RANGE, name = 'past') {
  const row = `{ kind namespace workload labelValue usedCoreHours requestedCoreHours allocatedCoreHours
    usedGibHours requestedGibHours allocatedGibHours claimGibHours }`;
  const { usage } = await fleet.app.query(
    `{ usage(clusterSelector: "${selectors[name]}", ${args}, ${range}) { periods { rows ${row} } } }`,
  );
  return usage.periods[0].rows;
}

const ROLLOUTS = `rollouts(${RANGE}) { items { at workload changes { before after } } }`;
const rollouts = async (name) => (await get(ROLLOUTS, name)).rollouts.items;

const components = (name) =>
  fleet.app.nest.get(DataSource).query(
    `SELECT level, node, namespace, name, workload_kind, workload, role, run, labels, first_seen_at, gone_at
     FROM component WHERE cluster_id = $1 AND name NOT IN ('live', 'past') ORDER BY key`,
    [ids[name]],
  );

test('live rounds and backfilled ones give the same components, metrics, usage and rollouts', async () => {
  const values =
    'cpu { usageCores { values } requestCores { values } } memory { workingSetBytes { values } }';
  const view = async (name) => ({
    components: await components(name),
    nodes: await metrics('NODE', values, name),
    workloads: await metrics('WORKLOAD', values, name),
    byTeam: await usage('label: "team"', RANGE, name),
    byWorkload: await usage('groupBy: WORKLOAD', RANGE, name),
    // A watch sees a rollout at once, and a backfill only in the next round.
    rollouts: (await rollouts(name)).map(({ workload, changes }) => ({ workload, changes })),
  });
  const past = await view('past');
  expect(Object.values(past).map(({ length }) => length)).not.toContain(0);
  expect(await view('live')).toEqual(past);
});

test('a spot node is replaced, and its pods come and go with it', async () => {
  const all = await components('past');
  const spot = all.filter(({ level, labels }) => level === 'NODE' && labels?.agentpool === 'spot');
  expect(spot.map(({ gone_at }) => gone_at !== null).sort()).toEqual([false, true]);
  for (const node of spot) {
    const pods = all.filter((pod) => pod.node === node.name && pod.workload === 'kube-proxy');
    expect(new Set(pods.map(({ first_seen_at, gone_at }) => [first_seen_at, gone_at].join()))).toEqual(
      new Set([[node.first_seen_at, node.gone_at].join()]),
    );
  }
});

test("the spot node's removal raises no alert, while a pod that cannot be scheduled does", async () => {
  const { alerts } = await fleet.app.query(
    '{ alerts(states: [PENDING, FIRING, RESOLVED]) { items { summary } } }',
  );
  const summaries = alerts.items.map(({ summary }) => summary).join('\n');
  expect(summaries).toContain('model-trainer');
  expect(summaries).not.toMatch(/-spot-|-virtual-|image-resizer|kube-proxy/);
});

test('the runs of the workflow are one workload', async () => {
  const isRun = ({ component }) => component.name.startsWith('feed-import');
  expect((await metrics('POD', '')).filter(isRun)).toHaveLength(12);
  expect((await metrics('WORKLOAD', '')).filter(isRun).map(({ component }) => component.name)).toEqual([
    'feed-import',
  ]);
});

test("the operator's pods are one workload with two roles", async () => {
  const containers = (await components('past')).filter(({ name }) => name === 'database');
  expect(new Set(containers.map(({ workload }) => workload))).toEqual(new Set(['ledger-db']));
  expect(containers.map(({ role }) => role).sort()).toEqual([
    ...Array(3).fill('Deployment/ledger-db-agent'),
    'StatefulSet/ledger-db-data',
  ]);
});

test("the virtual node adds its pods' usage, and nothing to what is allocatable", async () => {
  const cpu = 'cpu { usageCores { values } allocatableCores { values } }';
  const nodes = await metrics('NODE', cpu);
  const virtual = nodes.find(({ component }) => component.name.includes('-virtual-')).cpu;
  const renderer = (await metrics('WORKLOAD', cpu)).find(
    ({ component }) => component.name === 'pdf-renderer',
  );
  const { totals } = await get(`totals(${RANGE}, step: "5m") { ${cpu} }`);
  const sumOf = (metric) => nodes.reduce((sum, node) => sum + (node.cpu[metric].values[1] ?? 0), 0);

  expect(new Set(virtual.allocatableCores.values)).toEqual(new Set([null]));
  expect(virtual.usageCores.values[1]).toBeGreaterThan(0.1);
  expect(virtual.usageCores.values[1]).toBeCloseTo(renderer.cpu.usageCores.values[1], 4);
  expect(totals.cpu.usageCores.values[1]).toBeCloseTo(sumOf('usageCores'), 4);
  expect(totals.cpu.allocatableCores.values[1]).toBeCloseTo(sumOf('allocatableCores'), 4);
  expect(Math.max(...totals.cpu.allocatableCores.values)).toBeLessThan(100);
});

test('three 1Gi PVCs on a 2,000 GiB export cost their own sizes', async () => {
  const claims = await metrics('CLAIM', 'storage { capacityBytes { latest } }');
  const onNfs = claims.filter(({ component }) => component.name.includes('file-drop'));
  expect(onNfs.map(({ storage }) => storage.capacityBytes.latest / 2 ** 30)).toEqual([2000, 2000, 2000]);
  const tools = (await usage('groupBy: NAMESPACE')).find(({ namespace }) => namespace === 'tools');
  expect(tools.claimGibHours).toBeCloseTo(6, 6);
});

/** The core-hours that a team, and some workloads together, requested in one of the two hours. */
async function requested(hour, team, ...workloads) {
  const range = `range: { start: "${at(START + hour * HOUR)}", end: "${at(START + (hour + 1) * HOUR)}" }`;
  const sumOf = (rows) => rows.reduce((sum, row) => sum + row.requestedCoreHours, 0);
  return [
    sumOf((await usage('label: "team"', range)).filter(({ labelValue }) => labelValue === team)),
    sumOf((await usage('groupBy: WORKLOAD', range)).filter(({ workload }) => workloads.includes(workload))),
  ];
}

test('the relabelled workload counts for each team while it had that label', async () => {
  for (const [hour, team, other] of [
    [0, 'discovery', 'growth'],
    [1, 'growth', 'discovery'],
  ]) {
    const [ofTeam, ofWorkload] = await requested(hour, team, 'ranker');
    expect(ofWorkload).toBeGreaterThan(0);
    expect(ofTeam).toBeCloseTo(ofWorkload, 6);
    expect(await requested(hour, other)).toEqual([0, 0]);
  }
});

test("the Argo Rollout's pods count for the team in their own labels", async () => {
  const others = ['ledger-db', 'tax-calculator'];
  const [ofTeam, ofWorkloads] = await requested(0, 'payments', 'payment-page', ...others);
  const [, withoutRollout] = await requested(0, 'payments', ...others);
  expect(ofTeam).toBeCloseTo(ofWorkloads, 6);
  expect(ofTeam).toBeGreaterThan(withoutRollout);
});

test('a rollout in the past is recorded in the round after it began, and runs of Jobs are not', async () => {
  const { revisions } = model.topology.workloads.find(({ name }) => name === 'image-resizer');
  const began = revisions.nextAfter(START);
  const image = (time) => `registry.example/image-resizer:1.${revisions.indexAt(time)}.0`;
  expect(await rollouts('past')).toEqual([
    {
      at: at(Math.ceil(began / SPAN.intervalMs) * SPAN.intervalMs),
      workload: 'image-resizer',
      changes: [{ before: image(START), after: image(began) }],
    },
  ]);
});

test('an hour that is interrupted after a rollout, and stored again, shows no rollback', async () => {
  const own = await startFleet();
  const cluster = await own.cluster('interrupted');
  await cluster.register({ enabled: false });
  own.clock.time = SPAN.end;
  const registered = await own.app.nest.get(ClusterRegistry).find(Number(cluster.id));
  const replay = (onRound) => own.app.nest.get(Backfill).replay(registered, SPAN, model, onRound);
  const stopLate = (time) => {
    if (time === START + HOUR - SPAN.intervalMs) throw new Error('Stopped.');
  };

  await expect(replay(stopLate)).rejects.toThrow('Stopped.');
  await replay();
  expect((await cluster.get(ROLLOUTS)).rollouts.items).toEqual(await rollouts('past'));
});
