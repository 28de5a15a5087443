import { measure, warmUp } from '../harness/interleave.js';
import { formatNumber, NO_TARGET, verdict, type Table } from '../harness/report.js';
import { median } from '../harness/statistics.js';
import { floorTo, HOUR, MINUTE } from '../harness/time.js';
import type { Options } from '../options.js';
import { startFleet, type Fleet } from '../wide/fleets.js';

const TARGET_MS = 100;

const ofDay = (by: string, selection: string): string =>
  `{ groups(level: POD, by: ["${by}"], range: { last: "24h" }, step: "1h", rankBy: { metric: CPU_USAGE_CORES }) {
    totalCount items { values ${selection} } } }`;

const USAGE = 'cpu { usageCores { average values } } memory { workingSetBytes { average values } }';
const BY_TEAM = ofDay('label:team', USAGE);
const QUERIES = {
  'CPU and memory by team': BY_TEAM,
  'CPU and memory by pool': ofDay('pool', USAGE),
  'CPU and memory by workload': ofDay('workload', USAGE),
  'RSS by team, from every pod': ofDay('label:team', 'memory { rssBytes { average values } }'),
};

/**
 * A day is read from the samples of its first and last hour, and from the rollups between them. A rollup's size does
 * not depend on its rounds, so those hours get only one each, which shortens the loading.
 */
function spansOfDay(intervalMs: number) {
  const end = floorTo(Date.now(), intervalMs);
  const thisHour = floorTo(end, HOUR);
  return [
    { start: end - 24 * HOUR, end: thisHour - 23 * HOUR, intervalMs },
    { start: thisHour - 23 * HOUR, end: thisHour, intervalMs: HOUR },
    { start: thisHour, end, intervalMs },
  ];
}

async function nextRound({ child, database }: Fleet): Promise<void> {
  const finished = async () => (await database.rounds()).filter(({ finishedAt }) => finishedAt).length;
  const before = await finished();
  await child.waitFor('to finish a round', 5 * MINUTE, async () => (await finished()) > before);
}

/** Measures a day of one large cluster in groups, while it is being collected. */
export async function groups({ interval = MINUTE, rounds = 3, ...options }: Options): Promise<Table[]> {
  const fleet = await startFleet('nodes', options, spansOfDay(interval));
  const rows = [];
  for (const [name, query] of Object.entries(QUERIES)) {
    const first = await fleet.api.ask<{ groups: { totalCount: number } }>(query);
    const requests = () => [() => fleet.api.ask(query)];
    await warmUp(requests);
    const [repeated = NaN] = (await measure(requests)).medians;
    rows.push({
      name,
      query,
      count: first.body.groups.totalCount,
      first: first.ms,
      repeated,
      fresh: [] as number[],
    });
  }
  for (let round = 0; round < rounds; round++) {
    await nextRound(fleet);
    for (const { query, fresh } of rows) fresh.push((await fleet.api.ask(query)).ms);
  }
  return [
    {
      caption: `The last 24 hours of ${fleet.description} in hourly steps, in ms. The target is for the last two columns of times.`,
      columns: ['Query', 'Groups', 'First request', 'After a new round', 'Repeated', 'Target', 'Result'],
      rows: rows.map(({ name, query, count, first, repeated, fresh }) => [
        name,
        ...[count, first, median(fresh), repeated].map(formatNumber),
        ...(query === BY_TEAM
          ? verdict(`< ${TARGET_MS}`, Math.max(median(fresh), repeated) < TARGET_MS)
          : NO_TARGET),
      ]),
    },
  ];
}
