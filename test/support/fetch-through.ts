import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

// The request comes on standard input, since arguments would show its credentials to other users.
const RELAY = `
  import { json } from 'node:stream/consumers';
  const { url, options } = await json(process.stdin);
  process.stdout.write(await (await fetch(url, options)).text());`;

/** A fetch that is made by a process behind a command prefix, such as one that enters another network namespace. */
export function fetchThrough([command, ...args]) {
  return async (url, options) => {
    const relay = promisify(execFile)(command, [
      ...args,
      process.execPath,
      '--input-type=module',
      '-e',
      RELAY,
    ]);
    relay.child.stdin.end(JSON.stringify({ url, options }));
    return new Response((await relay).stdout);
  };
}
