import { expect, test } from '@jest/globals';
import { MINUTE } from '../support/manual-clock.js';
import { DAY } from '../support/past.js';
import { useRigs } from './support/rig.js';

const createRig = useRigs();

async function collecting() {
  const rig = createRig({ intervalMs: MINUTE, settings: { FAULTS_JUST_STARTED: '1' } });
  await rig.start();
  const cluster = await rig.addCluster();
  await rig.rounds(6);
  await rig.check();
  return { rig, cluster };
}

test.each([
  ['runs on', false],
  ['is killed meanwhile', true],
])('collection goes on after the clock was a day ahead, and the server %s', async (_, isKilled) => {
  const { rig } = await collecting();
  await rig.jump(DAY);
  await rig.upkeep();
  if (isKilled) {
    await rig.server.stop('SIGKILL');
    await rig.start();
  }
  await rig.upkeep();
  await rig.jump(-DAY);

  await rig.rounds();
  await rig.expectRecovery();
  expect(await rig.sql(`SELECT FROM hour WHERE state <> 'open'`)).toEqual([]);
  expect(await rig.sql('SELECT FROM round WHERE slot > $1', [new Date(rig.time)])).toEqual([]);
});

test('while a clock that was set back is within stored history, the status says so and no value changes', async () => {
  const { rig, cluster } = await collecting();
  await rig.jump(-4 * MINUTE);
  await rig.rounds();
  expect(await rig.status(cluster)).toMatchObject({
    state: 'FAILING',
    problems: [{ message: expect.stringContaining('clock') }],
  });

  await rig.jump(4 * MINUTE);
  await rig.rounds();
  await rig.expectRecovery();
});
