import { expect, test } from '@jest/globals';
import { Collector } from '#core/collection';
import { Maintenance } from '#core/storage';
import { NotificationSender } from '#features/notifications';
import { alertingOf } from '../support/alerting.js';
import { startApp } from '../support/app.js';
import { FakeReceiver } from '../support/fake-receiver.js';
import { iso, useFleets } from '../support/fleet.js';
import { ManualClock, MINUTE, T0 } from '../support/manual-clock.js';
import { podStats } from '../support/objects.js';
import { clusterWithPast, DAY, HOUR } from '../support/past.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();

/** Two passes as the timer starts them: one releases, and the next drops. */
async function upkeep(app) {
  for (let pass = 0; pass < 2; pass++) await app.nest.get(Maintenance).runIfIdle();
}

/** A cluster with the rounds of minutes 0 to 2. Each pod's memory is the minute that it really is. */
async function collecting(settings = {}) {
  const fleet = await startFleet(settings);
  const prod = await fleet.cluster();
  const world = { pods: ['web'], minute: 0 };
  prod.pods.a = (time) => world.pods.map((name) => podStats(name, time, { memory: 100 + world.minute }));
  await prod.register();
  const minutes = async (count = 1) => {
    for (let minute = 0; minute < count; minute++) {
      world.minute++;
      await fleet.rounds();
      await upkeep(fleet.app);
    }
  };
  await minutes(2);
  const restart = async ({ stoppedMs = 0 } = {}) => {
    await fleet.app.stop();
    fleet.clock.advance(stoppedMs);
    fleet.clock.startedAt = fleet.clock.now();
    await fleet.start(settings);
  };
  const memory = async (range = `{ start: "${iso(0)}" }`) => {
    const { metrics } = await prod.get(
      `metrics(level: POD, filter: { name: "web" }, step: "1m", range: ${range}) { items { memory { workingSetBytes { values } } } }`,
    );
    return metrics.items[0]?.memory.workingSetBytes.values;
  };
  const sealedHours = async () =>
    (await sql(fleet.databaseUrl, `SELECT FROM hour WHERE state <> 'open'`)).length;
  return { fleet, prod, world, minutes, restart, memory, sealedHours };
}

test.each(['no restart', 'a restart during it', 'a restart as it ends'])(
  'collection goes on after the clock was a day ahead for two minutes, with %s',
  async (when) => {
    const { fleet, prod, minutes, restart, memory, sealedHours } = await collecting();
    fleet.clock.jump(DAY);
    await upkeep(fleet.app);
    await minutes();
    if (when === 'a restart during it') await restart();
    await minutes();
    fleet.clock.jump(-DAY);
    if (when === 'a restart as it ends') await restart();
    await minutes(2);

    expect(await sealedHours()).toBe(0);
    expect(await memory()).toEqual([
      100,
      101,
      102,
      null,
      when === 'a restart as it ends' ? 104 : null,
      105,
      106,
    ]);
    expect(await prod.status()).toMatchObject({ state: 'HEALTHY', lastRoundAt: iso(6.5) });
  },
);

test.each([
  ['recent', 1],
  ['sealed', 20],
])('a clock set back by the length of a stop discards none of the %s rounds since', async (_, interval) => {
  const { fleet, minutes, restart } = await collecting({ intervalMs: interval * MINUTE });
  const roundsAfter = (time) => sql(fleet.databaseUrl, 'SELECT FROM round WHERE slot > $1', [new Date(time)]);
  const dayLater = fleet.clock.now() + DAY;
  await restart({ stoppedMs: DAY });
  await minutes(9);
  expect(await roundsAfter(dayLater)).toHaveLength(9);

  fleet.clock.jump(-DAY);
  await restart();
  await minutes(2);
  expect(await roundsAfter(dayLater)).toHaveLength(9);
});

test('when real time reaches the rounds that were stored in the future, it has its own figures', async () => {
  const { fleet, prod, world, minutes, memory } = await collecting();
  fleet.clock.jump(DAY);
  await minutes(2);
  fleet.clock.jump(-DAY);
  await minutes();
  fleet.clock.time = T0 + DAY + 1.5 * MINUTE;
  world.minute = 500;
  await minutes(4);

  expect(await memory(`{ start: "${iso(1442)}" }`)).toEqual([601, 602, 603, 604]);
  expect((await prod.status()).state).toBe('HEALTHY');
});

