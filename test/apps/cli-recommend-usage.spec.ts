import { execFileSync } from 'node:child_process';
import { beforeAll, beforeEach, describe, expect, test } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { cells, useOperator } from '../support/cli.js';
import { useFleets } from '../support/fleet.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { GIB, MIB, object, pod, podStats } from '../support/objects.js';

const startFleet = useFleets();
const operator = useOperator();
const names = async (args) => (await operator.json(args)).map(({ name }) => name);
const day = (offset = 0) => new Date(T0 + offset * 24 * 60 * MINUTE).toISOString().slice(0, 10);
const HOSTILE = "=o'k $(echo no)";
let fleet;

function run(cluster, name, spec, use, namespace = 'shop') {
  const template = {
    spec: { containers: [{ name: 'main', resources: { requests: spec.requests, limits: spec.limits } }] },
  };
  cluster.api.apply({
    ...object('StatefulSet', name, { namespace, labels: spec.labels }),
    spec: { template },
  });
  const podName = `${name.replace(/\W/g, '')}-0`;
  cluster.api.apply(pod(podName, { ...spec, namespace, owner: `StatefulSet/${name}` }));
  const others = cluster.pods.a ?? (() => []);
  cluster.pods.a = (time) => [...others(time), podStats(podName, time, { ...use, namespace })];
}

/** Four hours of two clusters, and the last of them of `young`. */
beforeAll(async () => {
  fleet = await startFleet({ keep: true, intervalMs: 30 * MINUTE });
  const [prod, staging] = [await fleet.cluster('prod'), await fleet.cluster('staging')];
  const generous = { requests: { cpu: '1', memory: '1Gi' }, limits: { cpu: '2' } };
  run(prod, 'fat', { ...generous, labels: { team: 'red' } }, { cores: 0.2, memory: 200 * MIB });
  run(
    prod,
    'starved',
    { requests: { cpu: '100m', memory: '100Mi' } },
    { cores: 0.5, memory: 400 * MIB },
    'data',
  );
  run(staging, HOSTILE, generous, { cores: 0.5, memory: 200 * MIB });
  await prod.register({ labels: [{ key: 'env', value: 'prod' }] });
  await staging.register();
  await fleet.rounds(5);
  await prod.change(() => run(prod, 'young', generous, { cores: 0.1 }, 'data'));
  await fleet.rounds(2);
});
beforeEach(() => operator.runsServerAt(fleet.app.url));

describe('recommend', () => {
  test('a table has the advice, what it frees, and why a row has none', async () => {
    const { code, stdout, stderr } = await operator.run('recommend prod');
    expect(cells(stdout).map((row) => row.join(' '))).toEqual([
      'NAMESPACE KIND NAME CONTAINER CPU CPU-ADVISED CPU-FREED MEMORY MEMORY-ADVISED MEMORY-FREED HISTORY RISKS REASON',
      'shop StatefulSet fat main 1000m 200m 800m 1024Mi 230Mi 794Mi 3h - -',
      'data StatefulSet starved main 100m 500m -400m 100Mi 460Mi -360Mi 3h CPU_ABOVE_REQUEST,MEMORY_ABOVE_REQUEST -',
      'data StatefulSet young main 1000m - - 1024Mi - - 45m - No recommendation yet: it has 45 minutes of history, and needs 3 hours.',
    ]);
    expect({ code, stderr }).toEqual({
      code: 0,
      stderr:
        'Freed: 800m of CPU and 794Mi of memory. Needed: 400m of CPU and 360Mi of memory. Net: 400m of CPU and 434Mi of memory. --risks lists 1 container with too little CPU or memory.\n',
    });
  });

  test('filters, limits and the history hold across clusters', async () => {
    expect(await names('recommend --limit 2')).toEqual(['fat', HOSTILE]);
    expect(await names('recommend -n data')).toEqual(['starved', 'young']);
    expect(await names('recommend -l team=red')).toEqual(['fat']);
    expect(await names('recommend --cluster staging')).toEqual([HOSTILE]);
    expect(await names('recommend --risks')).toEqual(['starved']);
    expect(await operator.json('recommend --workload fat --history 1h')).toMatchObject([
      { memoryRequestBytes: GIB, advisedMemoryBytes: null, freedCpuCores: null },
    ]);
    expect(await operator.run('recommend staging --risks')).toEqual({
      code: 0,
      stdout: '',
      stderr: 'No container is at risk.\n',
    });
  });

  test('in CSV a name is no formula, and a negative figure stays a number', async () => {
    const { stdout } = await operator.run('recommend -o csv');
    expect(stdout).toContain("staging,shop,StatefulSet,'=o'k $(echo no),main,");
    expect(stdout).toContain('prod,data,StatefulSet,starved,main,1,0.1,,0.5,-0.4,');
  });

  test('a shell reads a command as the words that were meant', async () => {
    const { stdout } = await operator.run([
      'recommend',
      'staging',
      '--patches',
      'kubectl',
      '--context',
      'my; context',
    ]);
    const script = `kubectl() { printf '%s\\n' "$@"; }\n${stdout}`;
    const words = execFileSync('sh', ['-c', script], { encoding: 'utf8' }).trimEnd().split('\n');
    expect(words.slice(0, -1)).toEqual([
      '--context',
      'my; context',
      '-n',
      'shop',
      'patch',
      "statefulset/=o'k $(echo no)",
      '--patch',
    ]);
    expect(JSON.parse(words.at(-1)).spec.template.spec.containers).toEqual([
      {
        name: 'main',
        resources: { requests: { cpu: '500m', memory: '230Mi' }, limits: { cpu: null } },
      },
    ]);
  });

  test('YAML has a document for each patch, and what has none is named', async () => {
    const { stdout, stderr } = await operator.run('recommend --patches yaml');
    const requests = parseAllDocuments(stdout).map(
      (each) => each.toJS().spec.template.spec.containers[0].resources.requests,
    );
    expect(requests.map(({ cpu }) => cpu)).toEqual(['200m', '500m', '500m']);
    expect(stdout).toContain("# staging: StatefulSet shop/=o'k $(echo no), container main\n");
    expect(stderr).toMatch(
      /^No patch for prod: StatefulSet data\/young, container main\. No recommendation yet/,
    );
  });
});

