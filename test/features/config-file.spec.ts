import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { GraphQLSchemaHost } from '@nestjs/graphql';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { difference } from 'es-toolkit';
import { getNamedType, isInputObjectType } from 'graphql';
import { parse, stringify } from 'yaml';
import { checkConfigFile, ConfigWatcher } from '#features/config-file';
import { BUILT_IN_RULES } from '../../libs/features/config-file/src/built-in-rules.js';
import { configJsonSchema, SECTION_INPUTS } from '../../libs/features/config-file/src/json-schema.js';
import { ADMIN_KEY, startApp } from '../support/app.js';
import { useOperator } from '../support/cli.js';
import { FakeApiServer } from '../support/fake-api-server.js';
import { eventually, useFleets } from '../support/fleet.js';

const startFleet = useFleets();
const operator = useOperator();
const folder = mkdtempSync(join(tmpdir(), 'kubetide-config-'));
afterAll(() => rmSync(folder, { recursive: true }));

const RELAY_TOKEN = 'relay-token-of-more-than-32-characters';
const HOOK = 'http://127.0.0.1:9/hook-secret';

function write(name, content) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' || Buffer.isBuffer(content) ? content : stringify(content));
  // A server that starts would otherwise wait for the file to settle.
  utimesSync(path, 1, 1);
  return path;
}

/** Lets each server see a change, and then lets `seconds` pass. */
async function settle(apps, seconds = 6) {
  for (const app of apps) await app.nest.get(ConfigWatcher).poll();
  for (const clock of new Set(apps.map((app) => app.clock))) clock.advance(seconds * 1000);
  for (const app of apps) await app.nest.get(ConfigWatcher).poll();
}

const rule = (name, fields = {}) => ({ name, signal: 'NODE_NOT_READY', ...fields });
const exportOf = async (app) => (await app.query('{ configFileExport }')).configFileExport;
const statusOf = async (app) =>
  (await app.query('{ configFile { upToDate problems { line field message } } }')).configFile;
const fileRules = async (app) =>
  (await app.query('{ alertRules { name inConfigFile } }')).alertRules
    .filter((each) => each.inConfigFile)
    .map(({ name }) => name);

async function mutate(app, mutation, args) {
  const { result } = await app.query(
    `mutation { result: ${mutation}(${args}) { userErrors { code message } } }`,
  );
  return result.userErrors.map(({ code }) => code);
}

describe('check', () => {
  const problemsOf = async (text) => {
    const path = write('check/kubetide.yaml', text);
    return (await checkConfigFile(path)).problems.map((problem) => problem.slice(path.length));
  };

  test('lists every problem with its line, and quotes no secret', async () => {
    write('check/token', 'abc');
    const problems = await problemsOf(`clusters:
  - name: a
    labels: { ok: 1.10, "not ok": x }
    connection: &shared { server: "https://127.0.0.1:1", tokenFile: token }
  - name: A
    connection: *shared
  - name: b
    connection:
      server: https://127.0.0.1:2
      token: top-secret
  - name: c
    connection: { server: "https://127.0.0.1:3", tokenFile: top-secret }
alertRules:
  - name: full
    level: node
    metric: MEMORY_USAGE_OF_ALLOCATABLE
    threshold: 90
  - { name: slow, duration: 5 }
receivers:
  - { name: r, kind: WEBHOOK, urlFile: token }
prices:
  - coreHour: 1
roleBindings:
  - groups: [a]
    role: VIEWER
    namespaces:
receiver: []
`);
    expect(problems).toEqual([
      expect.stringMatching(/^:3: clusters\[0\].labels\["not ok"\]: key is not valid/),
      ':4: clusters[1].connection.server: server is the same as that of clusters[0].',
      ':5: clusters[1].name: name is the same as that of clusters[0].',
      ':10: clusters[2].connection.token: token is a secret. Put it in a file, and name that in tokenFile.',
      expect.stringMatching(/^:12: clusters\[3\].connection.tokenFile: .*cannot be read/),
      expect.stringMatching(/^:17: alertRules\[0\].threshold: threshold is a fraction/),
      expect.stringMatching(/^:18: alertRules\[1\].duration: duration must be a number with a unit/),
      expect.stringMatching(/^:20: receivers\[0\].url: url must begin with https/),
      expect.stringMatching(/^:22: prices\[0\].gibHour: Give the prices of CPU and memory together/),
      ':26: roleBindings[0].namespaces: namespaces has no value. Give one, or remove it.',
      ':27: receiver: receiver is not a known field here.',
    ]);
    expect(problems.join()).not.toContain('top-secret');
  });

  test.each([
    ['', /^: The file is empty/],
    ['# nothing yet\n', /^:1: The file is empty/],
    ['- a\n', /^:1: The file must be a map/],
    ['prices: []\nprices: []\n', /^:2: This is not valid YAML/],
    ['prices: []\n---\nreceivers: []\n', /^:2: A second YAML document/],
    ['prices: []\nclusters: *gone\n', /^:2: The alias \*gone has no anchor/],
    ['prices: [{ nodeHour: 1 }, { nodeHour: 2, from: 2026-01 }]\n', /^:1: prices\[0\].from: from is needed/],
  ])('refuses %j', async (text, problem) => {
    expect(await problemsOf(text)).toEqual([expect.stringMatching(problem)]);
  });

  test("accepts the manual's example, as Windows saves it", async () => {
    const [, example] = /```yaml\n([^]*?)```/.exec(
      readFileSync('docs/reference/configuration-file.md', 'utf8'),
    );
    const { roleBindings, alertRules, prices } = parse(example);
    const text = `\ufeff${stringify({ roleBindings, alertRules, prices }).replaceAll('\n', '\r\n')}`;
    expect(await problemsOf(Buffer.from(text, 'utf16le'))).toEqual([]);
  });
});

