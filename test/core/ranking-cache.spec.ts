import { expect, jest, test } from '@jest/globals';
import { DataSource } from 'typeorm';
import { Scanner } from '../../libs/core/storage/src/reading/scanner.js';
import { iso, useFleets } from '../support/fleet.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { clusterWithPast, DAY, HOUR, statisticsOf, upkeep } from '../support/past.js';

const startFleet = useFleets();

/** Returns the names of the pods with the largest working set, between two numbers of minutes after T0. */
async function leaders(cluster, [from, to], by = 'AVERAGE') {
  const { metrics } =
    await cluster.get(`metrics(level: POD, range: { start: "${iso(from)}", end: "${iso(to)}" },
    rankBy: { metric: MEMORY_WORKING_SET_BYTES, by: ${by} }, first: 2) { items { component { name } } }`);
  return metrics.items.map(({ component }) => component.name);
}

/** Returns what `leaders` should, from the samples themselves. */
function expectedLeaders({ samples }, [from, to], by) {
  const inRange = samples.filter(({ time }) => time >= T0 + from * MINUTE && time < T0 + to * MINUTE);
  const valueOf = (pod) =>
    statisticsOf(
      inRange.filter(({ name }) => name === pod).map((sample) => ({ ...sample, value: sample.memory })),
    )[by];
  return [...new Set(inRange.map(({ name }) => name))].sort((a, b) => valueOf(b) - valueOf(a)).slice(0, 2);
}

// Digests are read only for a cluster with several nodes.
test.each([1, 6])(
  'rankings of %i nodes stay exact while their range moves over the same rollups',
  async (count) => {
    const fleet = await startFleet({ intervalMs: 5 * MINUTE });
    const nodes = [...'abcdef'].slice(0, count);
    const podsAt = (time) => {
      const minute = (time - T0) / MINUTE;
      return [
        ...[1, 2, 3, 4, 5, 6].map((n) => ({ name: `steady-${n}`, node: nodes[n % count], memory: 100 * n })),
        // There is one of these in each hour, and it is gone before the hour's second half.
        ...(minute % 60 < 20
          ? [{ name: `brief-${Math.floor(minute / 60)}`, node: 'a', memory: 1000 + minute }]
          : []),
      ];
    };
    const prod = await clusterWithPast(fleet, { nodes, podsAt });
    // The third hour is sealed but still has its frames.
    await prod.live(T0, T0 + 3.75 * HOUR, 5 * MINUTE);
    await upkeep(fleet);

    for (const by of ['AVERAGE', 'MAX', 'LATEST']) {
      for (const from of [165, 145, 125, 105, 70, 45, 5]) {
        for (const range of [180, 185, 215].map((to) => [from, to]))
          expect([range, await leaders(prod, range, by)]).toEqual([range, expectedLeaders(prod, range, by)]);
      }
    }
    const reads = jest.spyOn(fleet.app.nest.get(Scanner), 'rollups');
    expect(await leaders(prod, [10, 215])).toEqual(expectedLeaders(prod, [10, 215], 'AVERAGE'));
    expect(reads).not.toHaveBeenCalled();
  },
);

test('a ranking loses its expired pods as soon as retention has deleted them', async () => {
  const fleet = await startFleet({ intervalMs: 10 * MINUTE, retentionDays: 1 });
  const podsAt = (time) => [
    { name: 'web', node: 'a', memory: 100 },
    { name: 'db', node: 'a', memory: 200 },
    ...(time < T0 + HOUR ? [{ name: 'job', node: 'a', memory: 300 }] : []),
  ];
  const prod = await clusterWithPast(fleet, { podsAt });
  for (const start of [T0, T0 + DAY]) await prod.live(start, start + 2 * HOUR, 10 * MINUTE);
  expect(await leaders(prod, [0, 60])).toEqual(['job', 'db']);

  const dataSource = fleet.app.nest.get(DataSource);
  const query = dataSource.query.bind(dataSource);
  let meanwhile;
  jest.spyOn(dataSource, 'query').mockImplementation(async (text, ...others) => {
    if (text.includes('SET has_samples = false')) meanwhile = await leaders(prod, [0, 60]);
    return query(text, ...others);
  });
  await upkeep(fleet, T0 + 3 * DAY);
  expect(meanwhile).toEqual(['db', 'web']);
});
