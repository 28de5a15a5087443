import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { waitingReplies } from '#platform/kubernetes';
import { waitAtMost } from '../timing.js';
import { ReadLimit, USUAL_READS, type ReadOutcome } from './read-limit.js';

const USUAL_READS_PER_PROCESS = 128;
const EXTRA_READS_PER_PROCESS = 256;

/** A cluster that can be read in the time of this many slow reads, or 10 s by default, needs no extra reads. */
const UNHURRIED_SLOW_READS = 10;

/** With this many replies waiting to be processed, it is kubetide that makes reads slow, and more would only wait too. */
const BACKLOG_REPLIES = 16;

/** Starts a read, and resolves when it has ended or has become slow. */
async function readUntilSlow(
  read: (onThrottled: () => void) => Promise<boolean>,
  outcome: ReadOutcome,
  slowReadMs: number,
  backlog: () => number,
): Promise<{ reading: Promise<void>; isThrottled: boolean }> {
  const startedAt = performance.now();
  let latencyMs = Infinity;
  let isThrottled = false;
  const reading = read(() => {
    isThrottled = true;
    outcome.throttled();
  }).then((wasRead) => {
    if (wasRead) latencyMs = performance.now() - startedAt;
  });
  let hasEnded: boolean;
  do hasEnded = await waitAtMost(reading, slowReadMs);
  while (!hasEnded && backlog() >= BACKLOG_REPLIES);
  outcome.ended(latencyMs);
  return { reading, isThrottled };
}

/** Limits how many nodes are read at once. Proxied requests bypass API Priority and Fairness, so there is no other limit. */
@Injectable()
export class ReadPool {
  /** Returns the number of replies that are waiting to be processed. */
  readonly backlog = waitingReplies;
  private readonly usual = pLimit(USUAL_READS_PER_PROCESS);
  /** Reads above a cluster's usual limit queue here, so that a large cluster takes no places from the others. */
  private readonly extra = pLimit(EXTRA_READS_PER_PROCESS);

  /**
   * Reads one cluster's nodes, starting in the order given. A read that outlasts `slowReadMs` continues, but no
   * longer counts against the limits. Waits for every read to end, and then rejects with the first failure, if any.
   */
  async readAll<Node>(
    nodes: readonly Node[],
    slowReadMs: number,
    /** Resolves with whether the node was read, and calls `onThrottled` for each reply of 429. */
    read: (node: Node, onThrottled: () => void) => Promise<boolean>,
    /** Each read waits for this, before it takes a place that another cluster could use. */
    whenAllowed?: () => Promise<unknown>,
  ): Promise<void> {
    const cluster = pLimit(USUAL_READS);
    const limit = new ReadLimit(
      nodes.length,
      UNHURRIED_SLOW_READS * slowReadMs,
      this.backlog,
      (concurrency) => {
        cluster.concurrency = concurrency;
      },
    );
    const reads: Promise<unknown>[] = [];
    let usualReads = 0;

    const readInTurn = async (node: Node): Promise<void> => {
      if (whenAllowed) await whenAllowed();
      const isUsual = usualReads < USUAL_READS;
      if (isUsual) usualReads++;
      const { reading, isThrottled } = await (isUsual ? this.usual : this.extra)(() =>
        readUntilSlow((onThrottled) => read(node, onThrottled), limit.start(), slowReadMs, this.backlog),
      );
      if (isUsual) usualReads--;
      reads.push(reading);
      // A read that waits for Retry-After keeps its place in the cluster, so that no other is sent meanwhile.
      if (isThrottled) await Promise.allSettled([reading]);
    };

    await cluster.map(nodes, readInTurn);
    await Promise.allSettled(reads);
    await Promise.all(reads);
  }
}
