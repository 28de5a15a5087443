import { beforeAll, describe, expect, test } from '@jest/globals';
import { groupBy, mapKeys, mapValues, sum, sumBy, uniq } from 'es-toolkit';
import fc from 'fast-check';
import { useFleets } from '../support/fleet.js';
import { fuzzAsync } from '../support/fuzz.js';
import { graphqlClient } from '../support/graphql-client.js';
import { createKey } from '../support/keys.js';
import { INTERVAL, labelledPast, march, valueOf } from '../support/labelled-past.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { MIB, object, pod, podStats } from '../support/objects.js';
import { clusterWithPast, DAY, HOUR, upkeep } from '../support/past.js';
import { simulatedPast } from '../support/simulated-past.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();
const at = (time) => new Date(time).toISOString();
const between = (start, end) => `range: { start: "${at(march(start))}", end: "${at(march(end))}" }`;
const by = (keys) => `by: ${JSON.stringify(keys)}`;
const ALL = between('02T22:00', '04T02:00');
const SECONDS = INTERVAL / 1000;

/** Rounds every number, so that sums that were added in another order are equal. */
const rounded = (value) =>
  JSON.parse(
    JSON.stringify(value, (_, each) => (typeof each === 'number' ? Number(each.toPrecision(10)) : each)),
  );

/** A selection on each group, by its values as JSON. */
async function groupsOf(fleet, args, selection, client = fleet.app) {
  const { groups } = await client.query(`{ groups(${args}) { items { values ${selection} } } }`);
  return Object.fromEntries(groups.items.map(({ values, ...rest }) => [JSON.stringify(values), rest]));
}

/** Allows for the rounding of each stored value. */
const nearly = (value) =>
  typeof value === 'number'
    ? expect.closeTo(value, 4 - Math.log10(1 + value))
    : value && mapValues(value, nearly);

const groupSamples = (samples, keys) =>
  groupBy(samples, (sample) => JSON.stringify(keys.map((key) => valueOf(sample, key))));

