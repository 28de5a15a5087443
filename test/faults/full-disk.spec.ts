import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, describe, expect, test } from '@jest/globals';
import { eventually } from '../support/fleet.js';
import { report } from './support/report.js';
import { useRigs } from './support/rig.js';

const createRig = useRigs();
const disk = mkdtempSync(join(tmpdir(), 'kubetide-disk-'));
const mount = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=256m,mode=755', 'tmpfs', disk]);
const refusal = mount.status === 0 ? null : String(mount.error?.message ?? mount.stderr).trim();
if (refusal !== null) {
  rmdirSync(disk);
  report('A full disk', { skipped: `a tmpfs cannot be mounted: ${refusal}` });
}

const filler = join(disk, 'filler');
const free = () => rmSync(filler, { force: true });

function fill() {
  expect(() => {
    for (;;) appendFileSync(filler, Buffer.alloc(2 ** 20));
  }).toThrow('ENOSPC');
}

async function collecting(name, options = {}) {
  const rig = createRig({ dataDir: join(disk, name), ...options });
  await rig.start();
  const cluster = await rig.addCluster();
  await rig.rounds(7);
  await rig.upkeep();
  await rig.check();
  return { rig, cluster };
}

(refusal === null ? describe : describe.skip)('a full disk', () => {
  afterEach(free);
  afterAll(() => {
    spawnSync('umount', ['--lazy', disk]);
    rmdirSync(disk);
  });

  test('refuses data and the log: history still answers, and the status says why nothing is added', async () => {
    const { rig, cluster } = await collecting('data', { logPath: join(disk, 'log') });
    fill();
    let failedRounds = 0;
    for (let round = 0; round < 18; round++) {
      await rig.upkeep();
      const { state, problems } = await rig.status(cluster);
      if (state === 'FAILING') failedRounds++;
      for (const { message } of problems) expect(message).toContain('disk is full');
      await cluster.oracle.glance(rig.time);
    }
    expect(failedRounds).toBeGreaterThan(10);
    await rig.check();
    const { errors } = await rig.client.request(
      'mutation { silenceCreate(input: { duration: "1h", comment: "disk" }) { userErrors { message } } }',
    );
    expect(errors).toMatchObject([
      { message: expect.stringContaining('disk is full'), extensions: { code: 'DATABASE_UNAVAILABLE' } },
    ]);

    free();
    await rig.expectRecovery();
    await rig.server.logs('Rounds are being stored again');
    await rig.upkeep();
    await rig.check();
    await cluster.oracle.checkAll();
    expect(await rig.sql(`SELECT FROM hour WHERE state <> 'sealed'`)).toHaveLength(1);
    report('A disk too full for data', { failedRounds, ...cluster.oracle.counts });
  }, 180_000);

  test('refuses the write-ahead log: PostgreSQL panics, and is back once there is room', async () => {
    const { rig, cluster } = await collecting('wal');
    fill();
    // Uses up the segments that have been allocated.
    const nextSegment = `SELECT pg_logical_emit_message(true, '', ''), pg_switch_wal()`;
    await eventually(() => rig.sql(nextSegment).then(Function.prototype, Boolean));
    const panic = await rig.server.logs('No space left on device');
    expect(panic.msg).toContain('pg_wal');
    await rig.server.logs('Cannot restart the private PostgreSQL');
    await rig.rounds(3);
    expect((await fetch(`${rig.url}/healthz`)).status).toBe(200);
    expect((await rig.client.request('{ clusters { name } }')).errors).toMatchObject([
      { extensions: { code: 'DATABASE_UNAVAILABLE' } },
    ]);

    free();
    const freedAt = performance.now();
    await eventually(async () => (await fetch(`${rig.url}/readyz`)).ok, { timeoutMs: 60_000 });
    const secondsToReturn = Math.round((performance.now() - freedAt) / 100) / 10;
    await rig.expectRecovery();
    await cluster.oracle.checkAll();
    report('A disk too full for the write-ahead log', { secondsToReturn, ...cluster.oracle.counts });
  }, 180_000);

  test('stops a start with the cause, and the next start finds everything', async () => {
    const { rig, cluster } = await collecting('start');
    await rig.server.stop('SIGKILL');
    fill();
    const server = rig.launch();
    const started = await server.logs('kubetide is ready').then(Boolean, () => false);
    if (started) await server.stop();
    else expect(server.output).toMatch(/^kubetide: [^]*(No space left on device|is full)/im);

    free();
    await rig.start();
    await rig.expectRecovery();
    await cluster.oracle.checkAll();
    report('A start on a full disk', { started, ...cluster.oracle.counts });
  }, 180_000);
});
