// Status must read the same from frames, blocks and rollups.
import { beforeAll, expect, test } from '@jest/globals';
import { groupBy, sumBy } from 'es-toolkit';
import { ClusterRegistry } from '#core/clusters';
import { Backfill } from '#core/collection';
import { useFleets } from '../support/fleet.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { node, summary } from '../support/objects.js';
import { DAY, HOUR, upkeep } from '../support/past.js';
import { podWithStatus } from '../support/pod-statuses.js';

const startFleet = useFleets();
// From 22:00, over one whole day, to 02:35.
const START = T0 + 12 * HOUR;
const SWITCH = START + DAY + 90 * MINUTE;
const END = START + DAY + 275 * MINUTE;
const SCHEDULED_AT = START + 150 * MINUTE;
const NAMES = ['calm', 'often', 'rarely', 'waits'];
const EVERY_MS = { calm: Infinity, often: 7 * MINUTE, rarely: 5 * HOUR, waits: 50 * MINUTE };

const iso = (time) => new Date(time).toISOString();
const isPending = (name, time) => name === 'waits' && time < SCHEDULED_AT;
const restartCount = (name, time) =>
  Math.max(0, Math.floor((time - (name === 'waits' ? SCHEDULED_AT : START)) / EVERY_MS[name]));
const podAt = (name, time) =>
  podWithStatus(name, {
    owner: 'StatefulSet/web',
    restarts: restartCount(name, time),
    ...(isPending(name, time) && { phase: 'Pending', node: null }),
  });

const rounds = [];
let cluster;

beforeAll(async () => {
  const fleet = await startFleet({ keep: true });
  cluster = await fleet.cluster();
  await cluster.register({ enabled: false });
  const registered = await fleet.app.nest.get(ClusterRegistry).find(Number(cluster.id));
  const past = {
    changesBetween: (_from, time) =>
      [node('a'), ...NAMES.map((name) => podAt(name, time))].map((object) => ({
        kind: object.kind,
        type: 'MODIFIED',
        object,
      })),
    summary: (_node, time) => summary(time),
  };
  for (const span of [
    { start: START, end: SWITCH, intervalMs: 30 * MINUTE },
    { start: SWITCH, end: END, intervalMs: 5 * MINUTE },
  ]) {
    fleet.clock.time = span.end;
    await fleet.app.nest.get(Backfill).replay(registered, span, past);
    for (let time = span.start; time < span.end; time += span.intervalMs) rounds.push(time);
  }
  await upkeep(fleet);
}, 120_000);

const restartsIn = (name, times) =>
  sumBy(
    times,
    (time) => restartCount(name, time) - restartCount(name, rounds[rounds.indexOf(time) - 1] ?? time),
  );

test.each([
  ['30m', START, END],
  ['1h', START, END],
  ['1d', START + 2 * HOUR, START + 26 * HOUR],
  ['30m', START + 90 * MINUTE, START + 210 * MINUTE],
  ['5m', END - 50 * MINUTE, END],
])('restarts are exact at a step of %s (case %#)', async (step, start, end) => {
  const args = `range: { start: "${iso(start)}", end: "${iso(end)}" }, step: "${step}"`;
  const items = 'items { component { name } status { restarts { values total } } }';
  const { pods, workloads, ranked } = await cluster.get(`
    pods: metrics(level: POD, ${args}) { window { stepSeconds } ${items} }
    workloads: metrics(level: WORKLOAD, ${args}) { ${items} }
    ranked: metrics(level: CONTAINER, ${args}, rankBy: { metric: STATUS_RESTARTS }, first: 1) {
      items { component { pod } status { restarts { average } } } }`);

  const times = rounds.filter((time) => time >= start && time < end);
  const steps = Object.values(groupBy(times, (time) => Math.floor(time / 1000 / pods.window.stepSeconds)));
  const expected = (names) => ({
    values: steps.map((inStep) => sumBy(names, (name) => restartsIn(name, inStep))),
    total: sumBy(names, (name) => restartsIn(name, times)),
  });
  expect(pods.items.map(({ status }) => status.restarts)).toEqual(NAMES.map((name) => expected([name])));
  expect(workloads.items[0].status.restarts).toEqual(expected(NAMES));
  expect(ranked.items).toEqual([
    { component: { pod: 'often' }, status: { restarts: { average: restartsIn('often', times) } } },
  ]);
});

test('the time that a pod waited for a node is in its rollups', async () => {
  const range = `range: { start: "${iso(START)}", end: "${iso(END)}" }`;
  const { metrics } = await cluster.get(`
    metrics(level: POD, ${range}, rankBy: { metric: STATUS_PENDING_PODS, by: TOTAL }, first: 1) {
      totalCount items { component { name node } status { pendingPods { total measuredSeconds } } } }`);
  expect(metrics).toEqual({
    totalCount: NAMES.length,
    items: [
      {
        component: { name: 'waits', node: 'a' },
        status: { pendingPods: { total: 150 * 60, measuredSeconds: (END - START) / 1000 } },
      },
    ],
  });
});
