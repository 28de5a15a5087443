import { expect, test } from '@jest/globals';
import { eventually } from '../support/fleet.js';
import { Chance, KILLS } from './support/chance.js';
import { AIMS, intoMigration, phaseHit, plan, REQUIRED_PHASES, SHAPE, untilHit } from './support/kills.js';
import { report, tally } from './support/report.js';
import { useRigs } from './support/rig.js';

const createRig = useRigs();
const chance = new Chance();
const NEW_FOLDERS = Math.ceil(KILLS / 10);
/** The wait before each restart of PostgreSQL doubles while it keeps dying, until kubetide itself is restarted. */
const KILLS_PER_SERVER = 5;

/** The postmaster restarts itself after losing a backend; kubetide must do so after the others. */
const VICTIMS = {
  'every process': (postmaster, children) => [postmaster, ...children.map(({ pid }) => pid)],
  'the postmaster': (postmaster) => [postmaster],
  'one backend': (_, children) => [children[0].pid],
};

/** Resolves when PostgreSQL answers again. */
async function kill(rig, victim) {
  const { postmaster } = rig;
  const children = await rig.sql(
    `SELECT pid, pid = pg_backend_pid() AS ours FROM pg_stat_activity
     ORDER BY application_name LIKE 'kubetide%' DESC, state_change DESC`,
  );
  for (const pid of VICTIMS[victim](postmaster, children)) process.kill(pid, 'SIGKILL');
  await rig.firstRow('SELECT WHERE pg_backend_pid() <> $1', [children.find(({ ours }) => ours).pid]);
}

test('kill -9 of PostgreSQL during the migrations', async () => {
  const hits = [];
  // A kill can come just after the last migration, so up to three more folders are tried.
  for (let folder = 0; folder < NEW_FOLDERS + (hits.includes('migration') ? 0 : 3); folder++) {
    const rig = createRig();
    const server = rig.launch();
    await intoMigration(rig, server, chance);
    await Promise.race([kill(rig, 'every process'), server.logs('kubetide is ready')]);
    hits.push(await phaseHit(rig));

    await rig.start(server);
    await rig.addCluster();
    await rig.expectRecovery();
    expect((await rig.client.query('{ alertRules { id } }')).alertRules).toHaveLength(19);
    await server.stop();
  }
  report('kill -9 of a new PostgreSQL', tally(hits));
  expect(hits).toContain('migration');
}, 600_000);

test('kill -9 of PostgreSQL during rounds and sealing', async () => {
  const rig = createRig();
  await rig.start();
  const { oracle } = await rig.addCluster('prod', SHAPE);
  const [hits, victims] = [[], []];

  const aims = plan(chance, KILLS - NEW_FOLDERS, { round: 5, sealing: 3, 'daily rollup': 1 });
  for (const aim of untilHit(aims, hits)) {
    victims.push(chance.pick(Object.keys(VICTIMS)));
    const afterwards = await AIMS[aim](rig, chance);
    await kill(rig, victims.at(-1));
    hits.push(await phaseHit(rig));
    await afterwards?.();
    await eventually(async () => (await fetch(`${rig.url}/readyz`)).ok);
    await rig.expectRecovery();

    if (hits.length % KILLS_PER_SERVER > 0) continue;
    expect(await rig.server.stop()).toBe(0);
    await rig.start();
  }

  await rig.upkeep();
  await rig.check();
  await oracle.checkAll();
  report('kill -9 of PostgreSQL', { ...tally(hits), victims: tally(victims), ...oracle.counts });
  expect(await phaseHit(rig)).toBe('other');
  expect(hits).toEqual(expect.arrayContaining(REQUIRED_PHASES));
}, 1_800_000);
