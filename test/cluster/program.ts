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
export async function startProgram(program, files, argumentsAt, readyPath = '/-/ready') {
  const cwd = mkdtempSync(join(tmpdir(), 'kubetide-peer-'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  const address = await freeAddress();
  const url = `http://${address}`;
  let child, closed;

  async function resume() {
    child = spawn(program, argumentsAt(address), { cwd, stdio: 'ignore' });
    await once(child, 'spawn');
    closed = once(child, 'close');
    await eventually(
      () =>
        fetch(url + readyPath).then(
          ({ ok }) => ok,
          () => false,
        ),
      { everyMs: 100 },
    );
  }

  /** Ends it, and keeps its folder and address for `resume`. */
  async function halt() {
    child.kill();
    await closed;
  }

  await resume();
  return {
    url,
    halt,
    resume,
    async stop() {
      await halt();
      rmSync(cwd, { recursive: true });
    },
  };
}