describe('clusters in which everything is relabelled', () => {
  let fleet, past;

  beforeAll(async () => {
    fleet = await startFleet({ intervalMs: INTERVAL, keep: true });
    past = await labelledPast(fleet);
  });

  const totalsOf = async (args, field, client) =>
    mapValues(
      await groupsOf(fleet, args, `memory { ${field} { total } }`, client),
      ({ memory }) => memory[field].total,
    );

  const expectedTotals = (keys, field, samples = past.samples) =>
    mapValues(groupSamples(samples, keys), (members) => SECONDS * sumBy(members, (pod) => pod[field]));

  /** The statistics of the members' sum in each round. `rounds` are those of the members' clusters. */
  function statisticsOf(members, field, rounds) {
    const sums = Object.values(groupBy(members, ({ time }) => time))
      .sort(([a], [b]) => a.time - b.time)
      .map((pods) => (pods.some((pod) => pod[field] === null) ? null : sumBy(pods, (pod) => pod[field])));
    const known = sums.filter((value) => value !== null);
    if (known.length === 0) return { average: null, min: null, max: null, total: null };
    return {
      average: sum(known) / (rounds.length - (sums.length - known.length)),
      min: Math.min(...known),
      max: Math.max(...known),
      total: SECONDS * sum(known),
    };
  }

  const KEYS =
    'cluster namespace workload pool label:team label:tier label:constructor node-label:zone node-label:constructor cluster-label:env';
  const FILTERS = {
    '': () => true,
    'namespace: "shop"': (pod) => pod.namespace === 'shop',
    'workload: "api"': (pod) => pod.workload === 'api',
    'workloadKind: "pod"': (pod) => pod.workload === null,
    'labelSelector: "team in (core, retail)"': (pod) =>
      ['core', 'retail'].includes(valueOf(pod, 'label:team')),
    'labelSelector: "!tier"': (pod) => valueOf(pod, 'label:tier') === null,
    // This one makes the server read every pod, whatever the metric.
    'search: "-"': (pod) => pod.name.includes('-'),
  };
  const TIMES = [
    '02T22:00',
    '02T23:40',
    '03T00:00',
    '03T01:20',
    '03T22:40',
    '04T00:00',
    '04T01:20',
    '04T02:00',
  ];

  test('any grouping, filter, range and step gives the sums of the samples, from shares or from pods', () =>
    fuzzAsync(
      60,
      fc.shuffledSubarray(KEYS.split(' '), { maxLength: 3 }),
      fc.constantFrom(...Object.keys(FILTERS)),
      fc.subarray(TIMES, { minLength: 2, maxLength: 2 }),
      fc.constantFrom(INTERVAL, 2 * INTERVAL, HOUR, 24 * HOUR),
      fc.constantFrom('workingSetBytes', 'requestBytes', 'rssBytes', 'limitBytes'),
      fc.constantFrom('POD', 'WORKLOAD'),
      async (keys, filter, [start, end], stepMs, field, wantedLevel) => {
        const level = filter.startsWith('search') ? 'POD' : wantedLevel;
        const args = `level: ${level}, ${by(keys)}, filter: { ${filter} }, ${between(start, end)}, step: "${stepMs / 1000}s"`;
        const selection = `memory { ${field} { average min max total latest values peaks: values(by: MAX) } }`;
        const inRange = past.samples.filter(({ time }) => time >= march(start) && time < march(end));
        const newest = Math.max(...inRange.map(({ time }) => time));
        const stepOf = (time) => Math.floor(time / stepMs) - Math.floor(march(start) / stepMs);

        const expected = mapValues(groupSamples(inRange.filter(FILTERS[filter]), keys), (members) => {
          const measured = inRange.filter(({ cluster }) => members.some((pod) => pod.cluster === cluster));
          const within = (isIn) =>
            statisticsOf(
              members.filter(({ time }) => isIn(time)),
              field,
              uniq(measured.map(({ time }) => time)).filter(isIn),
            );
          const steps = Array.from({ length: stepOf(march(end) - 1) + 1 }, (_, step) =>
            within((time) => stepOf(time) === step),
          );
          const series = {
            ...within(() => true),
            latest: within((time) => time === newest).max,
            values: steps.map(({ average }) => average),
            peaks: steps.map(({ max }) => max),
          };
          return { memory: { [field]: series } };
        });
        expect(rounded(await groupsOf(fleet, args, selection))).toEqual(rounded(expected));
      },
    ));

  test('a ratio divides the sums, and a percentile is of the sum', async () => {
    const found = await groupsOf(
      fleet,
      `level: POD, by: ["label:team"], ${ALL}`,
      'memory { usageOfRequest { average } workingSetBytes { percentile(percent: 50) } }',
    );
    const expected = mapValues(groupSamples(past.samples, ['label:team']), (members) => {
      const total = (field, pods = members) => sumBy(pods, (pod) => pod[field]);
      const sums = Object.values(groupBy(members, ({ time }) => time)).map((pods) =>
        total('workingSetBytes', pods),
      );
      return {
        memory: {
          usageOfRequest: { average: total('workingSetBytes') / total('requestBytes') },
          workingSetBytes: { percentile: sums.sort((a, b) => a - b)[Math.ceil(sums.length / 2) - 1] },
        },
      };
    });
    expect(rounded(found)).toEqual(rounded(expected));
  });

  test('containers and namespaces are grouped by the labels of the time', async () => {
    const keys = ['label:team', 'pool'];
    expect(await totalsOf(`level: CONTAINER, ${by(keys)}, ${ALL}`, 'rssBytes')).toEqual(
      expectedTotals(keys, 'rssBytes'),
    );
    const withoutOwnLabels = past.samples.map((sample) => ({ ...sample, workload: null, labels: {} }));
    expect(await totalsOf(`level: NAMESPACE, by: ["label:team"], ${ALL}`, 'rssBytes')).toEqual(
      expectedTotals(['label:team'], 'rssBytes', withoutOwnLabels),
    );
  });

  test('pages follow the ranking, or else the values, and keep their window', async () => {
    const keys = ['label:team', 'pool'];
    async function allPages(args) {
      const [items, windows] = [[], new Set()];
      for (let after = null, more = true; more;) {
        const { groups } = await fleet.app.query(
          `query ($after: String) { groups(level: POD, ${by(keys)}, ${args}, first: 4, after: $after) {
            totalCount window { start end } pageInfo { hasNextPage endCursor } items { values } } }`,
          { after },
        );
        expect(groups.totalCount).toBe(Object.keys(groupSamples(past.samples, keys)).length);
        items.push(...groups.items.map(({ values }) => values));
        windows.add(JSON.stringify(groups.window));
        ({ endCursor: after, hasNextPage: more } = groups.pageInfo);
        fleet.clock.advance(INTERVAL);
      }
      expect(windows.size).toBe(1);
      return items;
    }
    const now = fleet.clock.time;
    const totals = Object.entries(expectedTotals(keys, 'workingSetBytes'));
    expect(
      await allPages('range: { last: "2d" }, rankBy: { metric: MEMORY_WORKING_SET_BYTES, by: TOTAL }'),
    ).toEqual(totals.toSorted(([, a], [, b]) => b - a).map(([values]) => JSON.parse(values)));
    // A quotation mark sorts before the word null.
    expect(await allPages(ALL)).toEqual(
      totals
        .map(([values]) => values)
        .sort()
        .map((text) => JSON.parse(text)),
    );
    fleet.clock.time = now;
  });

  test('a limited key sees only its own share of a group, even after an admin has filled the cache', async () => {
    const clientOf = async (name, scope) =>
      graphqlClient(fleet.app.url, (await createKey(fleet, { name, role: 'VIEWER', ...scope })).secret);
    const lab = await clientOf('lab', { namespaces: ['lab'] });
    const west = await clientOf('west', { clusterIds: [past.clusters.west.id] });
    for (const keys of [['label:tier'], ['pool'], ['cluster-label:env'], ['workload']]) {
      for (const field of ['workingSetBytes', 'rssBytes']) {
        const args = `level: POD, ${by(keys)}, ${ALL}`;
        const only = (isSeen) => expectedTotals(keys, field, past.samples.filter(isSeen));
        expect(await totalsOf(args, field)).toEqual(only(() => true));
        expect(await totalsOf(args, field, lab)).toEqual(only((pod) => pod.namespace === 'lab'));
        expect(await totalsOf(args, field, west)).toEqual(only((pod) => pod.cluster === 'west'));
      }
    }
    for (const level of ['CLUSTER', 'NODE'])
      expect(await totalsOf(`level: ${level}, by: ["cluster"], ${ALL}`, 'workingSetBytes', lab)).toEqual({});
    const { errors } = await lab.request('{ groups(level: POD, by: ["node-label:zone"]) { totalCount } }');
    expect(errors).toMatchObject([{ extensions: { code: 'FORBIDDEN' } }]);
  });

  test.each([
    ['level: POD, by: ["team"]', /"team" is not a key.*label:team/],
    ['level: POD, by: ["label"]', /"label" is not a key/],
    ['level: POD, by: ["pool:spot"]', /is not a key/],
    ['level: POD, by: ["constructor"]', /is not a key/],
    ['level: POD, by: ["label:team=core"]', /does not name a label/],
    ['level: NODE, by: ["namespace"]', /namespace makes no sense for level NODE/],
    [`level: POD, ${by(Array(9).fill('cluster'))}`, /at most 8 keys/],
    ['level: POD, by: [], rankBy: { metric: STATUS_RESTARTS }', /groups have no status/],
    ['level: POD, by: [], after: "x"', /not a cursor/],
  ])('refuses %s', async (args, message) => {
    const { errors } = await fleet.app.request(`{ groups(${args}) { totalCount } }`);
    expect(errors).toMatchObject([{ message: expect.stringMatching(message) }]);
  });

  test('takes keys with stray spaces, and has a window even if no cluster matches', async () => {
    expect(await totalsOf(`level: POD, by: [" Label: team "], ${ALL}`, 'workingSetBytes')).toEqual(
      expectedTotals(['label:team'], 'workingSetBytes'),
    );
    const { groups } = await fleet.app.query(
      `{ groups(level: POD, by: [], clusterSelector: "env=none", ${between('03T00:00', '03T02:00')}, step: "1h") {
        totalCount window { coverage } } }`,
    );
    expect(groups).toEqual({ totalCount: 0, window: { coverage: [0, 0] } });
  });

  describe('after the samples have expired', () => {
    const OLD = between('02T22:00', '04T00:00');
    const isOld = ({ time }) => time < march('04T00:00');
    const inMiddleOfHour = (sample) => ({
      ...sample,
      time: Math.floor(sample.time / HOUR) * HOUR + HOUR / 2,
    });

    beforeAll(async () => {
      await fleet.app.stop();
      await fleet.start({ retentionDays: 1 });
      for (const name of ['east', 'west']) await past.store(name, '05T00:00', '05T00:40');
      await upkeep(fleet);
      expect(await sql(fleet.databaseUrl, 'SELECT FROM day WHERE NOT has_samples')).toHaveLength(4);
    });

    test('what usage shares hold stays exact, and equals the usage report', async () => {
      const whole = between('02T22:00', '05T01:00');
      for (const keys of [['label:team', 'pool'], ['workload', 'node-label:zone'], ['workload']]) {
        expect(await totalsOf(`level: POD, ${by(keys)}, ${whole}`, 'workingSetBytes')).toEqual(
          expectedTotals(keys, 'workingSetBytes'),
        );
      }
      const { usage } = await fleet.app.query(
        `{ usage(label: "team", ${OLD}) { periods { rows { kind labelValue usedGibHours } } } }`,
      );
      const rows = usage.periods[0].rows.filter(({ kind }) => kind === 'GROUP' || kind === 'UNLABELLED');
      expect(rounded(await totalsOf(`level: POD, by: ["label:team"], ${OLD}`, 'workingSetBytes'))).toEqual(
        rounded(
          Object.fromEntries(
            rows.map((row) => [JSON.stringify([row.labelValue]), row.usedGibHours * 3600 * 2 ** 30]),
          ),
        ),
      );
    });

    test('other metrics come from workloads, and an hour goes to the labels of its middle', async () => {
      const keys = ['label:team', 'cluster-label:env'];
      const samples = past.samples.filter(isOld).map((sample) => {
        // The pods of this workload were relabelled at 00:20.
        const labels =
          sample.workload === 'api' && sample.time >= march('03T00:00') ? { team: 'pay' } : sample.labels;
        return inMiddleOfHour({ ...sample, labels });
      });
      expect(await totalsOf(`level: POD, ${by(keys)}, ${OLD}`, 'rssBytes')).toEqual({
        ...expectedTotals(keys, 'rssBytes', samples),
        // This group had members only in the first round of an hour.
        '[null,"prod"]': null,
      });
    });

    test('nodes keep their past pools', async () => {
      const found = await groupsOf(
        fleet,
        `level: NODE, by: ["pool"], ${OLD}`,
        'cpu { allocatableCores { total } }',
      );
      const rounds = uniq(past.samples.filter(isOld).map(({ cluster, time }) => `${cluster} ${time}`));
      const nodes = rounds.flatMap((round) =>
        ['a', 'b', 'c'].map((node) => inMiddleOfHour({ node, time: Number(round.split(' ')[1]), cores: 4 })),
      );
      expect(mapValues(found, ({ cpu }) => cpu.allocatableCores.total)).toEqual(
        expectedTotals(['pool'], 'cores', nodes),
      );
    });

    test('what can no longer be told apart is null, and does not dilute an average', async () => {
      const selection = 'memory { rssBytes { average } workingSetBytes { percentile(percent: 50) } }';
      const read = (range) => groupsOf(fleet, `level: POD, by: ["pool"], ${range}`, selection);
      const [all, recent] = [
        await read(between('02T22:00', '05T01:00')),
        await read(between('04T00:00', '05T01:00')),
      ];
      expect(all['["spot"]'].memory).toEqual({
        rssBytes: recent['["spot"]'].memory.rssBytes,
        workingSetBytes: { percentile: null },
      });
      expect((await read(OLD))['["spot"]'].memory.rssBytes.average).toBeNull();
    });

    test('the past labels of expired pods are deleted', async () => {
      const levels = await sql(
        fleet.databaseUrl,
        'SELECT DISTINCT level FROM past_labels LEFT JOIN component ON id = component_id ORDER BY 1',
      );
      expect(levels.map(({ level }) => level)).toEqual(['NAMESPACE', 'NODE', 'WORKLOAD']);
    });
  });
});

