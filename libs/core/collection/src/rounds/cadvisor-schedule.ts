import { crc32 } from 'node:zlib';
import { CadvisorMode } from '#core/clusters';
import type { NodeFacts } from '#core/processing';

const LONGEST_PERIOD_MS = 5 * 60_000;
/** In the mode AUTO, a round reads about this many nodes, or more if the longest period requires it. */
const NODES_PER_ROUND = 50;
/** Values are repeated for this many rounds after the next read was due. The half allows for a late round. */
export const GRACE_ROUNDS = 2.5;

/** Decides in which rounds each node's cAdvisor metrics are read. A round's number counts slots since the epoch. */
export class CadvisorSchedule {
  /** The number of rounds from one read of a node to the next. */
  readonly period: number;
  /** How long a node's values are repeated after a read. */
  readonly maxAgeMs: number;

  constructor(
    private readonly mode: CadvisorMode,
    nodeCount: number,
    intervalMs: number,
  ) {
    const longest = Math.floor(LONGEST_PERIOD_MS / intervalMs);
    const periods = {
      AUTO: Math.min(Math.ceil(nodeCount / NODES_PER_ROUND), longest),
      EVERY_ROUND: 1,
      EVERY_5_MINUTES: longest,
      OFF: 1,
    };
    this.period = Math.max(1, periods[mode]);
    this.maxAgeMs = mode === CadvisorMode.OFF ? 0 : (this.period + GRACE_ROUNDS) * intervalMs;
  }

  /** Whether the node is read at all. Windows and virtual nodes have no cgroups. */
  covers({ windows, virtual }: NodeFacts): boolean {
    return this.mode !== CadvisorMode.OFF && !windows && !virtual;
  }

  /**
   * Each node has a fixed turn, which is the same on every replica. A node whose last read was a whole period ago has
   * missed its turn, and is due too.
   */
  isDue(node: NodeFacts, round: number, lastRound = round): boolean {
    const isItsTurn = (round + crc32(node.name)) % this.period === 0;
    return this.covers(node) && (isItsTurn || round - lastRound >= this.period);
  }
}
