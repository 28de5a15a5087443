// Builds the "(others)" rows, which add up the components that a ranking leaves out.
import { Level } from '#core/processing';
import { isSummable, OtherMatches, type LevelMatch } from '#core/query';
import { stepStart } from '#core/storage';
import { badInput } from '#platform/api';
import { isoTime } from '#platform/common';
import type { MetricsParameters } from '../parameters.js';
import type { MetricsLayout } from './metrics-layout.js';
import type { ClusterWindow } from './metrics-sources.js';
import type { Cell } from './table.js';

/** No Kubernetes object can have this name. */
const OTHERS = '(others)';

export function checkOthers({ level, metric, rankBy, step, by, summary, devices }: MetricsParameters): void {
  if (!rankBy || metric?.join() !== rankBy || !isSummable(rankBy))
    throw badInput('others needs one metric that can be added up, and the same one as rankBy.');
  if (level === Level.CLUSTER || step || by || summary || devices)
    throw badInput('others cannot be used with level CLUSTER, step, by, summary or devices.');
}

export async function othersRows(
  { history, window, timeline: open }: ClusterWindow,
  selection: { match: LevelMatch; metric: string; listed: number[] },
  { identity, level, labels }: MetricsLayout,
): Promise<Cell[][]> {
  const timeline = await open(window);
  const others = new OtherMatches({ ...selection, history, windowHistory: timeline });
  const [values, coverage] = await Promise.all([others.values(), timeline.coverage()]);
  const names: Record<string, string> = { cluster: history.cluster.name, [level.toLowerCase()]: OTHERS };
  const cells = Object.keys(identity).map((heading) => names[heading]);
  const noLabels = labels.header.map(() => null);
  return values.flatMap((value, index) =>
    value === null
      ? []
      : [[isoTime(stepStart(timeline.window, index)), ...cells, value, coverage[index], ...noLabels]],
  );
}
