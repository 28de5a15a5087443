import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { StorageWatchdog } from '#features/alerting';
import { NotificationSender } from '#features/notifications';
import { alertingOf } from '../support/alerting.js';
import { startApp } from '../support/app.js';
import { FakeReceiver } from '../support/fake-receiver.js';
import { eventually, useFleets } from '../support/fleet.js';
import { MINUTE } from '../support/manual-clock.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();
let receiver;
beforeEach(async () => (receiver = await FakeReceiver.start()));
afterEach(() => receiver.stop());

async function started() {
  const fleet = await startFleet();
  await fleet.app.query(
    `mutation { receiverCreate(input: { name: "Hook", kind: WEBHOOK, url: "${receiver.origin}" }) { receiver { id } } }`,
  );
  const prod = await fleet.cluster();
  await prod.register();
  const apps = [fleet.app];
  /** Twice, since the first call may join a check that its timer began earlier. */
  const check = async () => {
    for (const app of [...apps, ...apps]) await app.nest.get(StorageWatchdog).check();
  };
  const rounds = async (count) => {
    for (let round = 0; round < count; round++) {
      await fleet.rounds(1);
      await check();
    }
  };
  await check();
  return { fleet, api: alertingOf(fleet), apps, check, rounds };
}
const heard = () =>
  receiver
    .take()
    .flatMap(({ alerts }) =>
      alerts.map(({ status, labels }) => `${status} ${labels.alertname}: ${labels.cluster}`),
    );

test('rounds that are refused raise one alert with two replicas, which a stored round resolves', async () => {
  const { fleet, api, apps, rounds } = await started();
  const { databaseUrl, clock } = fleet;
  apps.push(await startApp({ databaseUrl, clock, intervalMs: MINUTE }));
  try {
    await sql(databaseUrl, 'ALTER TABLE round ADD CONSTRAINT refuse CHECK (false) NOT VALID');
    await rounds(2);
    expect(await api.states()).toEqual(['PENDING Rounds not stored: prod']);
    await rounds(1);
    expect(await api.alerts('state severity summary')).toEqual([
      { state: 'FIRING', severity: 'CRITICAL', summary: expect.stringMatching(/not being stored.*refuse/) },
    ]);
    await fleet.app.nest.get(NotificationSender).deliverDue();
    await eventually(() => receiver.requests.length > 0);
    expect(heard()).toEqual(['firing Rounds not stored: prod']);

    await sql(databaseUrl, 'ALTER TABLE round DROP CONSTRAINT refuse');
    await rounds(1);
    expect(await api.states()).toEqual(['RESOLVED Rounds not stored: prod']);
  } finally {
    await apps[1].stop();
  }
});

test('a jump of the clock neither fires the alert early nor holds it back', async () => {
  const { fleet, api, rounds, check } = await started();
  await sql(fleet.databaseUrl, 'ALTER TABLE round ADD CONSTRAINT refuse CHECK (false) NOT VALID');
  await rounds(1);
  fleet.clock.jump(1440 * MINUTE);
  await check();
  expect(await api.states()).toEqual(['PENDING Rounds not stored: prod']);
  fleet.clock.jump(-2880 * MINUTE);
  await rounds(3);
  expect(await api.states()).toEqual(['FIRING Rounds not stored: prod']);
});

test.each([
  ['is down', 'ALLOW_CONNECTIONS false', 'ALLOW_CONNECTIONS true'],
  ['refuses writes', 'SET default_transaction_read_only = on', 'RESET default_transaction_read_only'],
])('when the database %s, receivers are told without it', async (_, fault, fix) => {
  const { fleet, api, rounds, check } = await started();
  const { id } = (await api.rules()).find(({ signal }) => signal === 'ROUNDS_NOT_STORED');
  await api.update(id, {
    labels: [{ key: 'team', value: 'ops' }],
    runbookUrl: 'https://wiki.example.com/db',
  });
  for (const team of ['ops', 'shop']) {
    await fleet.app.query(`mutation { receiverCreate(input: { name: "${team}", kind: WEBHOOK,
      url: "${receiver.origin}/${team}", filter: { labelSelector: "team=${team}" } }) { receiver { id } } }`);
  }
  await check();
  const url = new URL(fleet.databaseUrl);
  const name = url.pathname.slice(1);
  url.pathname = '/postgres';
  const alter = async (change) => {
    await sql(url.href, `ALTER DATABASE ${name} ${change}`);
    await sql(url.href, 'SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1', [
      name,
    ]);
  };
  await alter(fault);
  await rounds(2);
  expect(heard()).toEqual([]);
  await rounds(3);
  expect(heard()).toEqual(Array(2).fill('firing Rounds not stored: kubetide'));
  expect(receiver.requests.find(({ path }) => path === '/ops').body.alerts).toMatchObject([
    {
      labels: { team: 'ops', label_team: 'ops' },
      annotations: { description: expect.any(String), runbook_url: 'https://wiki.example.com/db' },
    },
  ]);

  await alter(fix);
  await rounds(1);
  await check();
  expect(heard()).toEqual(Array(2).fill('resolved Rounds not stored: kubetide'));
});
