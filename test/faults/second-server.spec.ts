import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { report } from './support/report.js';
import { useRigs } from './support/rig.js';

const createRig = useRigs();
const RIVALS = 3;

async function expectRefusal(rig, server) {
  expect(await server.exited).toBe(1);
  expect(server.output).toContain(`Another kubetide is using the data folder ${rig.dataDir}.`);
}

test('a second server on the same data folder is refused, and harms nothing', async () => {
  const rig = createRig();
  await rig.start();
  const { oracle } = await rig.addCluster();
  await rig.expectRecovery();
  const state = () => [rig.postmaster, readFileSync(join(rig.dataDir, 'server.json'), 'utf8')];
  const before = state();

  await expectRefusal(rig, rig.launch());
  await rig.expectRecovery();
  rmSync(join(rig.dataDir, 'postgres/lock'));
  await expectRefusal(rig, rig.launch());
  await rig.expectRecovery();
  expect(state()).toEqual(before);

  // The PostgreSQL that this leaves running is for the winner alone to stop.
  await rig.server.stop('SIGKILL');
  const rivals = Array.from({ length: RIVALS }, () => rig.launch());
  const starts = await Promise.allSettled(rivals.map((server) => server.logs('kubetide is ready')));
  const [winner, ...others] = rivals.filter((_, index) => starts[index].status === 'fulfilled');
  expect(others).toEqual([]);
  for (const server of rivals) if (server !== winner) await expectRefusal(rig, server);
  await rig.start(winner);
  await rig.expectRecovery();
  await oracle.checkAll();
  report('A second server', { refused: RIVALS + 1, ...oracle.counts });
}, 180_000);