describe('a server with a file', () => {
  let fleet, app, prod, base;
  const path = join(folder, 'main/kubetide.yaml');
  const apply = async (content, seconds) => {
    write('main/kubetide.yaml', content);
    await settle([app], seconds);
    await fleet.collector.idle();
    return (await statusOf(app)).problems;
  };
  const clusters = async () =>
    (await app.query('{ clusters { id name enabled inConfigFile labels { key value } } }')).clusters;

  beforeAll(async () => {
    fleet = await startFleet({ keep: true, config: path });
    ({ app } = fleet);
    prod = await fleet.cluster();
    await prod.register({ labels: [{ key: 'made', value: 'by-api' }] });
    const { server, token, certificateAuthority } = prod.api.connection;
    write('main/token', `${token}\n`);
    write('main/url', `${HOOK}\n`);
    base = {
      clusters: [
        {
          name: 'prod',
          labels: { version: '1.10' },
          connection: { server, certificateAuthority, tokenFile: 'token' },
        },
      ],
      receivers: [{ name: 'hook', kind: 'WEBHOOK', urlFile: 'url', minimumSeverity: 'CRITICAL' }],
      prices: [{ cluster: 'prod', nodeHour: 1 }],
      roleBindings: [{ groups: ['shop'], role: 'VIEWER', namespaces: ['shop'] }],
      alertRules: [rule('Node not ready', { severity: 'INFO' }), rule('Mine')],
    };
  });

  test('the fields are those of the GraphQL inputs, and the JSON Schema is current (npm run schema)', async () => {
    const { schema } = app.nest.get(GraphQLSchemaHost);
    expect(readFileSync('config.schema.json', 'utf8')).toBe(configJsonSchema(schema));
    const differences = [];
    const compare = (name, { properties }, input) => {
      const inputFields = Object.keys(input.getFields());
      const given = [...new Set(Object.keys(properties).map((field) => field.replace(/File$/, '')))];
      differences.push(
        ...difference(given, inputFields).map((field) => `+${name}.${field}`),
        ...difference(inputFields, given).map((field) => `-${name}.${field}`),
      );
      for (const [field, { type }] of Object.entries(input.getFields())) {
        const [property, named] = [properties[field], getNamedType(type)];
        if (property?.enum)
          expect(property.enum.toSorted()).toEqual(
            named
              .getValues()
              .map((each) => each.name)
              .sort(),
          );
        if (property && isInputObjectType(named) && field !== 'labels')
          compare(`${name}.${field}`, property, named);
      }
    };
    const { properties } = JSON.parse(configJsonSchema(schema));
    for (const [section, input] of Object.entries(SECTION_INPUTS))
      compare(section, properties[section].items, schema.getType(input));
    expect(differences.sort()).toEqual([
      '+clusters.connection.inCluster',
      '+clusters.connection.relayToken',
      '+prices.cluster',
      '+prices.end',
      '-prices.clusterId',
    ]);
    expect((await app.query('{ alertRules { name } }')).alertRules.map(({ name }) => name)).toEqual(
      BUILT_IN_RULES,
    );
  });

  test('it starts without the file, and then takes over what has the same name', async () => {
    expect((await statusOf(app)).problems).toEqual([
      { line: null, field: null, message: 'The file does not exist.' },
    ]);
    expect(await apply(stringify(base).replace('"1.10"', '1.10'))).toEqual([]);
    expect(await clusters()).toEqual([
      {
        id: prod.id,
        name: 'prod',
        enabled: true,
        inConfigFile: true,
        labels: [{ key: 'version', value: '1.10' }],
      },
    ]);
    expect(await fileRules(app)).toEqual(['Mine', 'Node not ready']);
    await fleet.rounds();
    expect(await prod.status()).toMatchObject({ nodesCollected: 1, problems: [] });

    const audit = async () =>
      (await app.query('{ auditTrail(search: "configuration file") { items { mutation subjectName } } }'))
        .auditTrail.items;
    const entries = await audit();
    expect(entries.map(({ mutation }) => mutation).sort()).toEqual([
      'alertRuleCreate',
      'alertRuleUpdate',
      'clusterUpdate',
      'priceSet',
      'receiverCreate',
      'roleBindingsReplace',
    ]);
    await apply(`# Only a comment is new.\n${stringify(base)}`);
    expect(await audit()).toEqual(entries);
  });

  test('what it defines is read-only', async () => {
    const { alertRules, receivers, prices } = await app.query(
      '{ alertRules { id name } receivers { id } prices { id } }',
    );
    const ids = {
      cluster: prod.id,
      alertRule: alertRules.find(({ name }) => name === 'Mine').id,
      receiver: receivers[0].id,
    };
    for (const [kind, id] of Object.entries(ids)) {
      expect(await mutate(app, `${kind}Update`, `id: ${id}, input: { enabled: false }`)).toEqual([
        'READ_ONLY',
      ]);
      expect(await mutate(app, `${kind}Delete`, `id: ${id}`)).toEqual(['READ_ONLY']);
    }
    expect(await mutate(app, 'priceDelete', `id: ${prices[0].id}`)).toEqual(['READ_ONLY']);
    expect(await mutate(app, 'priceEnd', `input: { clusterId: ${prod.id} }`)).toEqual(['READ_ONLY']);
    expect(
      await mutate(app, 'clusterUpdate', `id: ${prod.id}, input: { acceptRebuiltCluster: true }`),
    ).toEqual([]);
  });

  test('a bad, empty or half-written file changes nothing', async () => {
    const [before, text] = [await exportOf(app), stringify(base)];
    const lastProblem = { ...base, alertRules: [], prices: [{ cluster: 'unknown', nodeHour: 2 }] };
    for (const bad of [
      '',
      text.slice(0, text.indexOf('alertRules')),
      text.slice(0, text.lastIndexOf('\n  - name')),
      lastProblem,
    ]) {
      expect(await apply(bad)).toHaveLength(1);
      expect(await exportOf(app)).toBe(before);
    }
    const metrics = await fetch(`${app.url}/metrics`, { headers: { authorization: `Bearer ${ADMIN_KEY}` } });
    expect(await metrics.text()).toContain('kubetide_server_config_file_problems 1\n');
    expect(app.logged.findLast(({ problems }) => problems).problems).toEqual([
      expect.stringMatching(/kubetide.yaml:\d+: prices\[0\].cluster: cluster is not the name/),
    ]);

    const wholeLines = text.slice(0, text.lastIndexOf('  - name'));
    await apply(wholeLines, 4);
    expect(await exportOf(app)).toBe(before);
    expect(await apply(`${text}...\n`)).toEqual([]);
    expect(await apply(wholeLines)).toMatchObject([{ message: expect.stringContaining('half-written') }]);
    expect(await exportOf(app)).toBe(before);
    expect(await apply(`# Only a comment is new.\n${text}`)).toEqual([]);
  });

  test('a file that is cut inside its last role binding or receiver gives nobody more', async () => {
    for (const [section, limit] of [
      ['roleBindings', 'namespaces'],
      ['receivers', 'minimumSeverity'],
    ]) {
      const { [section]: last, ...others } = base;
      const text = stringify({ ...others, [section]: last });
      expect(await apply(text)).toEqual([]);
      const before = await exportOf(app);
      expect(await apply(text.slice(0, text.lastIndexOf(`    ${limit}:`)))).toMatchObject([
        { message: expect.stringContaining(`its last entry has lost ${limit}`) },
      ]);
      expect(await exportOf(app)).toBe(before);
    }
    expect(await apply(base)).toEqual([]);
  });

  test('a secret that Kubernetes replaces is applied', async () => {
    write('main/..1/url', HOOK);
    write('main/..2/url', 'http://127.0.0.1:10/new');
    symlinkSync('..1', join(folder, 'main/..data'));
    rmSync(join(folder, 'main/url'));
    symlinkSync('..data/url', join(folder, 'main/url'));
    await settle([app]);
    symlinkSync('..2', join(folder, 'main/..next'));
    renameSync(join(folder, 'main/..next'), join(folder, 'main/..data'));
    await settle([app]);
    expect((await app.query('{ receivers { origin } }')).receivers).toEqual([
      { origin: 'http://127.0.0.1:10' },
    ]);
  });

  test('a changed price leaves earlier hours alone, and a removed one ends', async () => {
    const prices = async () => (await app.query('{ prices { from nodeHour inConfigFile } }')).prices;
    fleet.clock.advance(3_600_000);
    await apply({ ...base, prices: [{ cluster: 'prod', nodeHour: 2 }] });
    fleet.clock.advance(3_600_000);
    await apply({ ...base, prices: [] });
    expect((await prices()).map(({ from, nodeHour }) => [from.slice(11, 16), nodeHour])).toEqual([
      ['12:00', null],
      ['11:00', 2],
      ['10:00', 1],
    ]);

    fleet.clock.advance(31 * 86_400_000);
    const dated = { cluster: 'prod', from: '2026-03', nodeHour: 3 };
    expect((await apply({ ...base, prices: [dated] }))[0].message).toContain('which have ended');
    expect(await apply({ ...base, prices: [{ ...dated, changeFinishedMonths: true }] })).toEqual([]);
    expect(await prices()).toMatchObject([{ nodeHour: 3, inConfigFile: true }]);
  });

  test('a cluster that leaves is paused, its credentials go nowhere, and it resumes when put back', async () => {
    const other = await fleet.cluster('other');
    const ran = join(folder, 'main/ran');
    const { server, token, certificateAuthority } = prod.api.connection;
    const credential = {
      apiVersion: 'client.authentication.k8s.io/v1',
      kind: 'ExecCredential',
      status: { token },
    };
    write('main/kubeconfig', {
      clusters: [
        { name: 'c', cluster: { server, 'certificate-authority-data': btoa(certificateAuthority) } },
      ],
      users: [
        {
          name: 'u',
          user: {
            exec: {
              apiVersion: credential.apiVersion,
              command: 'sh',
              args: ['-c', `touch ${ran}; echo '${JSON.stringify(credential)}'`],
            },
          },
        },
      ],
      contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }],
    });
    const renamed = {
      ...base,
      prices: [],
      clusters: [{ name: 'renamed', connection: { kubeconfigFile: 'kubeconfig' } }],
    };
    const redirects = [
      `server: "${other.api.connection.server}"`,
      `proxyUrl: "${other.api.connection.server}"`,
    ];
    const expectNoRedirect = async () => {
      for (const change of redirects) {
        expect(
          await mutate(app, 'clusterConnectionTest', `id: ${prod.id}, connection: { ${change} }`),
        ).not.toEqual([]);
        expect(
          await mutate(app, 'clusterUpdate', `id: ${prod.id}, input: { connection: { ${change} } }`),
        ).not.toEqual([]);
      }
    };
    expect(await apply(renamed)).toEqual([]);
    await mutate(app, 'clusterConnectionTest', `id: ${prod.id}`);
    expect(existsSync(ran)).toBe(true);
    await expectNoRedirect();

    expect(await apply({ ...renamed, clusters: [], receivers: [], alertRules: [] })).toEqual([]);
    expect(await clusters()).toMatchObject([
      { id: prod.id, name: 'renamed', enabled: false, inConfigFile: false },
    ]);
    expect(await app.query('{ receivers { id } }')).toEqual({ receivers: [] });
    rmSync(ran);
    await expectNoRedirect();
    await mutate(app, 'clusterConnectionTest', `id: ${prod.id}`);
    expect(existsSync(ran)).toBe(false);

    expect(await apply(renamed)).toEqual([]);
    await fleet.rounds();
    expect(await clusters()).toMatchObject([{ id: prod.id, enabled: true }]);
    expect(await prod.status()).toMatchObject({ nodesCollected: 1, problems: [] });
  });

  test('after a restart with a broken file, the clusters are still collected', async () => {
    await app.stop();
    write('main/kubetide.yaml', 'clusters: [');
    await fleet.start({ config: path });
    ({ app } = fleet);
    await fleet.rounds();
    expect((await statusOf(app)).problems).not.toEqual([]);
    expect(await prod.status()).toMatchObject({ nodesCollected: 1, problems: [] });
  });

  test('a fresh server rebuilds the configuration from the export', async () => {
    const edge = await fleet.cluster('edge: no. 1');
    await edge.register({ enabled: false, cadvisor: 'OFF', labels: [{ key: 'on', value: 'yes' }] });
    const { alertRules } = await app.query('{ alertRules { id name } }');
    const errors = [
      await mutate(app, 'clusterCreate', 'input: { name: "nat", connection: { relay: true } }'),
      await mutate(app, 'alertRuleDelete', `id: ${alertRules.find(({ name }) => name === 'OOM kill').id}`),
      await mutate(
        app,
        'receiverCreate',
        `input: { name: "team", kind: WEBHOOK, url: "${HOOK}", token: "hook-token", filter: { namespaces: ["shop"] } }`,
      ),
      await mutate(app, 'priceSet', 'input: { nodeSelector: "spot=true", coreHour: 0.00001, gibHour: 0 }'),
    ];
    expect(errors.flat()).toEqual([]);
    operator.runsServerAt(app.url);
    const { stdout: exported } = await operator.run('config export');
    expect(exported).toBe(await exportOf(app));
    for (const secret of [edge.api.connection.token, 'hook-secret', 'hook-token'])
      expect(exported).not.toContain(secret);

    const fresh = write('fresh/kubetide.yaml', exported);
    const secrets = {
      url: HOOK,
      token: edge.api.connection.token,
      'relay-token': RELAY_TOKEN,
      kubeconfig: readFileSync(join(folder, 'main/kubeconfig')),
    };
    for (const [, name] of exported.matchAll(/File: (.+)/g))
      write(`fresh/${name}`, secrets[name.split('.').at(-1)]);
    expect(await checkConfigFile(fresh)).toMatchObject({ problems: [] });
    const rebuilt = await startFleet({ config: fresh });
    expect(await statusOf(rebuilt.app)).toEqual({ upToDate: true, problems: [] });
    expect(await exportOf(rebuilt.app)).toBe(exported);
    expect(parse(exported).clusters).toHaveLength(3);
  });
});

