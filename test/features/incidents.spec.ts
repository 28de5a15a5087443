import { afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { trimPod } from '#core/inventory';
import { IncidentKind, IncidentReader } from '#features/incidents';
import { INVENTORY_KINDS } from '#platform/kubernetes';
import { BACKING_OFF, ended, nodeWith, oomKilled, podEvent, podWith, stamp } from '../support/deaths.js';
import { eventually, useFleets } from '../support/fleet.js';
import { graphqlClient } from '../support/graphql-client.js';
import { incidentCluster } from '../support/incident-cluster.js';
import { createKey } from '../support/keys.js';
import { numbered, texts } from '../support/log-cluster.js';
import { MINUTE } from '../support/manual-clock.js';
import { MIB, object, podStats } from '../support/objects.js';
import { DAY, HOUR } from '../support/past.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();
let fleet, prod;
let clusters = 0;

const now = () => fleet.clock.now();
const iso = (time) => new Date(time).toISOString();
const web = { owner: 'ReplicaSet/web-1', labels: { app: 'web' } };
const probed = { container: { livenessProbe: {} } };
const PROBE_KILL = 'Container main failed liveness probe, will be restarted';

beforeAll(async () => {
  fleet = await startFleet({ keep: true });
});

/** A cluster of its own for the test, at the start of a new hour. */
async function useCluster({ register = true } = {}) {
  fleet.clock.time = (Math.floor(now() / HOUR) + 1) * HOUR + MINUTE / 2;
  prod = await incidentCluster(fleet, `prod-${++clusters}`);
  prod.api.apply(object('ReplicaSet', 'web-1', { owner: 'Deployment/web' }));
  prod.api.apply(object('Deployment', 'web'));
  if (register) await prod.register();
}

afterEach(async () => {
  await prod.update({ enabled: false });
  expect(fleet.app.logged.filter(({ level }) => level === 'error')).toEqual([]);
});

describe('evidence', () => {
  test('an OOM kill keeps its limit, usage, events and last 200 lines after its pod has gone', async () => {
    await useCluster({ register: false });
    const spec = {
      ...web,
      requests: { memory: '16Mi' },
      limits: { memory: '32Mi' },
      container: { image: 'web:2' },
    };
    const start = now();
    prod.api.apply(podWith('web-a', spec));
    prod.pods.a = (time) => [
      podStats('web-a', time, { memory: (10 + (10 * (time - start)) / MINUTE) * MIB }),
    ];
    await prod.register();
    await fleet.rounds(2);
    prod.logs['web-a'] = numbered(300);
    await prod.show(
      podEvent('web-a', now() - 5000, 'Started', 'Started container main'),
      podEvent('web-a', now(), 'Pulled', 'of an earlier pod', {
        involvedObject: { kind: 'Pod', name: 'web-a', uid: 'x' },
      }),
      podWith('web-a', { ...spec, state: oomKilled(now()) }),
    );
    const at = now();
    prod.api.remove('Pod', 'shop', 'web-a');
    prod.pods.a = () => [];
    await fleet.rounds();

    const [{ logs, ...incident }, ...others] = await prod.incidents(`
      kind at startedAt endedAt count exitCode reason message container image whyNoLogs
      requests { memoryBytes } limits { memoryBytes cpuCores } events { reason message container } logs { text }
      component { level name pod workloadKind workload alive }
      metrics(before: "2m") { memory { workingSetBytes { values } limitBytes { latest } } }`);
    expect(others).toEqual([]);
    expect(texts(logs)).toEqual(numbered(300).slice(100));
    expect(incident).toEqual({
      kind: 'OOM_KILL',
      at: iso(at),
      startedAt: iso(at - 10_000),
      endedAt: null,
      count: 1,
      exitCode: 137,
      reason: 'OOMKilled',
      message: null,
      container: 'main',
      image: 'web:2',
      whyNoLogs: null,
      requests: { memoryBytes: 16 * MIB },
      limits: { memoryBytes: 32 * MIB, cpuCores: null },
      events: [{ reason: 'Started', message: 'Started container main', container: 'main' }],
      component: {
        level: 'CONTAINER',
        name: 'main',
        pod: 'web-a',
        workloadKind: 'Deployment',
        workload: 'web',
        alive: false,
      },
      metrics: {
        memory: {
          workingSetBytes: { values: [10 * MIB, 20 * MIB, 30 * MIB] },
          limitBytes: { latest: 32 * MIB },
        },
      },
    });
    const recent = (since) =>
      fleet.app.nest.get(IncidentReader).recent(Number(prod.id), IncidentKind.OOM_KILL, since);
    expect(await recent(at)).toMatchObject([
      { at, subject: { key: 'pod/a/uid-web-a/main', labels: web.labels } },
    ]);
    expect(await recent(at + 1)).toEqual([]);
  });

  test('the log is that of the run that died, or null with a reason', async () => {
    await useCluster();
    const outcome = async (name, options) => {
      await prod.show(podWith(name, options));
      const [{ logs, whyNoLogs }] = await prod.incidents(
        'logs { text } whyNoLogs',
        `filter: { pod: "${name}" }`,
      );
      return logs ? texts(logs) : whyNoLogs;
    };
    expect(await outcome('ended', { state: ended(now()) })).toEqual(['ended previous=false']);
    expect(await outcome('again', { lastState: ended(now()) })).toEqual(['again previous=true']);
    expect(await outcome('outrun', { lastState: ended(now() - 30_000) })).toMatch(/already removed/);
    prod.logs.removed = 'unable to retrieve container logs for containerd://1';
    expect(await outcome('removed', { state: ended(now()) })).toMatch(/already removed/);
    prod.api.intercept(/denied\/log$/, (_request, response) => response.writeHead(403).end('not allowed'));
    expect(await outcome('denied', { state: ended(now()) })).toMatch(/could not be read.*not allowed/);

    prod.logs.wide = numbered(200, 2000);
    await prod.show(podWith('wide', { state: ended(now()) }));
    const [{ logs }] = await prod.incidents('logs { text afterGap }', 'filter: { pod: "wide" }');
    expect([logs.length, logs[0].afterGap, logs.at(-1).text.trim()]).toEqual([31, true, 'line 199']);
  });

  test('with captureLogs off no log is asked for or kept, and collection goes on undisturbed', async () => {
    await useCluster();
    await eventually(() => prod.api.openWatches === INVENTORY_KINDS.length);
    const before = prod.api.requests.length;
    await prod.update({ captureLogs: false });
    expect([await prod.get('captureLogs'), prod.api.requests.length]).toEqual([
      { captureLogs: false },
      before,
    ]);

    const container = { terminationMessagePolicy: 'FallbackToLogsOnError' };
    await prod.show(
      podWith('web-a', { container, state: ended(now(), 1, { message: 'the end of the log' }) }),
    );
    expect(await prod.incidents('message logs { text } whyNoLogs events { reason }')).toEqual([
      { message: null, logs: null, whyNoLogs: 'Log capture was turned off for this cluster.', events: [] },
    ]);
    expect(prod.requestsFor('/log')).toEqual([]);
  });

  test.each([true, false])(
    "a probe's output is treated like a log, with captureLogs %s",
    async (captureLogs) => {
      await useCluster();
      await prod.update({ captureLogs });
      const output = 'Liveness probe failed: db://me:hunter2@db: connection refused';
      const waiting = {
        reason: 'PostStartHookError',
        message: 'Exec lifecycle hook ([a]) message: "hunter2"',
      };
      const hung = podWith('hung', {
        ...probed,
        phase: 'Pending',
        state: { waiting },
        lastState: ended(now(), 0),
      });
      // Alerts quote a pod's trouble.
      expect(JSON.stringify(trimPod(hung).trouble)).toContain('Exec lifecycle hook …"');
      await prod.show(
        podEvent('hung', now() - 2000, 'Unhealthy', `(combined from similar events): ${output}`),
        podEvent('hung', now() - 1000, 'Killing', PROBE_KILL),
        hung,
      );
      await fleet.rounds(1);
      const stored = captureLogs ? output : 'Liveness probe failed: … connection refused';
      expect(await prod.incidents('message events { message }')).toEqual([
        { message: stored, events: [{ message: PROBE_KILL }, { message: stored }] },
      ]);

      const readWith = async (logs) => {
        const { secret } = await createKey(fleet, { name: `${prod.name} ${logs}`, logs });
        const { cluster } = await graphqlClient(fleet.app.url, secret).query(`{ cluster(id: ${prod.id}) {
        incidents { items { message events { message } } }
        timeline { items { summary } }
        events { items { message } }
        pending: pods { items { pendingReason } }
        waiting: pods { items { containers { message } } } } }`);
        return Object.keys(cluster).filter((field) => JSON.stringify(cluster[field]).includes('hunter2'));
      };
      expect(await readWith(false)).toEqual([]);
      expect(await readWith(true)).toEqual([
        ...(captureLogs ? ['incidents'] : []),
        'events',
        'pending',
        'waiting',
      ]);
    },
  );

  test('events tell a liveness kill and an eviction from a normal exit', async () => {
    await useCluster();
    const done = { phase: 'Succeeded', state: ended(now(), 0), limits: { 'ephemeral-storage': '1Mi' } };
    await prod.show(
      podEvent('hung', now() - 2000, 'Unhealthy', 'Liveness probe failed: connection refused'),
      podEvent('hung', now() - 1000, 'Killing', PROBE_KILL),
      podEvent('full', now() - 1000, 'Evicted', 'Pod ephemeral local storage usage exceeds the total limit'),
      podWith('hung', { ...probed, lastState: ended(now(), 0) }),
      podWith('calm', { ...probed, lastState: ended(now(), 0) }),
      podWith('job', { ...done, spec: { restartPolicy: 'Never' } }),
      podWith('full', done),
    );
    const found = await prod.incidents(
      'kind message exitCode limits { ephemeralStorageBytes } component { level pod }',
    );
    expect(found.sort((a, b) => a.kind.localeCompare(b.kind))).toEqual([
      {
        kind: 'EVICTION',
        message: 'Pod ephemeral local storage usage exceeds the total limit',
        exitCode: 0,
        limits: { ephemeralStorageBytes: MIB },
        component: { level: 'POD', pod: 'full' },
      },
      {
        kind: 'PROBE_FAILURE',
        message: 'Liveness probe failed: connection refused',
        exitCode: 0,
        limits: { ephemeralStorageBytes: null },
        component: { level: 'CONTAINER', pod: 'hung' },
      },
    ]);
    expect(prod.requestsFor('/log')).toHaveLength(2);
  });

  test('a container that dies unmeasured has a component, which is in no ranking until a round measures it', async () => {
    await useCluster();
    await prod.show(podWith('web-a', { ...web, state: ended(now()) }));
    const fields = 'component { id alive firstSeenAt } metrics { window { stepSeconds } }';
    const ranked = () =>
      prod.metrics(
        'CONTAINER',
        'component { id } memory { workingSetBytes { latest } }',
        'rankBy: { metric: MEMORY_WORKING_SET_BYTES }',
      );
    const [{ component, metrics }] = await prod.incidents(fields);
    expect([component.alive, metrics, await ranked()]).toEqual([false, null, {}]);
    const history = await prod.get(
      `component(id: "${component.id}") { pod metrics { cpu { usageCores { max } } } }`,
    );
    expect(history.component).toEqual({ pod: 'web-a', metrics: { cpu: { usageCores: { max: null } } } });

    prod.pods.a = (time) => [podStats('web-a', time)];
    await fleet.rounds();
    expect((await ranked()).main).toMatchObject({
      component: { id: component.id },
      memory: { workingSetBytes: { latest: 10 * MIB } },
    });
    expect(await prod.incidents(fields)).toEqual([
      { component: { id: component.id, alive: true, firstSeenAt: iso(now() - MINUTE / 2) }, metrics: null },
    ]);
  });
});

describe('once', () => {
  const relink = async () => {
    await prod.update({ enabled: false });
    await prod.update({ enabled: true });
  };

  test('a first list gives the deaths within retention; later statuses, lists and connections add none', async () => {
    await useCluster({ register: false });
    prod.api.apply(podWith('old', { ...web, lastState: oomKilled(now() - 14 * DAY) }));
    prod.api.apply(podWith('ancient', { lastState: oomKilled(now() - 16 * DAY) }));
    await prod.register();
    const evicted = { phase: 'Failed', status: { reason: 'Evicted' } };
    await prod.show(
      podEvent('full', now() - 1000, 'Evicted', 'Too much'),
      podWith('full', { state: ended(now(), 137) }),
    );
    await prod.show(podWith('full', { ...evicted, state: ended(now(), 137) }));
    fleet.clock.advance(1000);
    await prod.show(podWith('web-a', { state: ended(now()) }));
    await prod.show(podWith('web-a', { state: BACKING_OFF, lastState: ended(now()) }));
    const logRequests = prod.requestsFor('/log').length;

    prod.api.expireWatches();
    await prod.show(podWith('web-a', { lastState: ended(now()) }));
    await relink();
    expect(await prod.incidents('kind count component { pod workload }')).toEqual([
      { kind: 'CRASH', count: 1, component: { pod: 'web-a', workload: 'web-a' } },
      { kind: 'EVICTION', count: 1, component: { pod: 'full', workload: 'full' } },
      { kind: 'OOM_KILL', count: 1, component: { pod: 'old', workload: 'web' } },
    ]);
    expect(prod.requestsFor('/log')).toHaveLength(logRequests);
  });

  test('an outage is one incident however its condition moves, and ends when the node is ready', async () => {
    await useCluster();
    const start = now();
    const outages = () => prod.incidents('kind at endedAt reason component { level name }');
    await prod.show(nodeWith('new', 'False', start, { metadata: { creationTimestamp: stamp(start) } }));
    await prod.show(nodeWith('a', 'False', start, { reason: 'KubeletNotReady' }));
    fleet.clock.advance(5000);
    await prod.show(nodeWith('a', 'Unknown', start + 1000));
    await relink();
    const first = {
      kind: 'NODE_NOT_READY',
      at: iso(start),
      endedAt: null,
      reason: 'KubeletNotReady',
      component: { level: 'NODE', name: 'a' },
    };
    expect(await outages()).toEqual([first]);

    const flap = ['True', 'Unknown', 'True', 'False'].map((status, n) =>
      nodeWith('a', status, start + 2000 + 1000 * n),
    );
    await prod.show(...flap);
    expect((await outages()).map(({ at, endedAt }) => [at, endedAt])).toEqual([
      [iso(start + 5000), null],
      [iso(start + 3000), iso(start + 4000)],
      [iso(start), iso(start + 2000)],
    ]);
  });

  test("a deleted node's outage ends, also if it was deleted or replaced while nobody watched", async () => {
    await useCluster();
    const start = now();
    const ends = async () =>
      Object.fromEntries(
        (await prod.incidents('endedAt component { name }')).map(({ component, endedAt }) => [
          component.name,
          endedAt,
        ]),
      );
    await prod.show(...['a', 'b', 'c', 'd'].map((name) => nodeWith(name, 'Unknown', start)));
    fleet.clock.advance(1000);
    await prod.change((api) => {
      api.remove('Node', undefined, 'a');
      api.apply(nodeWith('d', 'False', now(), { metadata: { uid: 'new', creationTimestamp: stamp(now()) } }));
    });
    await fleet.collector.idle();
    expect(await ends()).toEqual({ a: iso(start + 1000), b: null, c: null, d: iso(start + 1000) });

    await prod.update({ enabled: false });
    prod.api.remove('Node', undefined, 'b');
    fleet.clock.advance(MINUTE);
    await prod.update({ enabled: true });
    expect(await ends()).toMatchObject({ b: iso(now()), c: null });
  });

  test.each([137, 0])(
    'a probe kill of a Job that is never restarted is one, with exit code %d',
    async (code) => {
      await useCluster();
      const job = { ...probed, spec: { restartPolicy: 'Never' }, phase: code ? 'Failed' : 'Succeeded' };
      await prod.show(
        podEvent('job', now() - 2000, 'Unhealthy', 'Liveness probe failed: timeout'),
        podEvent('job', now() - 2000, 'Killing', 'Stopping container main'),
        podWith('job', { ...job, state: ended(now(), code) }),
      );
      expect(await prod.incidents('kind message')).toEqual([
        { kind: 'PROBE_FAILURE', message: 'Liveness probe failed: timeout' },
      ]);
    },
  );

  test('a death during a database outage is recorded afterwards, with its log, though its pod has gone', async () => {
    await useCluster();
    const url = new URL(fleet.databaseUrl);
    const name = url.pathname.slice(1);
    url.pathname = '/postgres';
    await sql(url.href, `ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
    await sql(url.href, 'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1', [name]);
    await prod.show(podWith('web-a', { state: ended(now()) }));
    prod.api.remove('Pod', 'shop', 'web-a');
    prod.logs['web-a'] = [];
    await sql(url.href, `ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);

    const incident = await eventually(async () => (await prod.incidents('logs { text }'))[0], {
      everyMs: 200,
    });
    expect(texts(incident.logs)).toEqual(['web-a previous=false']);
  });
});

describe('bounds', () => {
  test('a crash loop is counted in five rows an hour, and keeps its first and latest logs', async () => {
    await useCluster();
    const die = async (n, afterMs) => {
      const lastState = n > 0 ? ended(now()) : {};
      fleet.clock.advance(afterMs);
      prod.logs['web-a'] = [`death ${n}`];
      await prod.show(podWith('web-a', { ...web, state: ended(now()), lastState }));
    };
    for (let n = 0; n < 8; n++) await die(n, 3000);
    expect(prod.requestsFor('/log')).toHaveLength(3);
    for (let n = 8; n < 24; n++) await die(n, 10 * MINUTE);
    await prod.update({ enabled: false });
    await prod.update({ enabled: true });

    const rows = (await prod.incidents('count logs { text }')).reverse();
    expect(rows.map(({ count }) => count)).toEqual([1, 1, 1, 1, 9, 1, 1, 1, 1, 2, 1, 1, 1, 1, 1]);
    expect(rows.flatMap(({ logs }) => logs?.[0].text ?? [])).toEqual(
      [0, 14, 15, 16, 18, 19, 20, 21, 22, 23].map((n) => `death ${n}`),
    );
  });

  test("a thousand pods dying at once are all counted, in few rows and requests, and spare another workload's log", async () => {
    await useCluster();
    const names = Array.from({ length: 1000 }, (_, n) => `web-${n}`);
    await prod.show(
      ...names.map((name) => podEvent(name, now() - 1000, 'Killing', PROBE_KILL)),
      ...names.map((name) => podWith(name, { ...web, ...probed, lastState: ended(now(), 137) })),
      podWith('quiet', { state: ended(now()) }),
    );
    expect(await prod.counts('kinds: [PROBE_FAILURE]')).toEqual({ totalCount: 200, occurrenceCount: 1000 });
    expect(await prod.incidents('logs { text }', 'kinds: [CRASH]')).toEqual([
      { logs: [{ text: 'quiet previous=false' }] },
    ]);
    expect(prod.requestsFor('/log')).toHaveLength(6);
    expect(prod.requestsFor('/events').length).toBeLessThan(30);

    await prod.update({ enabled: false });
    await prod.update({ enabled: true });
    expect(await prod.counts()).toEqual({ totalCount: 201, occurrenceCount: 1001 });
    expect(prod.requestsFor('/log')).toHaveLength(6);

    fleet.clock.advance(MINUTE);
    await prod.show(
      podEvent('web-late', now() - 1000, 'Killing', PROBE_KILL),
      podWith('web-late', { ...web, ...probed, lastState: ended(now(), 137) }),
    );
    expect(await prod.incidents('count logs { text }', 'filter: { pod: "web-late" }')).toEqual([
      { count: 1, logs: [{ text: 'web-late previous=true' }] },
    ]);
  });
});

describe('finding', () => {
  test('by text in any letter case, by filter and by kind, a page at a time', async () => {
    await useCluster();
    prod.logs['web-a'] = ['ÉCHEC: ΟΔΟΣΑ 100%_done', 'nul \0 here'];
    await prod.show(podWith('web-a', { ...web, state: ended(now()) }));
    await prod.show(
      podEvent('web-b', now(), 'BackOff', 'Back-off \ud800restarting'),
      podWith('web-b', { ...web, state: oomKilled(now()) }),
    );
    await prod.show(podWith('db', { node: 'b', state: ended(now(), 1, { message: 'No \0space left' }) }));
    const pods = async (args) =>
      (await prod.incidents('component { pod }', args)).map(({ component }) => component.pod);
    const found = (text) => pods(`search: ${JSON.stringify(text)}`);

    for (const text of [' échec ', 'οδος', '%_D', 'NUL \0']) expect(await found(text)).toEqual(['web-a']);
    for (const text of ['é_hec', '.*', "') OR true --"]) expect(await found(text)).toEqual([]);
    expect(await found('back-off RESTARTING')).toEqual(['web-b']);
    expect(await found('no space')).toEqual(['db']);
    expect(await pods('filter: { workloadKind: "deployment", workload: "web" }')).toEqual(['web-b', 'web-a']);
    expect(await pods('filter: { node: "b", alive: false }')).toEqual(['db']);
    expect(await pods('filter: { labelSelector: "app=web" }, kinds: [OOM_KILL]')).toEqual(['web-b']);
    expect(await pods('filter: { alive: true }')).toEqual([]);

    const page = async (after) =>
      (
        await fleet.app.query(
          `query ($id: ID, $after: String) { incidents(clusterId: $id, first: 2, after: $after) {
            totalCount items { id component { pod } } pageInfo { hasNextPage endCursor } } }`,
          { id: prod.id, after },
        )
      ).incidents;
    const first = await page(null);
    expect(await pods('offset: 1')).toEqual(['web-b', 'web-a']);
    fleet.clock.advance(2 * HOUR);
    expect(
      await fleet.app.query('query ($id: ID) { incidents(clusterId: $id, offset: 1) { totalCount } }', {
        id: prod.id,
      }),
    ).toEqual({ incidents: { totalCount: 0 } });
    const second = await page(first.pageInfo.endCursor);
    expect([...first.items, ...second.items].map(({ component }) => component.pod)).toEqual([
      'db',
      'web-b',
      'web-a',
    ]);
    expect([first.pageInfo.hasNextPage, second.pageInfo.hasNextPage, second.totalCount]).toEqual([
      true,
      false,
      3,
    ]);
    expect(
      await fleet.app.query(
        `{ one: incident(id: "${second.items[0].id}") { cluster { name } logs { text } } none: incident(id: "x") { id } }`,
      ),
    ).toEqual({
      one: {
        cluster: { name: prod.name },
        logs: [{ text: 'ÉCHEC: ΟΔΟΣΑ 100%_done' }, { text: 'nul \uFFFD here' }],
      },
      none: null,
    });

    for (const [args, message] of [
      [`search: "${'x'.repeat(1001)}"`, /at most 1000 characters/],
      ['after: "nonsense"', /not a cursor/],
    ]) {
      expect((await prod.request(`incidents(${args}) { totalCount }`)).errors[0].message).toMatch(message);
    }
  });
});