test('the average of a day is the same before and after it is rolled up', async () => {
  const fleet = await startFleet({ intervalMs: HOUR });
  const cluster = await clusterWithPast(fleet, {
    podsAt: (time) => [{ name: 'web', node: 'a', memory: (time < march('03T12:00') ? 100 : 300) * MIB }],
  });
  await cluster.live(march('03T00:00'), march('04T00:00'), HOUR);
  const args = `level: POD, by: ["namespace"], ${between('03T00:00', '04T00:00')}`;
  for (const rolledUp of [false, true]) {
    expect(await sql(fleet.databaseUrl, 'SELECT rolled_up FROM day')).toEqual([{ rolled_up: rolledUp }]);
    const groups = await groupsOf(fleet, args, 'memory { workingSetBytes { average } }');
    expect(Object.values(groups)).toEqual([{ memory: { workingSetBytes: { average: 200 * MIB } } }]);
    await upkeep(fleet, march('04T00:10'));
    await sql(fleet.databaseUrl, 'UPDATE day SET revision = gen_random_uuid()');
  }
});

test('on a messy cluster, the groups of any keys add up to the totals', async () => {
  const fleet = await startFleet({ intervalMs: 20 * MINUTE });
  const span = { start: T0, end: T0 + 100 * MINUTE, intervalMs: 20 * MINUTE };
  const relabels = [{ at: T0 + 30 * MINUTE, kind: 'Namespace', name: 'shop', labels: { team: 'other' } }];
  const options = {
    name: 'messy',
    seed: 3,
    nodes: 8,
    messy: true,
    provider: 'eks',
    gpuNodes: 3,
    inheritedTeams: true,
    relabels,
  };
  const cluster = await simulatedPast(fleet, options, span);
  const range = `range: { start: "${at(span.start)}", end: "${at(span.end)}" }`;
  const OF_PODS = ['namespace', 'workload', 'pool', 'label:team', 'node-label:kubernetes.io/hostname'];
  // For each level: the level of the totals that it adds up to, and its keys.
  const LEVELS = {
    NODE: [
      'CLUSTER',
      ['pool', 'node-label:kubernetes.io/hostname', 'node-label:topology.kubernetes.io/zone'],
    ],
    NAMESPACE: ['NAMESPACE', ['namespace', 'label:team']],
    WORKLOAD: ['NAMESPACE', OF_PODS],
    POD: ['NAMESPACE', OF_PODS],
    CLAIM: ['CLAIM', ['namespace', 'label:team']],
  };
  const METRICS =
    'cpu.usageCores memory.rssBytes network.transmitBytesPerSecond storage.usedBytes gpu.requestGpus';
  const cases = fc
    .constantFrom(...Object.keys(LEVELS))
    .chain((level) =>
      fc.tuple(fc.constant(level), fc.subarray(LEVELS[level][1], { minLength: 1, maxLength: 2 })),
    );

  await fuzzAsync(30, cases, fc.constantFrom(...METRICS.split(' ')), async ([level, keys], metric) => {
    const [resource, field] = level === 'CLAIM' ? ['storage', 'usedBytes'] : metric.split('.');
    const selection = `${resource} { ${field} { total } }`;
    const totalOf = (items) => sumBy(items, (item) => item[resource][field].total ?? 0);
    const groups = await groupsOf(fleet, `level: ${level}, ${by(keys)}, ${range}, first: 1000`, selection);
    const { metrics } = await cluster.get(
      `metrics(level: ${LEVELS[level][0]}, ${range}) { items { ${selection} } }`,
    );
    expect(totalOf(metrics.items)).toBeGreaterThan(0);
    expect(totalOf(Object.values(groups)) / totalOf(metrics.items)).toBeCloseTo(1, 4);
  });

  // No pod has this label. It is one that controllers generate, so it makes the server read every pod.
  const FROM_PODS = 'label:spark-exec-id';
  const usage =
    'cpu { usageCores { average max latest } } memory { workingSetBytes { total min } rssBytes { average } }';
  for (const keys of [['label:team', 'pool'], ['label:team'], ['label:app'], ['namespace', 'workload']]) {
    const read = (all) => groupsOf(fleet, `level: POD, ${by(all)}, ${range}, first: 1000`, usage);
    const fromPods = mapKeys(await read([...keys, FROM_PODS]), (_, values) => values.replace(/,null]$/, ']'));
    expect(await read(keys)).toEqual(nearly(fromPods));
  }

  const gpus = await groupsOf(
    fleet,
    `level: POD, by: ["label:team"], ${range}`,
    'gpu { requestGpus { average } }',
  );
  const averages = Object.values(gpus).map(({ gpu }) => gpu.requestGpus.average);
  const { totals } = await cluster.get(`totals(${range}) { gpu { requestGpus { average } } }`);
  expect(averages).toContain(0);
  expect(averages).not.toContain(null);
  expect(sum(averages)).toBeCloseTo(totals.gpu.requestGpus.average, 3);
});