test('the file can label the cluster that kubetide runs in', async () => {
  const api = await FakeApiServer.start();
  write('own/token', api.token);
  write('own/ca.crt', api.ca);
  const clusters = [{ name: 'home', labels: { env: 'ops' }, connection: { inCluster: true } }];
  const { app } = await startFleet({
    config: write('own.yaml', { clusters }),
    ...{ inCluster: 'home', inClusterServer: api.url, inClusterDir: join(folder, 'own') },
  });
  const exported = await exportOf(app).finally(() => api.stop());
  expect(parse(exported).clusters).toEqual(clusters);
});

test('replicas with different files do not fight, and a rollback applies', async () => {
  const [v1, v2] = ['v1', 'v2'].map((name) => ({
    roleBindings: [{ groups: [name], role: 'ADMIN' }],
    alertRules: [rule(name)],
  }));
  const fleet = await startFleet({ config: write('old.yaml', v1) });
  const { databaseUrl, clock } = fleet;
  const newer = await startApp({ databaseUrl, clock, config: write('new.yaml', v2) });
  try {
    const expectRules = async (name, seconds) => {
      await settle([fleet.app, newer], seconds);
      expect(await fileRules(fleet.app)).toEqual([name]);
    };
    await expectRules('v2', 120);
    await fleet.app.stop();
    await fleet.start({ config: join(folder, 'old.yaml') });
    await expectRules('v2', 120);
    expect(await statusOf(fleet.app)).toEqual({ upToDate: false, problems: [] });

    write('new.yaml', 'alertRules: [');
    await expectRules('v2', 120);
    expect((await statusOf(fleet.app)).problems).toHaveLength(1);
    write('new.yaml', v1);
    await expectRules('v1');

    await fleet.app.stop();
    await fleet.start();
    await expectRules('v1', 120);
  } finally {
    await newer.stop();
  }
  await eventually(async () => (await statusOf(fleet.app)) === null);
  await settle([fleet.app], 61);
  expect(await fileRules(fleet.app)).toEqual([]);
  const { alertRules, roleBindings } = parse(await exportOf(fleet.app));
  expect([alertRules.at(-1).name, roleBindings]).toEqual(['v1', []]);
});
