import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, jest, test } from '@jest/globals';
import { stringify } from 'yaml';
import { checkConfigFile, ConfigWatcher } from '#features/config-file';
import { AppliedConnections } from '../../libs/features/config-file/src/applying/applied-connections.js';
import { readConfig } from '../../libs/features/config-file/src/reading/read-config.js';
import { useFleets } from '../support/fleet.js';

const startFleet = useFleets();
const folder = mkdtempSync(join(tmpdir(), 'kubetide-config-'));
afterAll(() => rmSync(folder, { recursive: true }));

function write(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const CLEAN = `prices:
  - coreHour: 0.03
    gibHour: 0.004
roleBindings:
  - groups:
      - shop
    role: VIEWER
    logs: false
`;
const tabbed = CLEAN.replace(/^ +/gm, (spaces) => '\t'.repeat(spaces.length / 2));
const problemsOf = async (text) => (await checkConfigFile(write('check.yaml', text))).problems;

test.each([
  ['tabs', tabbed],
  ['tabs and CRLF', tabbed.replaceAll('\n', '\r\n')],
  ['a Markdown fence', `\`\`\`yaml\n${CLEAN}\`\`\`\n`],
  ['quoted values', CLEAN.replace(/: (\S+)$/gm, ': "$1"')],
  ['trailing spaces', CLEAN.replaceAll('\n', ' \t\n')],
  ['non-breaking spaces', CLEAN.replaceAll(' ', '\u00a0')],
  ['a byte-order mark', `\ufeff${CLEAN}`],
  ['big-endian UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le').swap16()],
])('a file with %s means the same', async (_, content) => {
  const { config, problems } = await readConfig(write('saved.yaml', content), Date.now());
  expect(problems).toEqual([]);
  expect(config.written).toMatchObject({
    prices: [{ coreHour: 0.03, gibHour: 0.004 }],
    roleBindings: [{ groups: ['shop'], role: 'VIEWER', logs: false }],
  });
});

test.each([
  [CLEAN.replace('    logs', '\tlogs'), /:8: .*tab/i],
  [CLEAN.replace('0.03', '"0,03"'), /:2: .*must be a number/],
  ['alertRules: [{ name: a, metric: cpu_usage }]\n', /Similar ones are CPU_USAGE_CORES, CPU_USAGE_OF/],
])('what is unclear is not guessed: %j', async (text, problem) => {
  expect(await problemsOf(text)).toContainEqual(expect.stringMatching(problem));
});

test('the first round of a cluster that is added to the file has its credentials', async () => {
  const fleet = await startFleet({ config: join(folder, 'live.yaml') });
  const { app } = fleet;
  const { server, token, certificateAuthority } = (await fleet.cluster()).api.connection;
  const connection = { server, certificateAuthority, tokenFile: write('token', token) };
  write('live.yaml', stringify({ clusters: [{ name: 'new', connection }] }));
  // A slow database lets the round begin before the connections are replaced.
  const connections = app.nest.get(AppliedConnections);
  const follow = connections.follow.bind(connections);
  jest.spyOn(connections, 'follow').mockImplementation((...args) => sleep(300).then(() => follow(...args)));

  await app.nest.get(ConfigWatcher).poll();
  app.clock.advance(6000);
  await app.nest.get(ConfigWatcher).poll();
  await fleet.collector.idle();
  const { clusters } = await app.query('{ clusters { collection { state problems { message } } } }');
  expect(clusters).toEqual([{ collection: { state: 'HEALTHY', problems: [] } }]);
});