test('each new round is added to what is cached, and a relabel applies from its round', async () => {
  const fleet = await startFleet();
  const prod = await fleet.cluster();
  const web = (team) => object('StatefulSet', 'web', { labels: { team } });
  for (const each of [web('front'), pod('web-0', { owner: 'StatefulSet/web' })]) prod.api.apply(each);
  prod.pods.a = (time) => [podStats('web-0', time, { memory: 1000 })];
  await prod.register();
  const read = async (field) =>
    mapValues(
      await groupsOf(fleet, `level: POD, by: ["label:team"], range: { start: "${at(T0)}" }`, field),
      (group) => Object.values(Object.values(group)[0])[0].values,
    );
  const [fromShares, fromPods] = [
    'memory { workingSetBytes { values } }',
    'storage { usedBytes { values } }',
  ];
  expect(await read(fromShares)).toEqual({ '["front"]': [1000] });
  const [used] = (await read(fromPods))['["front"]'];

  await prod.change((api) => api.apply(web('core')));
  await fleet.rounds();
  expect(await read(fromShares)).toEqual({ '["core"]': [null, 1000], '["front"]': [1000, null] });
  expect(await read(fromPods)).toEqual({ '["core"]': [null, used], '["front"]': [used, null] });

  // The rounds in the future are discarded, and the labels that they brought apply from the next real round.
  fleet.clock.jump(DAY);
  for (const team of ['brief', 'last']) {
    await prod.change((api) => api.apply(web(team)));
    await fleet.rounds();
  }
  fleet.clock.jump(-DAY);
  await fleet.rounds();
  expect(await read(fromPods)).toEqual({
    '["front"]': [used, null, null, null, null],
    '["core"]': [null, used, null, null, null],
    '["last"]': [null, null, null, null, used],
  });
});

