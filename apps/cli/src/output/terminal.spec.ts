import { PassThrough } from 'node:stream';
import { expect, test } from '@jest/globals';
import { Terminal } from './terminal.js';

test('a terminal with zero columns gets a line instead of a spinner', async () => {
  const stderr = Object.assign(new PassThrough(), { isTTY: true, columns: 0 });
  const terminal = new Terminal({ stdout: new PassThrough(), stderr });
  expect(await terminal.step('Waiting', () => Promise.resolve(7))).toBe(7);
  expect(String(stderr.read())).toBe('Waiting...\n');
});
