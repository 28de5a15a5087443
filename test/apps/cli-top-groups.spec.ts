import { beforeAll, beforeEach, expect, test } from '@jest/globals';
import { cells, useOperator } from '../support/cli.js';
import { useFleets } from '../support/fleet.js';
import { createKey } from '../support/keys.js';
import { teamFleet } from '../support/team-fleet.js';

const startFleet = useFleets();
const operator = useOperator();
let fleet, staging;

beforeAll(async () => {
  fleet = await startFleet({ keep: true });
  ({ staging } = await teamFleet(fleet));
});
beforeEach(() => operator.runsServerAt(fleet.app.url));

/** The first columns of each row, with the header. */
async function table(args, width) {
  const { code, stdout, stderr } = await operator.run(args);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return cells(stdout).map((row) => row.slice(0, width).join(' '));
}

test.each([
  ['top --by team', 3, ['TEAM CPU CPU-REQUEST', 'core 700m 1250m', 'data 300m -', '- 100m -']],
  ['top workloads --by label:team --last 1d', 2, ['TEAM CPU-AVG', 'core 700m', 'data 300m', '- 100m']],
  ['top pods --by team --cluster staging', 2, ['TEAM CPU', 'core 200m']],
  ['top --by=Cluster,team -l team --limit 2', 3, ['CLUSTER TEAM CPU', 'prod core 500m', 'prod data 300m']],
  ['top workloads web --by cluster', 2, ['CLUSTER CPU', 'prod 500m', 'staging 200m']],
  ['top nodes --by pool', 3, ['POOL CPU CPU%', 'general 2000m 25%']],
  ['top nodes --by tier --sort name', 2, ['TIER CPU', 'prod 1000m', 'test 1000m']],
])('%s', async (args, width, expected) => expect(await table(args, width)).toEqual(expected));

test('a group has what its selector finds', async () => {
  const [group] = await operator.json('top --by team');
  const pods = await operator.json('top pods -l team=core');
  expect(group['label:team']).toBe('core');
  expect(group.cpuCores).toBeCloseTo(pods.reduce((sum, { cpuCores }) => sum + cpuCores, 0));
});

test('a selector inherits labels when several clusters are read together', async () => {
  const { top } = await fleet.app.query(`{
    top(level: POD, filter: { labelSelector: "team=core" }, rankBy: { metric: CPU_USAGE_CORES }) { component { name } }
  }`);
  expect(top.map(({ component }) => component.name)).toEqual(['web-0', 'web-0']);
});

test("a limited key gets only its own namespaces' share", async () => {
  const { secret } = await createKey(fleet, { name: 'tools', namespaces: ['tools'] });
  const { stdout } = await operator.run('top --by team --no-headers', { env: { KUBETIDE_API_KEY: secret } });
  expect(cells(stdout).map((row) => row.slice(0, 2))).toEqual([['-', '100m']]);
});

test('top namespaces gives the totals of the namespaces that the key sees', async () => {
  expect(await table('top namespaces', 3)).toEqual(await table('top --by namespace', 3));
  expect(await table('top ns tools', 2)).toEqual(['NAMESPACE CPU', 'tools 100m']);
  const { secret } = await createKey(fleet, { name: 'on call', role: 'OPERATOR', namespaces: ['tools'] });
  const { stdout } = await operator.run('top namespaces --no-headers', { env: { KUBETIDE_API_KEY: secret } });
  expect(cells(stdout).map((row) => row.slice(0, 2))).toEqual([['tools', '100m']]);
});

test('mistakes are named', async () => {
  expect((await operator.run('top --by team=core')).stderr).toMatch(/label key/);
  expect(await operator.run('top')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^Usage: kubetide top/),
  });
  expect((await operator.run('top nodse --by pool')).stderr).toMatch(/unexpected 'nodse'.*nodes, pods/);
});

test('a label that nothing has is noted', async () => {
  const { code, stderr } = await operator.run('top --by team,nodepool');
  expect([code, stderr.trim()]).toEqual([
    0,
    'None of these pods has the label nodepool. See --help for the other keys of --by.',
  ]);
});

test('a paused cluster is left out, and noted', async () => {
  await staging.update({ enabled: false });
  // Groups end before the current interval until every cluster has had its round in it.
  await fleet.rounds(2);
  const { code, stdout, stderr } = await operator.run('top --by team');
  expect([code, cells(stdout)[1].slice(0, 2)]).toEqual([0, ['core', '500m']]);
  expect(stderr).toMatch(/staging is paused/);
});
