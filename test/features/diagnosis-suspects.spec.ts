import { beforeAll, expect, test } from '@jest/globals';
import { memory } from '#core/processing';
import { Calendar, Catalog, TotalReader } from '#core/storage';
import { iso, useFleets } from '../support/fleet.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { MIB } from '../support/objects.js';
import { clusterWithPast, HOUR, statisticsOf, upkeep } from '../support/past.js';

const startFleet = useFleets();
const nodes = Array.from({ length: 16 }, (_, index) => `node-${index}`);
/** In minutes. The first is in an hour that has only blocks, and the second in one that is still open. */
const RANGES = { sealed: [80, 100], open: [260, 280] };
let fleet, prod;

/**
 * One pod is near its limit for a single round of each range. Twelve others use more over the whole hour, and two have
 * higher peaks, but only outside the range.
 */
function memoryOf(index, minute) {
  const isInRange = minute % 60 >= 20 && minute % 60 < 40;
  if (index === 15) return minute === 90 || minute === 270 ? 950 : 100;
  if (index < 2) return minute % 60 === 50 ? 990 : 100;
  return index < 14 && !isInRange ? 700 : 100;
}

beforeAll(async () => {
  fleet = await startFleet({ keep: true, intervalMs: 10 * MINUTE });
  const podsAt = (time) =>
    nodes.map((node, index) => ({
      name: `agent-${index}`,
      node,
      workload: 'agent',
      memory: memoryOf(index, (time - T0) / MINUTE) * MIB,
      limit: 1000 * MIB,
    }));
  prod = await clusterWithPast(fleet, { nodes, podsAt });
  await prod.live(T0, T0 + 4 * HOUR + 50 * MINUTE, 10 * MINUTE);
  await upkeep(fleet);
});

test.each(Object.keys(RANGES))(
  'a workload on many nodes has the finding of its worst pod, in an hour that is %s',
  async (hour) => {
    const [start, end] = RANGES[hour].map((minute) => iso(minute));
    const diagnose = async (level, name) => {
      const { components } =
        await prod.get(`components(level: ${level}, filter: { name: "${name}" }, first: 1) {
        items { diagnose(range: { start: "${start}", end: "${end}" }) { metric during component { name } } } }`);
      return components.items[0].diagnose;
    };
    const finding = { metric: 'MEMORY_USAGE_OF_LIMIT', during: 0.95, component: { name: 'agent-15' } };
    expect(await diagnose('POD', 'agent-15')).toContainEqual(finding);
    expect(await diagnose('WORKLOAD', 'agent')).toContainEqual(finding);
  },
);

test.each(Object.keys(RANGES))(
  'the statistics that choose suspects are those of the samples, in an hour that is %s',
  async (hour) => {
    const [start, end] = RANGES[hour].map((minute) => T0 + minute * MINUTE);
    const [span, clusterId] = [{ start, end }, Number(prod.id)];
    const [calendar, catalog, totals] = [Calendar, Catalog, TotalReader].map((type) =>
      fleet.app.nest.get(type),
    );
    const source = { clusterId, resource: memory, storedForms: await calendar.storedForms(clusterId, span) };
    const pods = await catalog.inNameOrder(
      { cluster: { id: clusterId, visibleNamespaces: null }, level: 'POD' },
      100,
    );

    const field = memory.storedField('workingSetBytes');
    const statistics = ['AVERAGE', 'MAX'];
    const read = await totals.readEach(
      source,
      span,
      pods,
      statistics.map((statistic) => ({ field, statistic })),
    );
    const inRange = prod.samples.filter(({ time }) => time >= start && time < end);
    for (const { id, name } of pods) {
      const own = inRange.filter((sample) => sample.name === name);
      const expected = statisticsOf(own.map((sample) => ({ ...sample, value: sample.memory })));
      expect(statistics.map((by, index) => read[index].of(id).get(by))).toEqual([
        expected.AVERAGE,
        expected.MAX,
      ]);
    }
  },
);