test('pods that came or went while the clock was ahead are not dated in the future', async () => {
  const { fleet, prod, world, minutes } = await collecting();
  fleet.clock.jump(DAY);
  world.pods = ['web', 'new', 'brief'];
  await minutes();
  world.pods = ['new'];
  await minutes();
  fleet.clock.jump(-DAY);
  await minutes();

  const { components } = await prod.get(
    'components(level: POD, range: { last: "1h" }) { items { name firstSeenAt lastSeenAt } }',
  );
  expect(components.items).toEqual([
    { name: 'brief', firstSeenAt: iso(2), lastSeenAt: iso(2) },
    { name: 'new', firstSeenAt: iso(5), lastSeenAt: iso(5) },
    { name: 'web', firstSeenAt: iso(0), lastSeenAt: iso(2) },
  ]);
});

test('a clock that was ahead for hours, and so was believed, leaves no sealed hour in the future', async () => {
  const { fleet, prod, minutes, sealedHours } = await collecting({ intervalMs: 20 * MINUTE });
  fleet.clock.jump(DAY);
  await minutes(9);
  expect(await sealedHours()).toBe(3);
  fleet.clock.jump(-DAY);
  await minutes();

  expect((await prod.status()).state).toBe('HEALTHY');
  for (const table of ['hour', 'day', 'cpu_frame', 'cpu_block', 'cpu_rollup']) {
    const later = `SELECT FROM ${table} WHERE start > $1`;
    expect(await sql(fleet.databaseUrl, later, [new Date(fleet.clock.now())])).toEqual([]);
  }
});

test('a clock that is a day behind for two minutes leaves no trace, and the status says so meanwhile', async () => {
  const { fleet, prod, minutes, memory } = await collecting();
  fleet.clock.jump(-DAY);
  await minutes(2);
  expect((await prod.status()).state).toBe('FAILING');
  fleet.clock.jump(DAY);
  await minutes();
  expect(await memory()).toEqual([100, 101, 102, null, null, 105]);
  expect((await prod.metrics('POD', 'component { firstSeenAt }')).web.component.firstSeenAt).toBe(iso(0));
});

test('a clock that was a day ahead from the first start, and is put right, collects again after five minutes', async () => {
  const { fleet, prod, minutes, memory } = await collecting();
  fleet.clock.jump(-DAY);
  await minutes(6);
  expect((await prod.status()).state).toBe('HEALTHY');
  expect(await memory('{ last: "1m" }')).toContain(108);
  expect(await sql(fleet.databaseUrl, 'SELECT FROM round')).toHaveLength(4);
});

test('a clock set back into stored history replaces none of it, and every server says that rounds are not stored', async () => {
  const { fleet, prod, minutes, memory } = await collecting();
  await minutes(4);
  const other = await startApp({ databaseUrl: fleet.databaseUrl, clock: fleet.clock });
  try {
    await other.nest.get(Collector).idle();
    const statuses = () =>
      Promise.all(
        [fleet.app, other].map(async (app) => {
          const { cluster } = await app.query(
            `{ cluster(id: "${prod.id}") { collection { state problems { message } } } }`,
          );
          return cluster.collection;
        }),
      );
    fleet.clock.jump(-5 * MINUTE);
    await minutes();
    const failing = { state: 'FAILING', problems: [{ message: expect.stringContaining('clock') }] };
    expect(await statuses()).toEqual([failing, failing]);

    await minutes(5);
    expect((await statuses()).map(({ state }) => state)).toEqual(['HEALTHY', 'HEALTHY']);
    expect(await memory()).toEqual([100, 101, 102, 103, 104, 105, 106, 112]);
  } finally {
    await other.stop();
  }
});

test('the status says so when the present hour is sealed', async () => {
  const { fleet, prod, minutes } = await collecting();
  await fleet.app.nest.get(Maintenance).run(T0 + DAY);
  await minutes();
  expect((await prod.status()).state).toBe('FAILING');
});

