import { afterAll, afterEach, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { SchedulerRegistry } from '@nestjs/schedule';
import { mapValues } from 'es-toolkit';
import fc from 'fast-check';
import { DataSource } from 'typeorm';
import { NotificationSender, Outbox } from '#features/notifications';
import { matchesSelector } from '#platform/kubernetes';
import { DeliveryAttempts } from '../../libs/features/notifications/src/sending/delivery-attempts.js';
import { startApp } from '../support/app.js';
import { createCa } from '../support/certificates.js';
import { startPostgres } from '../support/database.js';
import { FakeReceiver } from '../support/fake-receiver.js';
import { eventually } from '../support/fleet.js';
import { ManualClock, MINUTE } from '../support/manual-clock.js';
import { sql } from '../support/sql.js';

const HOUR = 60 * MINUTE;
const PROD = { id: 1, name: 'prod', labelMap: { env: 'prod' } };
const STAGING = { id: 2, name: 'staging', labelMap: { env: 'staging' } };
const SECRET_PATH = '/hooks/hunter2-in-path?key=hunter2-in-query';
const FIELDS = `id name kind origin hasToken enabled minimumSeverity clusterSelector
  status { lastSuccessAt failure failingSince retryAt waiting dropped }`;
const FAULTS = 'userErrors { code field message }';

const clock = new ManualClock();
const fakes = [];
let postgres, databaseUrl, app;

/** A server that sends notifications only when a test says so. */
async function startServer(options = {}) {
  const server = await startApp({ databaseUrl, clock, ...options });
  server.nest.get(SchedulerRegistry).deleteInterval('notifications');
  return server;
}

beforeAll(async () => {
  postgres = await startPostgres();
  databaseUrl = await postgres.createDatabase();
  app = await startServer();
});
afterEach(async () => {
  for (const { id } of await receivers())
    await app.query(`mutation { receiverDelete(id: ${id}) { deletedId } }`);
  await Promise.all(fakes.splice(0).map((fake) => fake.stop()));
  expect(await sql(databaseUrl, 'SELECT FROM outbox_entry UNION ALL SELECT FROM outbox_group')).toEqual([]);
  expect(app.logged.filter(({ level }) => level === 'error')).toEqual([]);
  expect(JSON.stringify(app.logged)).not.toContain('hunter2');
});
afterAll(async () => {
  await app.stop();
  await postgres.stop();
});

const mutate = async (text, variables) => Object.values(await app.query(text, variables))[0];
const receivers = async () => (await app.query(`{ receivers { ${FIELDS} } }`)).receivers;
const create = (input) =>
  mutate(
    `mutation ($input: ReceiverCreateInput!) { receiverCreate(input: $input) { receiver { ${FIELDS} } ${FAULTS} } }`,
    { input },
  );
const update = (id, input) =>
  mutate(
    `mutation ($id: ID!, $input: ReceiverUpdateInput!) { receiverUpdate(id: $id, input: $input) { receiver { ${FIELDS} } ${FAULTS} } }`,
    { id, input },
  );
const sendTest = (variables) =>
  mutate(
    `mutation ($id: ID, $input: ReceiverUpdateInput) { receiverTest(id: $id, input: $input) { delivered failure ${FAULTS} } }`,
    variables,
  );

async function startFake(tls = undefined) {
  fakes.push(await FakeReceiver.start(tls));
  return fakes.at(-1);
}

/** A fake that is saved as a receiver. */
async function addReceiver(kind, input = {}) {
  const fake = await startFake();
  const url = fake.origin + (kind === 'ALERTMANAGER' ? '' : SECRET_PATH);
  const { id } = (await create({ name: `receiver ${fakes.length}`, kind, url, ...input })).receiver;
  const status = async () => (await receivers()).find((receiver) => receiver.id === id).status;
  return Object.assign(fake, { id, status });
}

let lastAlertId = 0;
const alert = (pod, severity = 'WARNING') => ({
  alertId: ++lastAlertId,
  severity,
  labels: { alertname: 'PodNotReady', severity: severity.toLowerCase(), cluster: 'prod', pod },
  summary: `${pod} is not ready`,
  path: `/cluster/prod/pod/${pod}`,
  startsAt: clock.now(),
  endsAt: null,
});
const iso = (offsetMs = 0) => new Date(clock.now() + offsetMs).toISOString();

/** The alert's labels serve as its component's. */
const outgoing = (notification) => ({
  ...notification,
  notificationsFor: ({ selector }) => (matchesSelector(selector, notification.labels) ? [notification] : []),
});

function post(firing, ended = [], cluster = PROD, silenced = []) {
  const resolved = ended.map((notice) => ({ ...notice, endsAt: clock.now() }));
  const alerts = mapValues({ firing, silenced, resolved }, (list) => list.map(outgoing));
  return app.nest
    .get(DataSource)
    .transaction((manager) => app.nest.get(Outbox).post(manager, { cluster, ...alerts }));
}

function deliverAfter(ms = 0) {
  clock.advance(ms);
  return app.nest.get(NotificationSender).deliverDue();
}

async function round(firing, ended = [], cluster = PROD, silenced = []) {
  await post(firing, ended, cluster, silenced);
  await deliverAfter();
}

const titles = (slack) => slack.take().map(({ text }) => text);
const states = (webhook) =>
  webhook.take().map(({ alerts }) => alerts.map(({ labels, status }) => `${labels.pod} ${status}`));

describe('receivers', () => {
  test('keep their URL and token out of replies and the database', async () => {
    const hook = await addReceiver('WEBHOOK', {
      token: ' Bearer hunter2-token\n',
      clusterSelector: ' env = prod ',
    });
    expect(await receivers()).toEqual([
      expect.objectContaining({
        origin: hook.origin,
        hasToken: true,
        enabled: true,
        clusterSelector: 'env=prod',
      }),
    ]);
    const rows = await sql(
      databaseUrl,
      `SELECT receiver::text, encode(sealed_address, 'escape') FROM receiver`,
    );
    expect(JSON.stringify(rows)).not.toContain('hunter2');

    await round([alert('web')]);
    expect(hook.requests).toMatchObject([
      { path: SECRET_PATH, headers: { authorization: 'Bearer hunter2-token' } },
    ]);
  });

  test('list every fault of an input, and save nothing', async () => {
    await addReceiver('SLACK', { name: 'Ops' });
    const input = {
      name: ' ops',
      kind: 'SLACK',
      url: 'hunter2',
      token: 'a b',
      certificateAuthority: '/ca.pem',
      clusterSelector: 'a in',
    };
    const { userErrors } = await create(input);
    expect(userErrors.map(({ field }) => field[1]).sort()).toEqual([
      'certificateAuthority',
      'clusterSelector',
      'name',
      'token',
      'url',
    ]);
    expect(await receivers()).toHaveLength(1);
    expect((await update('99999999999', {})).userErrors).toMatchObject([{ code: 'NOT_FOUND' }]);
    expect((await sendTest({})).userErrors).toMatchObject([{ field: ['input', 'kind'] }]);
  });

  test('do not let a token follow the URL to another origin', async () => {
    const [hook, other] = [await addReceiver('WEBHOOK', { token: 'hunter2' }), await startFake()];
    const refusal = {
      userErrors: [{ field: ['input', 'token'], message: expect.stringContaining('new origin') }],
    };
    expect(await update(hook.id, { url: other.origin })).toMatchObject(refusal);
    expect(await sendTest({ id: hook.id, input: { url: other.origin } })).toMatchObject(refusal);
    expect(other.requests).toEqual([]);

    expect((await update(hook.id, { url: `${hook.origin}/moved` })).receiver.hasToken).toBe(true);
    await update(hook.id, { url: other.origin, token: null });
    await round([alert('web')]);
    expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  test('can be tested unsaved, with a password in the URL and a private authority', async () => {
    const authority = await createCa();
    const fake = await startFake(await authority.issueForServer({ names: ['127.0.0.1'] }));
    const input = { kind: 'ALERTMANAGER', url: `${fake.origin.replace('//', '//me:hunter2%2F%@')}/prefix/` };
    expect((await sendTest({ input })).failure).toContain('not signed by a trusted certificate authority');
    expect(
      await sendTest({ input: { ...input, certificateAuthority: authority.certificate } }),
    ).toMatchObject({ delivered: true });
    expect(fake.requests).toMatchObject([
      {
        path: '/prefix/api/v2/alerts',
        headers: { authorization: `Basic ${btoa('me:hunter2/%')}` },
        body: [{ labels: { alertname: 'KubetideTest' }, endsAt: iso(5 * MINUTE) }],
      },
    ]);
    expect(await receivers()).toEqual([]);
  });

  test('say why a message failed, without following a redirect or repeating an echo', async () => {
    const [slack, elsewhere] = [await addReceiver('SLACK'), await startFake()];
    const failure = async () => (await sendTest({ id: slack.id })).failure.replace(/^[\d.:]+ /, '');

    slack.fail(307, { location: elsewhere.origin + SECRET_PATH });
    expect(await failure()).toBe('answered with a redirect, which is not followed (HTTP 307).');
    expect(elsewhere.requests).toEqual([]);
    slack.fail(404, {}, `Cannot POST ${SECRET_PATH}`);
    expect(await failure()).toBe('has nothing at this URL (HTTP 404).');
    slack.fail(410, {}, 'channel_is_archived');
    expect(await failure()).toContain('(HTTP 410, channel_is_archived)');
    slack.answer = (response) => response.writeHead(500).write('a reply that never ends'.repeat(100));
    expect(await failure()).toBe('answered with an error (HTTP 500).');
    await slack.stop();
    expect(await failure()).toBe('refused the connection.');
  });
});

describe('who is told', () => {
  test('follows severity and the cluster selector', async () => {
    const pager = await addReceiver('WEBHOOK', { minimumSeverity: 'CRITICAL', clusterSelector: 'env=prod' });
    const off = await addReceiver('WEBHOOK', { enabled: false });
    await round([alert('minor'), alert('major', 'CRITICAL')]);
    await round([alert('elsewhere', 'CRITICAL')], [], STAGING);
    expect(states(pager)).toEqual([['major firing']]);
    expect(off.requests).toEqual([]);
  });

  test('includes a receiver that is added, turned on or moved later', async () => {
    const firing = [alert('web')];
    await round(firing);
    const [hook, moved] = [await addReceiver('WEBHOOK'), await startFake()];
    await round(firing);
    await update(hook.id, { enabled: false });
    await update(hook.id, { enabled: true });
    await round(firing);
    await update(hook.id, { url: moved.origin });
    await deliverAfter();
    expect([states(hook), states(moved)]).toEqual([[['web firing'], ['web firing']], [['web firing']]]);
  });

  test('hears of an alert when its silence ends, and of no resolution without it', async () => {
    const hook = await addReceiver('WEBHOOK');
    const [told, silenced, withdrawn] = [alert('told'), alert('silenced'), alert('withdrawn')];
    await round([told]);
    await post([told, withdrawn]);
    await round([], [], PROD, [told, withdrawn]);
    await deliverAfter(5 * HOUR);
    expect(states(hook)).toEqual([['told firing']]);

    await round([told], [silenced, withdrawn]);
    await round([], [], PROD, [told]);
    await round([], [told]);
    await deliverAfter(5 * MINUTE);
    expect(states(hook)).toEqual([['told firing'], ['told resolved']]);
  });

  test('costs one statement in a round with nothing new', async () => {
    await addReceiver('SLACK');
    const firing = Array.from({ length: 2000 }, (_, index) => alert(`web-${index}`));
    await post(firing);
    await app.nest.get(DataSource).transaction(async (manager) => {
      const query = jest.spyOn(manager.queryRunner, 'query');
      await app.nest.get(Outbox).post(manager, {
        cluster: PROD,
        firing: firing.toReversed().map(outgoing),
        silenced: [],
        resolved: [],
      });
      expect(query).toHaveBeenCalledTimes(1);
    });
  });
});

describe('an alert that changes teams', () => {
  const ofTeam = (notification, team) => ({ ...notification, labels: { ...notification.labels, team } });
  const teams = (webhook) =>
    webhook.take().map(({ alerts }) => alerts.map(({ labels, status }) => `${labels.team} ${status}`));

  test('while it is being sent still ends under its old labels', async () => {
    const hook = await addReceiver('WEBHOOK');
    const [release, web] = [hook.hang(), alert('web')];
    await post([ofTeam(web, 'a')]);
    const delivery = deliverAfter();
    await eventually(() => hook.requests.length === 1);
    await post([ofTeam(web, 'b')]);
    release();
    await delivery;
    await deliverAfter(5 * MINUTE);
    expect(teams(hook)).toEqual([['a firing'], ['b firing', 'a resolved']]);
  });

  test("is kept when a failing receiver's backlog drops its old labels", async () => {
    const hook = await addReceiver('WEBHOOK');
    const web = alert('web');
    hook.fail();
    await post([ofTeam(web, 'a')]);
    await post([ofTeam(web, 'b')]);
    await deliverAfter(73 * HOUR);
    expect(await hook.status()).toMatchObject({ waiting: 1, dropped: 1 });
  });

  test("does not follow a receiver to another team's URL", async () => {
    const [hook, moved] = [await addReceiver('WEBHOOK'), await startFake()];
    const firing = [ofTeam(alert('web'), 'a'), ofTeam(alert('db'), 'b')];
    await round(firing);
    await update(hook.id, { url: moved.origin, filter: { labelSelector: 'team=b' } });
    await deliverAfter();
    await round(firing);
    expect(teams(moved)).toEqual([['b firing']]);
  });

  test('leaves each receiver with exactly its own firing alerts, whatever fails or is silenced on the way', async () => {
    const hooks = [
      await addReceiver('WEBHOOK'),
      await addReceiver('WEBHOOK', { filter: { labelSelector: 'team=a' } }),
    ];
    const open = hooks.map(() => new Set());
    const team = fc.constantFrom('a', 'b', 'c');
    const state = fc.record({ team, state: fc.constantFrom('firing', 'firing', 'silenced', 'resolved') });
    const step = fc.record({ states: fc.array(state, { minLength: 4, maxLength: 4 }), isDown: fc.boolean() });
    const pods = ['w', 'x', 'y', 'z'].map((pod) => alert(pod));
    for (const [index, { states, isDown }] of fc.sample(step, { seed: 8, numRuns: 40 }).entries()) {
      const isChecked = index % 4 === 3;
      const inState = (wanted) =>
        states.flatMap(({ team, state }, place) =>
          (isChecked && state === 'silenced' ? 'firing' : state) === wanted
            ? [ofTeam(pods[place], team)]
            : [],
        );
      const [firing, resolved, silenced] = ['firing', 'resolved', 'silenced'].map(inState);
      for (const hook of hooks) hook[isDown && !isChecked ? 'fail' : 'recover']();
      await post(firing, resolved, PROD, silenced);
      await deliverAfter(30 * MINUTE);
      for (const { labels } of resolved) pods['wxyz'.indexOf(labels.pod)] = alert(labels.pod);

      const nameOf = ({ labels }) => `${labels.pod} ${labels.team}`;
      for (const [place, hook] of hooks.entries()) {
        for (const heard of hook.take().flatMap(({ alerts }) => alerts))
          open[place][heard.status === 'firing' ? 'add' : 'delete'](nameOf(heard));
      }
      if (!isChecked) continue;
      const own = [firing, firing.filter(({ labels }) => labels.team === 'a')];
      expect(open).toEqual(own.map((alerts) => new Set(alerts.map(nameOf))));
    }
  });
});

describe('Alertmanager', () => {
  test('gets an alert at once, again each minute, and its end', async () => {
    const manager = await addReceiver('ALERTMANAGER');
    const web = alert('web');
    const sent = {
      labels: web.labels,
      annotations: { summary: 'web is not ready' },
      startsAt: iso(),
      generatorURL: `${app.url}/cluster/prod/pod/web`,
    };
    await round([web]);
    await deliverAfter(MINUTE / 2);
    await deliverAfter(MINUTE / 2);
    await round([], [web]);
    expect(manager.take()).toEqual([4, 5, 0].map((minutes) => [{ ...sent, endsAt: iso(minutes * MINUTE) }]));
    await deliverAfter(HOUR);
    expect(manager.take()).toEqual([]);
  });

  test('gets one fresh message after an outage, in which what fires wins over its forerunner', async () => {
    const manager = await addReceiver('ALERTMANAGER');
    const first = alert('web');
    await round([first]);
    manager.take();
    manager.fail();
    await deliverAfter(MINUTE);
    const second = alert('web');
    await round([second], [first]);
    for (let minute = 0; minute < 12; minute++) {
      await deliverAfter(MINUTE);
      await post([{ ...second, summary: 'a newer figure' }]);
    }
    manager.recover();
    await deliverAfter(MINUTE);
    expect(manager.take()).toMatchObject([
      [{ startsAt: iso(-13 * MINUTE), endsAt: iso(5 * MINUTE), annotations: { summary: 'a newer figure' } }],
    ]);
  });
});

describe('grouping', () => {
  test("gives a webhook the cluster's whole group, in version 4", async () => {
    const hook = await addReceiver('WEBHOOK', { name: 'ops' });
    const [a, b] = [alert('a'), alert('b')];
    const startsAt = iso();
    await round([a, b]);
    clock.advance(5 * MINUTE);
    await round([a], [b]);
    const shape = ({ labels, summary, path }, status, endsAt) => ({
      status,
      labels,
      annotations: { summary },
      startsAt,
      endsAt,
      generatorURL: app.url + path,
      fingerprint: expect.stringMatching(/^[\da-f]{16}$/),
    });
    expect(hook.take()[1]).toEqual({
      version: '4',
      groupKey: '{}:{cluster_id="1"}',
      truncatedAlerts: 0,
      status: 'firing',
      receiver: 'ops',
      groupLabels: { cluster: 'prod' },
      commonLabels: { alertname: 'PodNotReady', severity: 'warning', cluster: 'prod' },
      commonAnnotations: {},
      externalURL: app.url,
      alerts: [shape(b, 'resolved', iso()), shape(a, 'firing', '0001-01-01T00:00:00Z')],
    });
  });

  test('makes one message of a hundred alerts, and repeats it after four hours', async () => {
    const slack = await addReceiver('SLACK');
    await round(Array.from({ length: 100 }, (_, index) => alert(`web-${index}`)));
    await deliverAfter(4 * HOUR - 1);
    expect(titles(slack)).toEqual(['prod: 100 firing']);
    await deliverAfter(1);
    expect(titles(slack)).toEqual(['prod: 100 still firing']);
  });

  test('slows down for an alert that flaps, but not for a critical one', async () => {
    const slack = await addReceiver('SLACK');
    const minutesWithMessage = [];
    let flapping = [];
    for (let minute = 0; minute <= 66; minute++) {
      const ended = flapping;
      flapping = ended.length > 0 ? [] : [alert('web')];
      await round(flapping, ended);
      if (slack.take().length > 0) minutesWithMessage.push(minute);
      clock.advance(MINUTE);
    }
    expect(minutesWithMessage).toEqual([0, 5, 15, 35, 65]);

    const critical = alert('db', 'CRITICAL');
    await round([critical], flapping);
    await round([critical, alert('queue', 'CRITICAL')]);
    expect(titles(slack)).toEqual(['prod: 1 firing, 1 resolved']);
    await deliverAfter(5 * MINUTE);
    expect(titles(slack)).toEqual(['prod: 1 firing, 1 still firing']);
  });
});

describe('a receiver that is down', () => {
  test('is told after a restart of what fired and resolved meanwhile, in order', async () => {
    const hook = await addReceiver('WEBHOOK');
    hook.fail();
    const brief = alert('brief');
    const since = iso();
    await round([brief], [], STAGING);
    await deliverAfter(MINUTE);
    await round([alert('lasting')]);
    await round([], [brief], STAGING);
    expect(await hook.status()).toMatchObject({
      failure: expect.stringContaining('HTTP 503'),
      failingSince: since,
      retryAt: iso(20_000),
      lastSuccessAt: null,
      waiting: 2,
    });

    await app.stop();
    hook.recover();
    app = await startServer();
    await deliverAfter(20_000);
    expect(states(hook)).toEqual([['brief firing'], ['brief resolved'], ['lasting firing']]);
    expect(await hook.status()).toMatchObject({ failure: null, lastSuccessAt: iso(), waiting: 0 });
  });

  test('is left alone for as long as it asks', async () => {
    const slack = await addReceiver('SLACK');
    slack.fail(429, { 'retry-after': '600' });
    await round([alert('web')]);
    slack.recover();
    await deliverAfter(599_000);
    expect(slack.requests).toHaveLength(1);
    await deliverAfter(1000);
    expect(titles(slack)).toEqual(['prod: 1 firing']);
  });

  test("to one cluster's message still gets the others", async () => {
    const slack = await addReceiver('SLACK');
    slack.answer = (response, { body }) => response.writeHead(body.text.startsWith('prod') ? 400 : 200).end();
    await round([alert('web')]);
    await post([alert('web')], [], STAGING);
    await deliverAfter(10_000);
    expect(titles(slack)).toEqual(['staging: 1 firing']);
  });

  test('has a backlog that is bounded in size and age, but keeps what fires', async () => {
    const slack = await addReceiver('SLACK');
    slack.fail();
    const [lasting, ...brief] = Array.from({ length: 10_006 }, (_, index) => alert(`web-${index}`));
    await post([lasting, ...brief]);
    await round([lasting], brief);
    expect(await slack.status()).toMatchObject({ waiting: 10_001, dropped: 5 });
    await deliverAfter(72 * HOUR + 1);
    expect(await slack.status()).toMatchObject({ waiting: 1, dropped: 10_005 });

    await app.nest.get(NotificationSender).sweep();
    expect((await slack.status()).waiting).toBe(1);
    clock.advance(4 * 24 * HOUR);
    await app.nest.get(NotificationSender).sweep();
    expect((await slack.status()).waiting).toBe(0);
  });

  test('and hangs holds up no other, gets nothing twice from a second server, and misses nothing', async () => {
    const [slow, quick] = [await addReceiver('WEBHOOK'), await addReceiver('WEBHOOK')];
    const second = await startServer();
    try {
      const release = slow.hang();
      const web = alert('web');
      await post([web]);
      const delivery = deliverAfter();
      await eventually(async () => slow.requests.length === 1 && (await quick.status()).lastSuccessAt);
      await second.nest.get(NotificationSender).deliverDue();
      await post([], [web]);
      release();
      await delivery;
      clock.advance(5 * MINUTE);
      await Promise.all([deliverAfter(), second.nest.get(NotificationSender).deliverDue()]);
      for (const hook of [slow, quick]) expect(states(hook)).toEqual([['web firing'], ['web resolved']]);
    } finally {
      await second.stop();
    }
  });

  test('while its server stops is not told again by another', async () => {
    const hook = await addReceiver('WEBHOOK');
    const [second, release] = [await startServer(), hook.hang()];
    await post([alert('web')]);
    await second.nest.get(NotificationSender).tick();
    await eventually(() => hook.requests.length === 1);
    const stopped = second.nest.get(NotificationSender).onModuleDestroy();
    release();
    await stopped.then(() => second.stop());
    await deliverAfter();
    expect(hook.requests).toHaveLength(1);
  });

  test('because its server froze before sending is not told again when that wakes', async () => {
    const hook = await addReceiver('WEBHOOK');
    const [second, attempts] = [await startServer(), app.nest.get(DeliveryAttempts)];
    const take = attempts.take.bind(attempts);
    jest.spyOn(attempts, 'take').mockImplementationOnce(async (id) => {
      const turn = await take(id);
      await sql(databaseUrl, 'UPDATE receiver SET leased_until = now()');
      await second.nest.get(NotificationSender).deliverDue();
      return { ...turn, takenAt: turn.takenAt - MINUTE };
    });
    await round([alert('web')]).finally(() => second.stop());
    expect(states(hook)).toEqual([['web firing']]);
  });

  test('because its address cannot be decrypted says so, and is mended by entering the URL again', async () => {
    const hook = await addReceiver('WEBHOOK');
    await sql(databaseUrl, `UPDATE receiver SET sealed_address = '\\x01'`);
    await round([alert('web')]);
    expect((await hook.status()).failure).toContain('KUBETIDE_SECRET_KEY');
    await update(hook.id, { url: hook.origin });
    await app.nest.get(NotificationSender).tick();
    await eventually(async () => (await hook.status()).lastSuccessAt);
    expect(states(hook)).toEqual([['web firing']]);
  });
});
