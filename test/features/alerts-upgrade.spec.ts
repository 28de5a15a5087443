import { expect, test } from '@jest/globals';
import { DataSource } from 'typeorm';
import { AlertRules1767225710000 } from '../../migrations/1767225710000-alert-rules.js';
import { alertingOf } from '../support/alerting.js';
import { useFleets } from '../support/fleet.js';
import { T0 } from '../support/manual-clock.js';
import { disk, GIB } from '../support/objects.js';

const startFleet = useFleets();
const NODE_RULE = `name = 'Node disk nearly full'`;

/** Takes the rules back to those of 0.1.0, makes a user's change, and upgrades again. */
async function upgradeAfter(fleet, change) {
  await fleet.app.nest.get(DataSource).transaction(async ({ queryRunner }) => {
    const migration = new AlertRules1767225710000();
    await migration.down(queryRunner);
    await queryRunner.query(change);
    await migration.up(queryRunner);
  });
}

test('the upgrade changes a built-in rule only where the user has not', async () => {
  const fleet = await startFleet();
  const after = async (change) => {
    await upgradeAfter(fleet, change);
    return (await alertingOf(fleet).rules()).filter(({ name }) => /^Node (disk nearly|short)/i.test(name));
  };
  const [old, added] = [
    { metric: 'STORAGE_USAGE_OF_CAPACITY', threshold: 0.85 },
    { name: 'Node short of inodes' },
  ];
  expect(await after(`UPDATE alert_rule SET enabled = false WHERE ${NODE_RULE}`)).toMatchObject([
    { enabled: false, metric: 'STORAGE_USED_FRACTION', threshold: 0.8, duration: '120s' },
    added,
  ]);
  expect(await after(`UPDATE alert_rule SET cluster_selector = 'env' WHERE ${NODE_RULE}`)).toMatchObject([
    old,
    added,
  ]);
  expect(await after(`DELETE FROM alert_rule WHERE ${NODE_RULE}`)).toMatchObject([added]);
  expect(
    await after(
      `UPDATE alert_rule SET name = 'node short of inodes', name_key = 'node short of inodes' WHERE signal = 'OOM_KILL'`,
    ),
  ).toMatchObject([{ signal: 'OOM_KILL' }]);
});

test('an alert that is firing goes on through the upgrade', async () => {
  const fleet = await startFleet();
  const prod = await fleet.cluster();
  prod.addNode('a', { override: { fs: disk(T0, 88 * GIB) } });
  await prod.register();
  await fleet.rounds(2);
  const api = alertingOf(fleet);
  const before = await api.alerts('id state firedAt');
  expect(before).toMatchObject([{ state: 'FIRING' }]);
  await upgradeAfter(fleet, 'SELECT');
  await fleet.rounds(1);
  expect(await api.alerts('id state firedAt')).toEqual(before);
});
