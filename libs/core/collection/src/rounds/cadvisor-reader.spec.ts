import { setImmediate } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { range } from 'es-toolkit';
import { Timing } from '../timing.js';
import { CadvisorReader } from './cadvisor-reader.js';
import { USUAL_READS } from './read-limit.js';
import { ReadPool } from './read-pool.js';

test('reads that have not started when a round begins wait for its end, even if it fails', async () => {
  const nodes = range(USUAL_READS + 8).map((index) => ({ name: `node-${index}`, ready: true }));
  const processed = [];
  const reader = new CadvisorReader(
    () => ({ cadvisor: 'EVERY_ROUND' }),
    new Timing(60_000, 1),
    { addCadvisor: (name) => processed.push(name) },
    { cadvisorPool: new ReadPool(), clock: { now: () => 0 } },
  );
  const replies = [];
  const readCadvisor = () => new Promise((resolve) => replies.push(() => resolve(() => [])));
  const answer = async () => {
    await setImmediate();
    for (const reply of replies.splice(0)) reply();
  };
  reader.setNodes({ source: { readCadvisor }, nodes });
  reader.start(0);
  await setImmediate();

  let failRound;
  reader.pauseDuring(new Promise((_, reject) => (failRound = reject)));
  await answer();
  await answer();
  await setImmediate();
  expect(processed).toHaveLength(USUAL_READS);

  failRound(new Error('The database is down'));
  await answer();
  await reader.idle();
  expect(processed).toHaveLength(nodes.length);
});