test('recurring bare pods are one workload, a waiting pod has its limit, and a finished one needs none', async () => {
  const fleet = await startFleet();
  const prod = await fleet.cluster();
  const data = { labels: { team: 'data' }, limits: { memory: '1Mi' } };
  const task = { ...data, labels: { team: 'data', dag_id: 'etl' }, spec: { restartPolicy: 'Never' } };
  const pods = [pod('task-1', task), pod('task-2', task), pod('bare', data)];
  const done = pod('done', { namespace: 'lab', labels: data.labels, phase: 'Succeeded' });
  const containerStatuses = [{ name: 'main', state: { waiting: { reason: 'ImagePullBackOff' } } }];
  const waiting = { ...pod('waiting', data), status: { phase: 'Pending', containerStatuses } };
  for (const each of [...pods, done, waiting]) prod.api.apply(each);
  prod.pods.a = (time) => [
    ...pods.map(({ metadata }) => podStats(metadata.name, time, { memory: 1000 })),
    podStats('done', time, { namespace: 'lab', memory: 0 }),
  ];
  await prod.register();
  const read = async (keys, field) =>
    mapValues(
      await groupsOf(
        fleet,
        `level: POD, ${by(keys)}, range: { start: "${at(T0)}" }`,
        `memory { ${field} { average } }`,
      ),
      ({ memory }) => memory[field].average,
    );

  // These come from workloads' totals, from shares and from pods.
  for (const others of [[], ['pool'], ['label:spark-exec-id']])
    expect(await read(['workload', ...others], 'workingSetBytes')).toEqual({
      [JSON.stringify(['etl', ...others.map(() => null)])]: 2000,
      [JSON.stringify([null, ...others.map(() => null)])]: 1000,
    });
  expect(await read(['label:team'], 'limitBytes')).toEqual({ '["data"]': 4 * MIB });
});
