import type { RoundSummary } from '#core/storage';
import type { MetricFamily } from './families.js';
import type { FinishedRound } from './measurement.js';

const health = (words: string, help: string): MetricFamily => ({
  name: `kubetide_collection_${words}`,
  type: 'gauge',
  help,
});

export const UP = health('up', 'Whether a current round has collected any node: 1 or 0.');
export const LAST_SUCCESS = health('last_success_timestamp_seconds', 'When a round last collected a node.');
const EXPECTED = health('nodes_expected', 'The nodes that the round tried to read.');
const COLLECTED = health('nodes_collected', 'The nodes that the round read. Totals exclude the others.');
const DURATION = health('round_duration_seconds', 'How long the round took.');

type Outcome = Pick<RoundSummary, 'nodesExpected' | 'nodesCollected' | 'durationMs'>;

/** The families that have a value for each finished round. */
export const ROUND_FAMILIES: [MetricFamily, (round: Outcome) => number][] = [
  [UP, (round) => Number(round.nodesCollected > 0)],
  [EXPECTED, (round) => round.nodesExpected],
  [COLLECTED, (round) => round.nodesCollected],
  [DURATION, (round) => round.durationMs / 1000],
];

export function healthOf({
  nodesExpected,
  nodesCollected,
  startedAt,
  finishedAt,
}: FinishedRound): [MetricFamily, number][] {
  const outcome = { nodesExpected, nodesCollected, durationMs: finishedAt.getTime() - startedAt.getTime() };
  return ROUND_FAMILIES.map(([family, valueOf]) => [family, valueOf(outcome)]);
}
