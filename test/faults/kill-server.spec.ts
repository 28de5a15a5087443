import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { Chance, KILLS } from './support/chance.js';
import {
  AIMS,
  hasDraft,
  intoFirstStart,
  intoMigration,
  phaseHit,
  plan,
  REQUIRED_PHASES,
  SHAPE,
  untilHit,
} from './support/kills.js';
import { report, tally } from './support/report.js';
import { useRigs } from './support/rig.js';

const createRig = useRigs();
const chance = new Chance();
/** Each takes three of the kills. */
const NEW_FOLDERS = Math.ceil(KILLS / 17);

test('kill -9 of the server during its first start and its migrations', async () => {
  const hits = [];
  const phases = ['initdb', 'migration'];
  // A kill can come just after its phase, so up to three more folders are tried.
  const hasMissed = () => phases.some((phase) => !hits.includes(phase));
  for (let folder = 0; folder < NEW_FOLDERS + (hasMissed() ? 3 : 0); folder++) {
    const rig = createRig();
    const first = rig.launch();
    await intoFirstStart(rig, chance);
    await first.stop('SIGKILL');
    hits.push(hasDraft(rig) ? 'initdb' : 'start');
    for (let kill = 0; kill < 2; kill++) {
      const server = rig.launch();
      await intoMigration(rig, server, chance);
      await server.stop('SIGKILL');
      hits.push(await phaseHit(rig));
    }

    await rig.start();
    await rig.addCluster();
    await rig.expectRecovery();
    // A migration adds these, so they would show if it had run twice or by half.
    expect((await rig.client.query('{ alertRules { id } }')).alertRules).toHaveLength(19);
    expect(readdirSync(join(rig.dataDir, 'postgres')).sort()).toEqual(['data', 'lock', 'run']);
    await rig.server.stop();
  }
  report('kill -9 of a new server', tally(hits));
  expect(hits).toEqual(expect.arrayContaining(phases));
}, 600_000);

test('kill -9 of the server during rounds, sealing and restarts', async () => {
  const rig = createRig();
  await rig.start();
  const { oracle } = await rig.addCluster('prod', SHAPE);
  const aims = plan(chance, KILLS - 3 * NEW_FOLDERS, { round: 5, sealing: 3, 'daily rollup': 1, restart: 2 });
  const hits = [];
  let startMs = 1000;

  for (const aim of untilHit(
    aims.filter((aim) => aim !== 'restart'),
    hits,
  )) {
    const afterwards = await AIMS[aim](rig, chance);
    await rig.server.stop('SIGKILL');
    await afterwards?.();
    hits.push(await phaseHit(rig));

    // Again, before or while it mends what the last kill left.
    if (aims.filter((aim) => aim === 'restart').length > (tally(hits).restart ?? 0)) {
      const server = rig.launch();
      await sleep(chance.between(0.3, 1) * startMs);
      await server.stop('SIGKILL');
      hits.push('restart');
    }
    const launchedAt = performance.now();
    await rig.start();
    startMs = performance.now() - launchedAt;
    await rig.expectRecovery();
  }

  await rig.upkeep();
  await rig.check();
  await oracle.checkAll();
  report('kill -9 of the server', { ...tally(hits), ...oracle.counts });
  expect(await phaseHit(rig)).toBe('other');
  expect(hits.length).toBeGreaterThanOrEqual(aims.length);
  expect(hits).toEqual(expect.arrayContaining(REQUIRED_PHASES));
}, 1_800_000);
