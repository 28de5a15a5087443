import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { z } from 'zod';
import { duration } from '#platform/config/light';
import { cleanUp, exitAfterCleanUp } from './harness/cleanup.js';
import { describeMachine } from './harness/machine.js';
import { progress, render } from './harness/report.js';
import type { Options } from './options.js';
import { advice } from './scenarios/advice.js';
import { alerts } from './scenarios/alerts.js';
import { clients } from './scenarios/clients.js';
import { diagnosis } from './scenarios/diagnosis.js';
import { fleet } from './scenarios/fleet.js';
import { groups } from './scenarios/groups.js';
import { growth } from './scenarios/growth.js';
import { ingest } from './scenarios/ingest.js';
import { large } from './scenarios/large.js';
import { placement } from './scenarios/placement.js';
import { promql } from './scenarios/promql.js';
import { queries } from './scenarios/queries.js';
import { real } from './scenarios/real.js';
import { relay } from './scenarios/relay.js';
import { sizing } from './scenarios/sizing.js';
import { wide } from './scenarios/wide.js';
import { FLEETS } from './wide/fleets.js';

const scenarios = {
  queries,
  promql,
  ingest,
  large,
  fleet,
  growth,
  alerts,
  advice,
  groups,
  placement,
  diagnosis,
  sizing,
  wide,
  clients,
  relay,
  real,
};
type Name = keyof typeof scenarios;
const names = Object.keys(scenarios) as Name[];
/** The peers need a fixed set of targets to scrape, and `real` uses no simulator. */
const NEVER_MESSY: Name[] = ['ingest', 'real'];

const parsedBy = (schema: z.ZodType<number>) => (text: string) => {
  const { data, error } = schema.safeParse(text);
  if (error) throw new InvalidArgumentError(error.issues[0]?.message ?? 'It is not valid.');
  return data;
};
const between = (least: number, most: number) => parsedBy(z.coerce.number().int().min(least).max(most));

const program = new Command('bench')
  .description('Compares kubetide with Prometheus and VictoriaMetrics. See docs/internals/benchmark.md.')
  .addArgument(new Argument('[scenarios...]', 'by default, all except real').choices(names))
  .option('--nodes <count>', 'nodes in each cluster', between(1, 10_000))
  .option('--clusters <count>', 'for fleet and sizing: clusters', between(2, 1000))
  .addOption(new Option('--fleet <name>', 'for wide: only this fleet').choices(Object.keys(FLEETS)))
  .option('--hours <count>', 'for queries, promql and growth: hours of history', between(2, 360))
  .option(
    '--rounds <count>',
    'for ingest, large, fleet, alerts, groups, placement, sizing, relay and real: rounds measured',
    between(1, 50),
  )
  .option(
    '--interval <duration>',
    'for ingest, fleet, alerts, sizing, clients and relay: time between rounds',
    parsedBy(duration),
  )
  .option('--seed <number>', 'for diagnosis: the seed of the faults', between(0, 2 ** 31))
  .option('--no-cadvisor', 'for ingest: read only summaries')
  .option('--messy', 'use messy clusters; not for ingest or real')
  .option('--minutes <count>', 'for real: record this long, and seal it', between(1, 60))
  .option('--database-url <url>', 'for sizing: an unused database on this machine, plain or distributed')
  .option(
    '--keep <folder>',
    'for queries, promql, growth, advice, groups and diagnosis: keep loaded data here, and reuse it in later runs',
  )
  .option('--profile <folder>', 'write a CPU profile of each kubetide server here')
  .parse();

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => void exitAfterCleanUp(130));
process.on('uncaughtException', (error) => void exitAfterCleanUp(1, error));

const options = program.opts<Options>();
const isPossible = (name: Name) => !options.messy || !NEVER_MESSY.includes(name);
const runsByDefault = (name: Name) =>
  name !== 'real' && (name !== 'promql' || process.env.KUBETIDE_TEST_PROMQL);
const chosen =
  program.args.length > 0
    ? (program.args as Name[])
    : names.filter((name) => runsByDefault(name) && isPossible(name));
if (!chosen.every(isPossible))
  program.error(
    `error: --messy cannot be used with ${NEVER_MESSY.join(', ')}, whose nodes must stay the same`,
  );
console.log(describeMachine());
for (const name of chosen) {
  progress(`Scenario ${name}`);
  console.log(render(name, await scenarios[name](options)));
  await cleanUp();
}
progress('Finished');
await exitAfterCleanUp(0);