test('a server whose clock stays a day ahead does not seal the hour that another is collecting', async () => {
  const { fleet, prod, minutes, sealedHours } = await collecting({ intervalMs: 10 * MINUTE });
  const clock = new ManualClock(fleet.clock.now() + DAY);
  const wrong = await startApp({ databaseUrl: fleet.databaseUrl, clock, intervalMs: 10 * MINUTE });
  try {
    for (let round = 0; round < 12; round++) {
      await upkeep(wrong);
      await minutes();
      clock.advance(10 * MINUTE);
      expect((await prod.status()).state).toBe('HEALTHY');
    }
    expect(await sealedHours()).toBe(2);
  } finally {
    await wrong.stop();
  }
});

test('after a real stop of days, the last hour is sealed once its rest has been made up for', async () => {
  const { fleet, minutes, restart, sealedHours } = await collecting({ intervalMs: 10 * MINUTE });
  fleet.clock.jump(4 * DAY);
  await restart();
  await minutes();
  expect(await sealedHours()).toBe(0);
  await minutes(3);
  expect(await sealedHours()).toBe(1);
});

test("a paused cluster's hour is sealed when it has really ended", async () => {
  const { fleet, prod, minutes, sealedHours } = await collecting();
  await prod.update({ enabled: false });
  fleet.clock.jump(DAY);
  await minutes();
  expect(await sealedHours()).toBe(0);
  fleet.clock.advance(HOUR);
  await minutes();
  expect(await sealedHours()).toBe(1);
});

test('a statistic that was read while the clock was ahead does not hide the rounds that follow', async () => {
  const { fleet, prod, minutes } = await collecting();
  const measuredSeconds = async () => {
    const { metrics } = await prod.get(
      `metrics(level: NODE, range: { start: "${iso(0)}" }) { items { memory { workingSetBytes { measuredSeconds } } } }`,
    );
    return metrics.items[0].memory.workingSetBytes.measuredSeconds;
  };
  fleet.clock.jump(DAY);
  await minutes();
  await measuredSeconds();
  fleet.clock.jump(-DAY);
  await minutes(8);
  expect(await measuredSeconds()).toBe(11 * 60);
});

test('time that passes while the database fails counts towards sealing', async () => {
  const fleet = await startFleet();
  await (await fleet.cluster()).register();
  await sql(fleet.databaseUrl, 'ALTER TABLE hour RENAME has_frames TO missing');
  fleet.clock.advance(65 * MINUTE);
  await upkeep(fleet.app);
  await sql(fleet.databaseUrl, 'ALTER TABLE hour RENAME missing TO has_frames');
  await upkeep(fleet.app);
  expect(await sql(fleet.databaseUrl, `SELECT FROM hour WHERE state = 'sealed'`)).toHaveLength(1);
});

test('a jump ahead does not expire samples a day early', async () => {
  const fleet = await startFleet({ retentionDays: 1 });
  const past = await clusterWithPast(fleet, { podsAt: () => [] });
  await past.live(T0, T0 + HOUR, 20 * MINUTE);
  await past.live(T0 + DAY, T0 + DAY + 100 * MINUTE, 20 * MINUTE);
  await upkeep(fleet.app);
  fleet.clock.jump(DAY);
  await upkeep(fleet.app);
  expect(await sql(fleet.databaseUrl, 'SELECT FROM day WHERE has_samples')).toHaveLength(2);
});

test('a round during which the clock jumps keeps its true length', async () => {
  const { fleet, prod } = await collecting();
  prod.pods.a = () => (fleet.clock.jump(DAY), []);
  await fleet.rounds();
  expect((await prod.get('collection { roundSeconds }')).collection.roundSeconds).toBe(0);
});

test('Alertmanager goes on hearing of a firing alert after the clock has come back', async () => {
  const { fleet, minutes } = await collecting();
  const receiver = await FakeReceiver.start();
  try {
    await fleet.app.query(
      `mutation { receiverCreate(input: { name: "AM", kind: ALERTMANAGER, url: "${receiver.origin}" }) { receiver { id } } }`,
    );
    await alertingOf(fleet).create({
      name: 'Big',
      level: 'POD',
      metric: 'MEMORY_WORKING_SET_BYTES',
      threshold: 1,
    });
    const messages = async () => {
      await minutes();
      await fleet.app.nest.get(NotificationSender).deliverDue();
      return receiver.take().length;
    };
    await messages();
    fleet.clock.jump(DAY);
    expect(await messages()).toBeGreaterThan(0);
    fleet.clock.jump(-DAY);
    await messages();
    expect(await messages()).toBeGreaterThan(0);
  } finally {
    await receiver.stop();
  }
});
