import { range, shuffle } from 'es-toolkit';
import { pick } from '../harness/statistics.js';
import { HOUR, MINUTE, type Span } from '../harness/time.js';
import { lastOfPast } from '../loading/past.js';
import { LEVELS, type ContainerPath } from './components.js';
import { CPU, CPU_AND_MEMORY, FOUR_RESOURCES, MEMORY } from './metrics.js';
import * as graphql from './graphql.js';
import * as promql from './promql.js';

/** A query that both kubetide and the peers answer. */
export interface QueryCase {
  name: string;
  ranking?: boolean;
  /**
   * Whether the answers agree only if no node or pod comes or goes. The peers repeat a series for five minutes after it
   * ends, spread a rate over the whole range, and count a short-lived pod's average in full.
   */
  needsSteadyCluster: boolean;
  /** Builds the requests. A query about one component picks a random one each time. */
  draw(): { ours: graphql.AskKubetide; theirs: promql.AskPeer };
}

export function historyCases(paths: ContainerPath[]): QueryCase[] {
  const span = lastOfPast(HOUR);
  const sets = Object.entries({ 'CPU and memory': CPU_AND_MEMORY, 'four resources': FOUR_RESOURCES });
  return LEVELS.flatMap((level) =>
    sets.map(([name, all]) => ({
      name: `Last hour of a ${level}, ${name}`,
      needsSteadyCluster: level === 'cluster',
      draw() {
        const path = pick(paths);
        const metrics = all.filter(({ resource }) => level !== 'container' || resource !== 'network');
        return {
          ours: graphql.history(level, path, span, metrics),
          theirs: promql.history(level, path, span, metrics),
        };
      },
    })),
  );
}

/** Each end of a range that never repeats moves by fewer minutes than this, which gives more ranges than there are runs. */
const SHIFTS = 25;

/** Returns a function that gives the range of each run. */
function spansOf(hours: number, repeats: boolean): () => Span {
  const { start, end } = lastOfPast(hours * HOUR);
  if (repeats) {
    // An hour that ended on a multiple of ten minutes would be kubetide's best case, with no single rounds to read.
    const earlierMs = hours === 1 ? 4 * MINUTE : 0;
    return () => ({ start: start - earlierMs, end: end - earlierMs });
  }
  const shifts = shuffle(range(SHIFTS ** 2));
  return () => {
    const shift = shifts.pop() ?? 0;
    return { start: start - (shift % SHIFTS) * MINUTE, end: end - Math.floor(shift / SHIFTS) * MINUTE };
  };
}

/** Unless `repeats` is set, no range is asked for twice, so that no system can reuse an answer. */
export function overviewCases(
  cluster: string,
  hours: number,
  { repeats }: { repeats: boolean },
): QueryCase[] {
  const overview = (name: string, ask: (span: Span) => ReturnType<QueryCase['draw']>) => {
    const nextSpan = spansOf(hours, repeats);
    return { name: `${name}, ${hours} h`, draw: () => ask(nextSpan()) };
  };
  const rankings = Object.entries({ 'working set': MEMORY, CPU }).map(([name, metric]) => ({
    ...overview(`Top 10 pods by ${name}`, (span) => ({
      ours: graphql.topTen(cluster, 'POD', span, metric),
      theirs: promql.topTenPods(span, metric),
    })),
    ranking: true,
    needsSteadyCluster: metric.counter !== undefined,
  }));
  const byNamespace = overview('Usage by namespace', (span) => ({
    ours: graphql.byNamespace(cluster, span, CPU_AND_MEMORY),
    theirs: promql.byNamespace(span, CPU_AND_MEMORY),
  }));
  return [...rankings, { ...byNamespace, needsSteadyCluster: true }];
}
