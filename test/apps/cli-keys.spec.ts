import { beforeAll, beforeEach, expect, test } from '@jest/globals';
import { useOperator } from '../support/cli.js';
import { useFleets } from '../support/fleet.js';
import { pod, podStats } from '../support/objects.js';

const startFleet = useFleets();
const operator = useOperator();
let fleet;

beforeAll(async () => {
  fleet = await startFleet({ keep: true });
  const prod = await fleet.cluster('prod');
  prod.api.apply(pod('web', { namespace: 'shop' }));
  prod.api.apply(pod('db', { namespace: 'data' }));
  prod.pods.a = (time) => [
    podStats('web', time, { namespace: 'shop' }),
    podStats('db', time, { namespace: 'data' }),
  ];
  await prod.register();
  await (await fleet.cluster('staging')).register();
});
beforeEach(() => operator.runsServerAt(fleet.app.url));

async function holderOf(args) {
  const { stdout } = await operator.run(`key create ${args}`);
  return (command) => operator.run(command, { env: { KUBETIDE_API_KEY: stdout } });
}
const listed = async (name, flags = '') =>
  (await operator.json(`key list${flags}`)).find((key) => key.name === name);

test('a key is made with its secret alone on standard output, listed, and revoked by name', async () => {
  const made = await operator.run(
    'key create Shop --cluster prod -n shop,web -n api --logs --expires-in 36500d',
  );
  expect(made).toEqual({
    code: 0,
    stdout: expect.stringMatching(/^kubetide_[0-9a-f]{64}\n$/),
    stderr: expect.stringMatching(
      /viewer key "Shop", which expires at .*\nClusters: prod\. Namespaces: shop, web, api\. Logs: yes\./,
    ),
  });
  expect(await listed('Shop')).toMatchObject({
    state: 'ACTIVE',
    role: 'VIEWER',
    clusters: 'prod',
    namespaces: 'shop,web,api',
    logs: true,
  });

  expect((await operator.run('key revoke shop')).code).toBe(2);
  expect(await operator.run('key revoke shop', { typed: 'y\n' })).toMatchObject({
    code: 0,
    stdout: 'Revoked "Shop".\n',
  });
  expect(await listed('Shop')).toBeUndefined();
  expect(await listed('Shop', ' --revoked')).toMatchObject({ state: 'REVOKED' });
  expect(await operator.run('top pods', { env: { KUBETIDE_API_KEY: made.stdout } })).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('KUBETIDE_API_KEY. That API key has been revoked.'),
  });
});

test('an empty KUBETIDE_API_KEY is not taken for the admin key', async () => {
  expect(await operator.run('key list', { env: { KUBETIDE_API_KEY: '\n' } })).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('KUBETIDE_API_KEY is empty'),
  });
});

test.each([
  [['--admin', '-n', 'shop'], 2, 'cannot be used with'],
  [['-n', ''], 2, 'must not be empty'],
  [['--cluster', ''], 2, 'must not be empty'],
  [['--expires-in', 'soon'], 2, '--expires-in'],
  [['--cluster', 'nowhere'], 1, 'No cluster is named "nowhere"'],
  [['-n', 'shop-*'], 1, 'without wildcards'],
])('%j makes no key', async (flags, code, message) => {
  expect(await operator.run(['key', 'create', 'Faulty', ...flags])).toEqual({
    code,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
  expect(await listed('Faulty')).toBeUndefined();
});

test("an admin's key makes others, and a viewer's is told what it may not do", async () => {
  const [admin, viewer] = [await holderOf('Deputy --admin'), await holderOf('Reader')];
  expect((await admin('key create Third')).code).toBe(0);
  expect(await listed('Third')).toMatchObject({
    role: 'VIEWER',
    clusters: '*',
    namespaces: '*',
    logs: false,
  });

  operator.write(
    '.kube/config',
    JSON.stringify({ contexts: [{ name: 'any', context: { cluster: 'any' } }] }),
  );
  for (const command of [
    'key list',
    'key create Mine',
    'key revoke Deputy',
    'cluster add',
    'cluster remove prod --yes',
    'cluster test',
  ]) {
    expect([command, await viewer(command)]).toEqual([
      command,
      {
        code: 3,
        stdout: '',
        stderr: expect.stringContaining('KUBETIDE_API_KEY may not do this. It needs an admin key.'),
      },
    ]);
  }
  expect(await viewer('top nodes')).toMatchObject({ code: 0, stdout: expect.stringContaining('staging') });
});

test('a viewer of one namespace reads it, and is told why the rest is missing', async () => {
  const viewer = await holderOf('Team --cluster prod -n shop');
  const names = async (command) =>
    JSON.parse((await viewer(`${command} -o json`)).stdout).map(({ name }) => name);
  expect(await names('cluster list')).toEqual(['prod']);
  expect(await names('top pods')).toEqual(['web']);
  for (const command of ['top workloads --last 1h', 'recommend', 'usage'])
    expect([command, (await viewer(command)).code]).toEqual([command, 0]);
  for (const command of ['top nodes', 'top pods -n data', 'recommend -n data'])
    expect(await viewer(command)).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('only these namespaces: shop.'),
    });
});

test('--operator makes an operator key, and cannot be combined with --admin', async () => {
  await holderOf('On-call --operator -n shop');
  expect(await listed('On-call')).toMatchObject({ role: 'OPERATOR', namespaces: 'shop' });
  expect((await operator.run('key create Both --operator --admin')).code).toBe(2);
});
