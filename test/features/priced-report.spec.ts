import { expect, test } from '@jest/globals';
import { SimulatedCluster } from '#simulator';
import { useFleets } from '../support/fleet.js';
import { independentBill } from '../support/independent-bill.js';
import { MINUTE } from '../support/manual-clock.js';
import { DAY, HOUR, upkeep } from '../support/past.js';
import { setPrice } from '../support/prices.js';
import { simulatedPast } from '../support/simulated-past.js';

const startFleet = useFleets();
const iso = (time) => new Date(time).toISOString();

/** The last six hours of March, and the first of April. */
const start = Date.parse('2026-03-31T18:00:00Z');
const MARCH = { start, end: start + 6 * HOUR, intervalMs: 15 * MINUTE };
const after = (hours) => start + hours * HOUR;

const CLUSTER = {
  ...{ name: 'messy', seed: 2, nodes: 2, podsPerNode: 10 },
  ...{ messy: true, provider: 'karpenter', gpuNodes: 3, inheritedTeams: true },
  relabels: [
    { at: after(1.4), kind: 'Namespace', name: 'shop', labels: { team: 'growth' } },
    { at: after(3.6), kind: 'Node', name: 0, labels: { reserved: 'true' } },
  ],
};

const TYPE = 'node.kubernetes.io/instance-type';
const SPOT = { 'karpenter.sh/capacity-type': 'spot' };
const PRICES = [
  { from: after(0), coreHour: 30, gibHour: 4, claimGibHour: 0.1, sentGib: 10 },
  { from: after(2), coreHour: 36, gibHour: 3, gpuHour: 900, claimGibHour: 0.2, sentGib: 20 },
  { from: after(5), ofCluster: true, coreHour: 25, gibHour: 5 },
  { from: after(0), labels: SPOT, coreHour: 9, gibHour: 1 },
  { from: after(4), labels: SPOT, nodeHour: 70 },
  { from: after(0), labels: { reserved: 'true' }, nodeHour: 111 },
  { from: after(0), labels: { [TYPE]: 'a100-4' }, nodeHour: 12_000 },
  { from: after(1), labels: { [TYPE]: 't4-1' }, gpuHour: 350 },
  { from: after(6), coreHour: 1000, gibHour: 1000 },
];

async function rawPodSamples(cluster, { start, end, intervalMs }) {
  const { metrics } = await cluster.get(`metrics(level: POD, first: 1000, step: "${intervalMs / 1000}s",
      range: { start: "${iso(start)}", end: "${iso(end)}" }) { items {
    component { namespace name node workloadKind workload }
    cpu { cores: usageCores { values } requestCores { values } }
    memory { bytes: workingSetBytes { values } requestBytes { values } }
    gpu { gpus: requestGpus { values } }
    network { sent: transmitBytesPerSecond { values } }
    } }`);
  return (time) =>
    metrics.items.flatMap(({ component, cpu, memory, gpu, network }) => {
      const values = Object.entries({ ...cpu, ...memory, ...gpu, ...network }).map(([name, series]) => [
        name,
        series.values[(time - start) / intervalMs],
      ]);
      const isSampled = values.some(([, value]) => value !== null);
      return isSampled ? { ...component, sent: null, ...Object.fromEntries(values) } : [];
    });
}

test('a priced month equals a calculation from raw samples, and is the same a year later', async () => {
  const fleet = await startFleet({ intervalMs: MARCH.intervalMs, retentionDays: 1 });
  const cluster = await simulatedPast(fleet, CLUSTER, { ...MARCH, end: MARCH.end + HOUR });
  for (const { from, labels = {}, ofCluster, ...amounts } of PRICES) {
    const { userErrors } = await setPrice(fleet, {
      ...amounts,
      from: iso(from),
      clusterId: ofCluster ? cluster.id : null,
      nodeSelector: Object.entries(labels)
        .map((label) => label.join('='))
        .join(),
      changeFinishedMonths: true,
    });
    expect(userErrors).toEqual([]);
  }
  async function report() {
    const { usage } = await fleet.app
      .query(`{ usage(month: "2026-03", groupBy: [WORKLOAD, LABEL], label: "team") {
      periods { rows { kind labelValue namespace workload cost } } } }`);
    return Object.fromEntries(
      usage.periods[0].rows
        .filter(({ cost }) => cost !== null)
        .map(({ kind, labelValue, namespace, workload, cost }) => [
          kind === 'IDLE' ? kind : [labelValue, namespace, workload].join('/'),
          cost,
        ]),
    );
  }

  const model = new SimulatedCluster(CLUSTER);
  const podsAt = await rawPodSamples(cluster, MARCH);
  const bill = independentBill({ model, span: MARCH, podsAt, prices: PRICES });
  const reported = await report();
  expect(Object.keys(reported).sort()).toEqual(Object.keys(bill).sort());
  const differences = Object.entries(bill).filter(
    ([row, cost]) => !(Math.abs(reported[row] / cost - 1) < 1e-5),
  );
  expect(differences.map(([row, cost]) => [row, cost, reported[row]])).toEqual([]);
  // The relabeled namespace, the spot nodes, the virtual node and the GPUs all played a part.
  const workloads = ['growth/shop/image-resizer', 'tools/pdf-renderer', 'research/trainer'];
  expect(workloads.filter((name) => !Object.keys(bill).some((row) => row.endsWith(name)))).toEqual([]);
  expect(Object.keys(bill).filter((row) => row.endsWith('/shop/storefront'))).toHaveLength(2);

  await cluster.update({ name: 'renamed', labels: [{ key: 'env', value: 'retired' }] });
  // Only days on which something was collected count toward retention.
  for (const days of [364, 365]) {
    const from = MARCH.end + days * DAY;
    await cluster.replay({ ...MARCH, start: from, end: from + MARCH.intervalMs });
    await upkeep(fleet, from + 2 * HOUR);
  }
  expect((await setPrice(fleet, { clusterId: cluster.id, nodeHour: 5 })).userErrors).toEqual([]);
  expect((await rawPodSamples(cluster, MARCH))(start).length).toBe(0);
  const near = Object.entries(reported).map(([row, cost]) => [row, expect.closeTo(cost, 6)]);
  expect(await report()).toEqual(Object.fromEntries(near));
});
