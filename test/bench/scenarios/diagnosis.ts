import { join } from 'node:path';
import { SimulatedCluster, type ClusterOptions } from '#simulator';
import { findingsFor, namesTrueCause, type Ask } from '../diagnosis/trials.js';
import { dataFolder, loadOnce } from '../harness/folders.js';
import { formatNumber, NO_TARGET, progress, verdict, type Table } from '../harness/report.js';
import { HOUR, MINUTE, rangeOf } from '../harness/time.js';
import { lastOfPast, loadDay, loadPast, PAST_ENDS_AT, servePast } from '../loading/past.js';
import type { Options } from '../options.js';

const MIN_TRIALS = 200;
const FAULT_NODES = 48;
const FAULT_HOURS = 5;
const BASELINE_HOURS = 2;
const LEVELS = ['CONTAINER', 'POD', 'WORKLOAD', 'NODE', 'NAMESPACE', 'CLUSTER'];

const percent = (count: number, total: number): string => `${formatNumber((100 * count) / total)}%`;

/** Measures how often a diagnosis names the cause of a simulated fault, and how long one takes in a large cluster. */
export async function diagnosis(options: Options): Promise<Table[]> {
  return [await accuracy(options), await latency(options)];
}

async function accuracy({ seed = 1, keep, profile }: Options): Promise<Table> {
  const from = PAST_ENDS_AT - FAULT_HOURS * HOUR;
  const cluster: ClusterOptions = {
    name: 'faults',
    seed,
    nodes: FAULT_NODES,
    podsPerNode: 10,
    faults: { from, to: PAST_ENDS_AT },
  };
  const { faults, calmRanges } = new SimulatedCluster(cluster);
  if (Math.min(faults.length, calmRanges.length) < MIN_TRIALS)
    throw new Error(`Seed ${seed} has only ${faults.length} faults and ${calmRanges.length} calm ranges.`);

  const dataDir = join(dataFolder(keep, `faults-seed-${seed}`), 'kubetide');
  const spans = [{ start: from - BASELINE_HOURS * HOUR, end: PAST_ENDS_AT, intervalMs: MINUTE }];
  await loadOnce(dataDir, () =>
    loadPast('the faults', { dataDir, clusters: [cluster], spans, maintenanceAt: PAST_ENDS_AT }),
  );
  const { api, child } = await servePast(dataDir, profile);
  const ask: Ask = async <Data>(query: string, variables: object) =>
    (await api.ask<Data>(query, variables)).body;
  const {
    cluster: { id },
  } = await ask<{ cluster: { id: string } }>('{ cluster(name: "faults") { id } }', {});

  const results: { kind: string; place: number }[] = [];
  for (const fault of faults) {
    const findings = await findingsFor(ask, id, fault);
    const place = findings.findIndex((finding) => namesTrueCause(finding, fault)) + 1 || Infinity;
    if (place > 1)
      progress(`Missed ${fault.kind} of ${fault.culprit.name}. First: ${findings[0]?.summary ?? 'nothing.'}`);
    results.push({ kind: fault.kind, place });
  }
  let falseAlarms = 0;
  for (const calm of calmRanges) {
    const [finding] = await findingsFor(ask, id, calm);
    if (!finding) continue;
    progress(`In a calm range: ${finding.summary}`);
    falseAlarms++;
  }
  await child.stop();

  const within = (places: number, some = results) => some.filter(({ place }) => place <= places).length;
  const cells = (some: typeof results) => [
    String(some.length),
    ...[1, 3].map((places) => percent(within(places, some), some.length)),
    '',
  ];
  const kinds = [...new Set(results.map(({ kind }) => kind))].sort();
  const isAccurate = within(1) >= 0.85 * results.length && within(3) >= 0.95 * results.length;
  return {
    caption: `Where a diagnosis ranks the true cause of simulated faults, with seed ${seed}.`,
    columns: ['Range', 'Count', 'First', 'Top three', 'False findings', 'Target', 'Result'],
    rows: [
      ...kinds.map((kind) => [
        kind,
        ...cells(results.filter((result) => result.kind === kind)),
        ...NO_TARGET,
      ]),
      ['All faults', ...cells(results), ...verdict('85%, 95%', isAccurate)],
      [
        'Calm',
        String(calmRanges.length),
        '',
        '',
        percent(falseAlarms, calmRanges.length),
        ...verdict('≤ 5%', falseAlarms <= 0.05 * calmRanges.length),
      ],
    ],
  };
}

const LARGEST = `query ($level: Level!, $range: TimeRange) { cluster(name: "bench") {
  metrics(level: $level, range: $range, rankBy: { metric: MEMORY_REQUEST_BYTES }, first: 1) { items { component { id } } } } }`;
const DIAGNOSE = `query ($id: ID!, $range: TimeRange) { cluster(name: "bench") { component(id: $id) { diagnose(range: $range) { summary path } } } }`;

async function latency({ nodes = 500, messy, keep, profile }: Options): Promise<Table> {
  const folder = dataFolder(keep, `queries-${nodes}-nodes-${BASELINE_HOURS}-hours`, messy);
  const { api } = await servePast(await loadDay(folder, nodes, BASELINE_HOURS, messy), profile);
  const range = rangeOf(lastOfPast(30 * MINUTE));
  const rows: string[][] = [];
  for (const level of LEVELS) {
    const { body } = await api.ask<{ cluster: { metrics: { items: [{ component: { id: string } }] } } }>(
      LARGEST,
      {
        level,
        range: rangeOf(lastOfPast(MINUTE)),
      },
    );
    const time = async () =>
      (await api.ask(DIAGNOSE, { id: body.cluster.metrics.items[0].component.id, range })).ms;
    const [first, again] = [await time(), await time()];
    rows.push([
      level.toLowerCase(),
      formatNumber(first),
      formatNumber(again),
      ...verdict('< 300', first < 300),
    ]);
  }
  return {
    caption: `Latency in ms of a diagnosis of the last 30 minutes at ${nodes} nodes, for the component of each level that requests the most memory.`,
    columns: ['Level', 'First time', 'Again', 'Target', 'Result'],
    rows,
  };
}
