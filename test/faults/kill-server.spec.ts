import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { Chance, KILLS } from './support/chance.js';
import { AIMS, hasDraft, intoFirstStart, intoMigration, phaseHit, plan, SHAPE } from './support/kills.js';
import { report, tally } from './support/report.js';
import { useRigs } from './support/rig.js';

const createRig = useRigs();
const chance = new Chance();
/** Each takes three of the kills. */
const NEW_FOLDERS = Math.ceil(KILLS / 17);
const REQUIRED_PHASES = ['round', 'sealing'];
const MAX_EXTRA_KILLS = 4;

test('kill -9 of the server during its first start and its migrations', async () => {
  const hits = [];
  for (let folder = 0; folder < NEW_FOLDERS; folder++) {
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
  expect(hits).toEqual(expect.arrayContaining(['initdb', 'migration']));
}, 600_000);

test('kill -9 of the server during rounds, sealing and restarts', async () => {
  const rig = createRig();
  await rig.start();
  const { oracle } = await rig.addCluster('prod', SHAPE);
  const aims = plan(chance, KILLS - 3 * NEW_FOLDERS, { round: 5, sealing: 3, 'daily rollup': 1, restart: 2 });
  const hits = [];
  let startMs = 1000;

  function* kills() {
    yield* aims.filter((aim) => aim !== 'restart');
    // A kill can come just after the phase that it aimed at.
    for (let extra = 0; extra < MAX_EXTRA_KILLS; extra++) {
      const missed = REQUIRED_PHASES.find((phase) => !hits.includes(phase));
      if (!missed) return;
      aims.push(missed);
      yield missed;
    }
  }

  for (const aim of kills()) {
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
  expect(hits).toHaveLength(aims.length);
  expect(hits).toEqual(expect.arrayContaining(REQUIRED_PHASES));
}, 1_800_000);