describe('usage', () => {
  test('a table ends with the rows that make up the whole, and the coverage follows', async () => {
    const { code, stdout, stderr } = await operator.run(
      `usage --label team --from ${day()} --cluster-selector env=prod --core-hour-price 2`,
    );
    const rows = cells(stdout);
    expect(rows.map((row) => [...row.slice(0, 4), row.at(-1)])).toEqual([
      ['TEAM', 'CORE-H-USED', 'CORE-H-REQUESTED', 'CORE-H-ALLOCATED', 'COST'],
      ['red', '0.80', '4.00', '4.00', '8.00'],
      ['(unlabelled)', '2.10', '1.40', '3.00', '6.00'],
      ['(system)', '1.10', '0.00', '-', expect.any(String)],
      ['(idle)', '-', '-', '9.00', '18.00'],
      ['(total)', '4.00', '5.40', '16.00', '32.00'],
    ]);
    expect(code).toBe(0);
    expect(stderr).toMatch(new RegExp(`^${day()}/${day()}, UTC: [\\d.]+% was collected\\.\n`));
  });

  test('groupings combine, and JSON tells rows apart by kind', async () => {
    const rows = await operator.json('usage --by cluster,workloads --label team');
    expect(rows[0]).toMatchObject({
      kind: 'GROUP',
      cluster: 'prod',
      namespace: 'shop',
      workload: 'fat',
      labelValue: 'red',
      cost: null,
    });
    expect(rows.at(-1)).toMatchObject({ kind: 'TOTAL', period: day().slice(0, 7), allocatedCoreHours: 32 });
    expect(cells((await operator.run('usage --by cluster')).stdout).map(([name]) => name)).toContain(
      'staging (idle)',
    );
  });

  test('a cost is shared out on request, and a report without prices says so', async () => {
    const args = 'usage --cluster prod --share-idle --share-namespace data';
    expect((await operator.run(args)).stderr).toContain('No price applies to this usage');
    const { stdout } = await operator.run(`${args} --core-hour-price 2`);
    expect(cells(stdout).map((row) => [row[0], ...row.slice(-2)])).toEqual([
      ['NAMESPACE', 'SHARED-COST', 'COST'],
      ['shop', '24.00', '32.00'],
      ['data', '-6.00', '0.00'],
      ['(system)', '-', '-'],
      ['(idle)', '-18.00', '0.00'],
      ['(total)', '0.00', '32.00'],
    ]);
  });

  test('days are those of the time zone, and the last one belongs to the range', async () => {
    const { stdout, stderr } = await operator.run(
      `usage --from ${day(-2)} --to ${day(-1)} --period day --time-zone Pacific/Pago_Pago`,
    );
    expect(stderr.match(/^[\d-]{10}/gm)).toEqual([day(-2), day(-1)]);
    expect(cells(stdout).at(-1).slice(0, 3)).toEqual([day(-1), '(total)', '2.00']);
  });

  test("last month is the one before the server's, and says that nothing was collected", async () => {
    const month = new Date(new Date(T0).setUTCDate(0)).toISOString().slice(0, 7);
    expect(await operator.run('usage --month last')).toEqual({
      code: 0,
      stdout: '',
      stderr: `${month}, UTC: 0% was collected.\nUsage that was not collected is not in any row.\n`,
    });
  });
});

test('bad arguments are named', async () => {
  for (const [args, code, message] of [
    ['recommend nope', 1, /No cluster is named "nope"/],
    ['recommend --history 14', 2, /with a unit/],
    ['recommend --patches kubectl', 2, /Name one of: prod, staging/],
    ['recommend --patches yaml -o json', 2, /cannot be used with/],
    ['usage --by pod', 2, /any of cluster, pool, namespace/],
    ['usage --by team', 2, /use --label team/],
    ['usage --by label', 2, /needs --label/],
    ['usage --month November', 2, /such as 2026-11, or last/],
    ['usage --month last --last 7d', 2, /cannot be used with/],
    ['usage --from 2026-02-30', 2, /--from must be a day/],
    ['usage --to 2026-02-03', 2, /--to needs --from/],
    ['usage --time-zone Mars', 2, /IANA name/],
    ['usage --gib-hour-price $3', 2, /no currency sign/],
  ])
    expect(await operator.run(args)).toEqual({ code, stdout: '', stderr: expect.stringMatching(message) });
});
