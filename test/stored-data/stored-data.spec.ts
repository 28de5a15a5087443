import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { mapValues, sumBy } from 'es-toolkit';
import { ClusterRegistry } from '#core/clusters';
import { Backfill } from '#core/collection';
import { CredentialCipher } from '#platform/secrets';
import { SimulatedCluster } from '#simulator';
import { receiverAudience } from '../../libs/features/notifications/src/receivers/receiver.entity.js';
import { startApp } from '../support/app.js';
import { restoreInto } from '../support/backup.js';
import { startPostgres } from '../support/database.js';
import { download } from '../support/exports.js';
import { ManualClock, MINUTE } from '../support/manual-clock.js';
import { MIB } from '../support/objects.js';
import { HOUR, upkeep } from '../support/past.js';
import { sql } from '../support/sql.js';
import { answersTo, readFixtures } from './fixtures.js';

let postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

describe.each(readFixtures())('what $version stored', ({ backup, now, settings, questions, answers }) => {
  let app, totals, forms;

  beforeAll(async () => {
    const databaseUrl = await postgres.createDatabase();
    ({ totals } = await restoreInto(databaseUrl, backup));
    // Before the migrations, which may rename any of this.
    [forms] = await sql(
      databaseUrl,
      `SELECT ARRAY(SELECT DISTINCT seconds || ' ' || lasting FROM memory_rollup ORDER BY 1) AS rollups,
         ARRAY(SELECT DISTINCT state || ' ' || has_frames FROM hour ORDER BY 1) AS hours,
         ARRAY(SELECT DISTINCT rolled_up || ' ' || has_samples FROM day ORDER BY 1) AS days`,
    );
    app = await startApp({ databaseUrl, clock: new ManualClock(Date.parse(now)), ...settings });
  });
  afterAll(() => app.stop());

  test('holds every form', () => {
    const history = ['cpu', 'memory', 'network', 'storage'].flatMap((resource) =>
      ['frame', 'block', 'rollup'].map((form) => `${resource}_${form}`),
    );
    const others = 'cluster api_key alert_rule alert silence receiver incident rollout component_absence';
    expect([...history, ...others.split(' ')].filter((table) => !totals[table])).toEqual([]);
    expect(forms).toEqual({
      rollups: ['3600 false', '3600 true', '86400 false', '86400 true'],
      hours: ['open true', 'sealed false', 'sealed true'],
      days: ['false true', 'true false', 'true true'],
    });
  });

  test('gives the answers that it gave then', async () => {
    expect(await answersTo(app, questions)).toEqual(answers);
  });

  test('those answers are what the kubelet reported', () => {
    // A quarter of a core, 1,000 bytes a second, and 100 MiB plus one for each 20 minutes since 2 March, 10:00.
    const mibOfWeb = {
      frames: [220, 221, 222],
      blocks: [208, 209, 210],
      hourlyRollups: [101, 104],
      dailyRollups: [102.5, 210.5],
    };
    for (const [form, mib] of Object.entries(mibOfWeb)) {
      const [{ cpu, memory, network }] = answers[form].cluster.metrics.items;
      expect(memory.workingSetBytes.values).toEqual(mib.map((value) => value * MIB));
      expect(cpu.usageCores.average).toBe(0.25);
      expect(network.receiveBytesPerSecond.average).toBe(1000);
    }
    expect(answers.claims.cluster.metrics.items[0].storage.usageOfCapacity.values).toEqual([
      0.25, 0.25, 0.25,
    ]);
    expect(answers.incidents.incidents.items).toMatchObject([
      { kind: 'OOM_KILL', exitCode: 137, logs: [{ text: 'out of memory \\ \t "é" 日本' }] },
    ]);
    expect(answers.viewer.clusters).toEqual([{ name: 'prod' }]);
  });

  test('its usage is reported whole by pool, and costs the same at a stored price as at a given one', async () => {
    const from = '2026-03-02T00:00:00Z';
    const reportOf = async (args) => {
      const { usage } = await app.query(`{ usage(range: { start: "${from}" }, ${args}) { periods {
        rows { kind pool } total { usedGibHours allocatedCoreHours cost unpricedCoreHours } } } }`);
      return usage.periods[0];
    };
    const { total } = await reportOf('groupBy: CLUSTER, prices: { coreHour: 2, gibHour: 1 }');
    expect(total.cost).toBeGreaterThan(2 * total.allocatedCoreHours);
    await app.query(
      `mutation { priceSet(input: { coreHour: 2, gibHour: 1, from: "${from}" }) { price { id } } }`,
    );
    const byPool = await reportOf('groupBy: POOL, shareIdle: true');
    expect(byPool.rows).toEqual(['UNLABELLED', 'SYSTEM', 'IDLE'].map((kind) => ({ kind, pool: null })));
    expect(byPool.total).toEqual(mapValues(total, (value) => expect.closeTo(value, 9)));
  });

  test('its pools add up to its nodes, in every form', async () => {
    const range = 'range: { start: "2026-03-02T00:00:00Z" }';
    const selection = 'cpu { allocatableCores { total } } memory { workingSetBytes { total } }';
    const { cluster } = await app.query(`{ cluster(name: "prod") {
      nodePools(${range}) { metrics(${range}) { ${selection} } }
      metrics(level: NODE, ${range}) { items { ${selection} } } } }`);
    const totalsOf = (items) => [
      sumBy(items, ({ cpu }) => cpu.allocatableCores.total),
      sumBy(items, ({ memory }) => memory.workingSetBytes.total),
    ];
    expect(totalsOf(cluster.metrics.items)).not.toContain(0);
    expect(totalsOf(cluster.nodePools.map(({ metrics }) => metrics))).toEqual(
      totalsOf(cluster.metrics.items),
    );
  });

  test('PromQL reads its frames, blocks and rollups, and invents no object states', async () => {
    const valuesAt = async (time, query) => {
      const reply = await download(app, `/api/v1/query?${new URLSearchParams({ query, time })}`);
      return (await reply.json()).data.result.map(({ value }) => Number(value[1]));
    };
    const ofPod = 'container_memory_working_set_bytes{cluster="prod", pod="web-1", container=""}';
    const ofWorkload = 'kubetide_workload_memory_working_set_bytes{cluster="prod", workload="web"}';
    expect(await valuesAt('2026-03-04T02:21:00Z', ofPod)).toEqual([221 * MIB]);
    expect(await valuesAt('2026-03-03T22:21:00Z', ofPod)).toEqual([209 * MIB]);
    expect(await valuesAt('2026-03-02T11:30:00Z', ofWorkload)).toEqual([104 * MIB]);
    expect(await valuesAt('2026-03-04T02:21:00Z', 'kube_pod_info')).toEqual([]);
  });

  test('its credentials open', async () => {
    expect(await app.nest.get(ClusterRegistry).connectionOf(1)).toMatchObject({ token: 'prod-token' });
    const [{ origin, sealed_address }] = await sql(app.databaseUrl, 'SELECT * FROM receiver');
    expect(new CredentialCipher(settings).open(sealed_address, receiverAudience(origin))).toEqual({
      url: 'https://hooks.invalid/path',
      token: 'hook-token',
    });
  });

  test('its frames, once this version has sealed them, still give those answers', async () => {
    await upkeep({ app, clock: app.clock }, Date.parse(now) + 5 * MINUTE);
    expect(await sql(app.databaseUrl, `SELECT FROM hour WHERE state <> 'sealed'`)).toEqual([]);
    const { frames, ranking, everyForm } = questions;
    expect(answers).toMatchObject(await answersTo(app, { frames, ranking, everyForm }));
  });

  test('its groups add up in every form, and stay as they were when new rounds follow', async () => {
    const selection = 'memory { workingSetBytes { total } }';
    const totalOf = (item) => item.memory.workingSetBytes.total;
    async function groupsSince(start) {
      const range = `range: { start: "${start}" }`;
      const { groups, metrics } = await app.query(`{
        groups(level: POD, by: ["workload", "label:team"], ${range}, first: 1000) { items { values ${selection} } }
        metrics(level: NAMESPACE, ${range}) { items { ${selection} } } }`);
      expect(sumBy(groups.items, totalOf)).toBe(sumBy(metrics.items, totalOf));
      return Object.fromEntries(groups.items.map((item) => [item.values.join('/'), totalOf(item)]));
    }
    // The pod `web-1` has the team, and uses 220, 221 and 222 MiB in the last three rounds.
    expect(await groupsSince('2026-03-04T02:00:00Z')).toMatchObject({ 'web/shop': 663 * MIB * 1200 });
    const before = await groupsSince('2026-03-02T00:00:00Z');

    const start = Date.parse(now) + settings.intervalMs;
    const span = { start, end: start + HOUR, intervalMs: settings.intervalMs };
    app.clock.time = span.end;
    const [cluster, simulated] = [
      await app.nest.get(ClusterRegistry).find(1),
      new SimulatedCluster({ name: 'prod', seed: 1, nodes: 1 }),
    ];
    await app.nest.get(Backfill).replay(cluster, span, simulated);
    expect(await groupsSince('2026-03-02T00:00:00Z')).toMatchObject({
      ...before,
      'storefront/storefront': expect.any(Number),
    });
  });
});
