import { pick } from '../harness/statistics.js';
import { HOUR, MINUTE } from '../harness/time.js';
import { lastOfPast } from '../loading/past.js';
import { LEVELS, type Place } from './components.js';
import { CPU, CPU_AND_MEMORY, FOUR_RESOURCES, MEMORY } from './figures.js';
import * as graphql from './graphql.js';
import * as promql from './promql.js';

/** A question for kubetide and the peers alike. */
export interface Case {
  name: string;
  /** The target: how many times faster than the faster peer. */
  leastSpeedUp: number;
  ranking?: boolean;
  /** Where it is about one component, a random one each time. */
  draw(): { ours: graphql.AskKubetide; theirs: promql.AskPeer };
}

export function historyCases(places: Place[]): Case[] {
  const span = lastOfPast(HOUR);
  const sets = Object.entries({ 'CPU and memory': CPU_AND_MEMORY, 'four resources': FOUR_RESOURCES });
  return LEVELS.flatMap((level) =>
    sets.map(([name, all]) => ({
      name: `Last hour of a ${level}, ${name}`,
      leastSpeedUp: 1,
      draw() {
        const place = pick(places);
        const figures = all.filter(({ resource }) => level !== 'container' || resource !== 'network');
        return {
          ours: graphql.history(level, place, span, figures),
          theirs: promql.history(level, place, span, figures),
        };
      },
    })),
  );
}

export function overviewCases(cluster: string, hours: number): Case[] {
  // An hour that ended on a multiple of ten minutes would be kubetide's best case, with no single rounds to read.
  const earlierMs = hours === 1 ? 4 * MINUTE : 0;
  const { start, end } = lastOfPast(hours * HOUR);
  const span = { start: start - earlierMs, end: end - earlierMs };
  const rankings = Object.entries({ 'working set': MEMORY, CPU }).map(([name, figure]) => ({
    name: `Top 10 pods by ${name}, ${hours} h`,
    leastSpeedUp: 3,
    ranking: true,
    draw: () => ({
      ours: graphql.topTen(cluster, 'POD', span, figure),
      theirs: promql.topTenPods(span, figure),
    }),
  }));
  const byNamespace = {
    name: `Usage by namespace, ${hours} h`,
    leastSpeedUp: 3,
    draw: () => ({
      ours: graphql.byNamespace(cluster, span, CPU_AND_MEMORY),
      theirs: promql.byNamespace(span, CPU_AND_MEMORY),
    }),
  };
  return [...rankings, byNamespace];
}
