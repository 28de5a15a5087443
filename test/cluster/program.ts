import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { eventually } from '../support/fleet.js';

async function freeAddress() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const address = `127.0.0.1:${probe.address().port}`;
  await once(probe.close(), 'close');
  return address;
}

/** Another tool's real server on loopback, in a folder of its own that holds `files`. */
export async function startProgram(program, files, argumentsAt) {
  const cwd = mkdtempSync(join(tmpdir(), 'kubetide-peer-'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  const address = await freeAddress();
  const url = `http://${address}`;
  const child = spawn(program, argumentsAt(address), { cwd, stdio: 'ignore' });
  await once(child, 'spawn');
  const closed = once(child, 'close');
  await eventually(
    () =>
      fetch(`${url}/-/ready`).then(
        ({ ok }) => ok,
        () => false,
      ),
    { everyMs: 100 },
  );
  return {
    url,
    async stop() {
      child.kill();
      await closed;
      rmSync(cwd, { recursive: true });
    },
  };
}
