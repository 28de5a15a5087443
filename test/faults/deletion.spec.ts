import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { FakeReceiver } from '../support/fake-receiver.js';
import { FakeStore } from '../support/fake-store.js';
import { eventually } from '../support/fleet.js';
import { Chance } from './support/chance.js';
import { report } from './support/report.js';
import { useRigs } from './support/rig.js';

const createRig = useRigs();
const chance = new Chance();
const DELETIONS = 6;
const SHAPE = { nodes: 4, podLife: 2, appLife: 12, oomKillShare: 0.3, slowestReplyMs: 100 };

/** The tables that have a row of the cluster. */
async function tracesOf(rig, { id }) {
  const tables = await rig.tables(
    `EXISTS (SELECT FROM pg_attribute WHERE attrelid = pg_class.oid AND attname = 'cluster_id')`,
  );
  const selections = tables.map((table) => `SELECT '${table}' AS name FROM ${table} WHERE cluster_id = $1`);
  const rows = await rig.sql(
    [`SELECT 'cluster' AS name FROM cluster WHERE id = $1`, ...selections].join(' UNION '),
    [id],
  );
  return rows.map(({ name }) => name).sort();
}

test('nothing remains of a cluster that is deleted in mid-round, and others are unharmed', async () => {
  const [receiver, store] = [await FakeReceiver.start(), await FakeStore.start()];
  const rig = createRig({
    settings: { KUBETIDE_REMOTE_WRITE_URL: store.url, KUBETIDE_REMOTE_WRITE_LEVELS: 'cluster' },
  });
  try {
    await rig.start();
    await rig.create('receiver', 'ReceiverCreateInput', {
      name: 'hook',
      kind: 'WEBHOOK',
      url: receiver.origin,
    });
    const busy = {
      name: 'Busy',
      signal: 'METRIC',
      level: 'NODE',
      metric: 'CPU_USAGE_CORES',
      comparison: 'ABOVE',
      threshold: 0,
    };
    await rig.client.query(
      'mutation ($input: AlertRuleInput!) { alertRuleCreate(input: $input) { userErrors { message } } }',
      { input: busy },
    );
    const survivor = await rig.addCluster('survivor', SHAPE);
    const doomed = [];
    for (let index = 0; index < DELETIONS; index++) {
      const cluster = await rig.addCluster(`doomed-${index}`, SHAPE);
      const silence = { clusterId: cluster.id, duration: '30d', filter: { namespace: 'quiet' } };
      await rig.create('silence', 'SilenceInput', silence);
      doomed.push(cluster);
    }
    await rig.rounds(7);
    await rig.upkeep();
    const tablesBefore = await tracesOf(rig, survivor);
    expect(tablesBefore).toEqual(expect.arrayContaining(['alert', 'incident', 'outbox_entry', 'rollout']));

    let [midRound, killed] = [0, 0];
    for (const cluster of doomed) {
      // One node stays silent, so the round cannot end first.
      cluster.api.intercept(/\/nodes\/node-0-\d+\/proxy\//, () => undefined);
      await rig.beginRound();
      const unfinished = 'SELECT FROM round WHERE cluster_id = $1 AND finished_at IS NULL';
      await rig.firstRow(unfinished, [cluster.id]);
      await sleep(chance.between(0, SHAPE.slowestReplyMs));
      midRound += (await rig.sql(unfinished, [cluster.id])).length;
      await rig.client.query(`mutation { clusterDelete(id: "${cluster.id}") { deletedId } }`);
      if (midRound % 3 === 0) {
        await sleep(chance.between(0, 50));
        await rig.server.stop('SIGKILL');
        await rig.start();
        killed++;
      }
      await rig.check([survivor]);
    }

    // The receiver is first told that the alerts have ended, for which a killed server may hold the turn for 30 s.
    const isSwept = async () => {
      await rig.upkeep();
      await rig.check([survivor]);
      return (await rig.sql('SELECT FROM outbox_group WHERE cluster_id <> $1', [survivor.id])).length === 0;
    };
    await eventually(isSwept, { timeoutMs: 90_000, everyMs: 500 });
    for (const cluster of doomed) {
      expect(await tracesOf(rig, cluster)).toEqual([]);
      expect(cluster.api.openWatches).toBe(0);
    }
    const lasting = tablesBefore.filter((table) => table !== 'outbox_entry');
    expect(await tracesOf(rig, survivor)).toEqual(expect.arrayContaining(lasting));
    await survivor.oracle.checkAll();
    expect(survivor.oracle.hasAllOf(rig.time)).toBe(true);
    expect(midRound).toBe(DELETIONS);
    expect(store.faults).toEqual([]);
    report('Deletions', { midRound, killed, tables: tablesBefore.length, ...survivor.oracle.counts });
  } finally {
    await Promise.all([receiver.stop(), store.stop()]);
  }
}, 300_000);
