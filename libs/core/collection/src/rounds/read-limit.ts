import { clamp, median } from 'es-toolkit';

/** Every round starts with this limit. Only a reply of 429 takes it lower. */
export const USUAL_READS = 32;
const FEWEST_READS = 4;
const MOST_READS = 256;

/** Reads that take this many times longer than at the usual limit are waiting in a queue somewhere. */
const QUEUED_LATENCY_RATIO = 1.5;
/** If this share of the limit has arrived and is waiting to be processed, more reads would only wait too. */
const MAX_WAITING_SHARE = 1 / 4;
/** After the limit has been lowered, this many batches pass before it is raised again. */
const BATCHES_BEFORE_RAISING = 8;

/** Reports how one read went. */
export interface ReadOutcome {
  /** The server answered with 429. */
  throttled: () => void;
  /** `ms` is Infinity for a read that failed or is slow. */
  ended: (ms: number) => void;
}

/**
 * Decides how many of a cluster's nodes are read at once in one round. It looks at the median latency of each batch,
 * which is as many reads as the limit. The latency includes processing and storing, so it rises when either the API
 * server or kubetide has no room for more.
 */
export class ReadLimit {
  private limit = USUAL_READS;
  private batch: number[] = [];
  private usualMs = Infinity;
  private batchesToWait = 0;

  constructor(
    private unstarted: number,
    /** The limit goes above the usual one only while the remaining nodes would take longer than this. */
    private readonly unhurriedMs: number,
    private readonly waitingReplies: () => number,
    private readonly onChange: (limit: number) => void,
  ) {}

  /** A read counts only if it started under the current limit, so that one overload lowers the limit once. */
  start(): ReadOutcome {
    this.unstarted--;
    const { batch } = this;
    return {
      throttled: () => {
        if (batch === this.batch) this.lower(Math.max(FEWEST_READS, this.limit / 2));
      },
      ended: (ms) => {
        if (batch === this.batch && batch.push(ms) >= this.limit) this.adjust(median(batch.splice(0)));
      },
    };
  }

  private adjust(latencyMs: number): void {
    const { limit } = this;
    if (limit <= USUAL_READS) this.usualMs = latencyMs;
    else if (latencyMs > this.usualMs * QUEUED_LATENCY_RATIO) {
      // The same number of reads each second needs only this limit once the queue is gone. A slow read has no
      // latency to go by, so one batch at most halves the limit.
      this.lower(Math.max(USUAL_READS, limit / 2, (limit * this.usualMs) / latencyMs));
      return;
    }
    if (this.batchesToWait-- > 0 || latencyMs === Infinity) return;
    const isHurried = (this.unstarted / limit) * latencyMs > this.unhurriedMs;
    const canKeepUp = this.waitingReplies() < MAX_WAITING_SHARE * limit;
    const raised = clamp(2 * limit, limit < USUAL_READS ? USUAL_READS : MOST_READS);
    if (raised > limit && ((isHurried && canKeepUp) || limit < USUAL_READS)) this.change(raised);
  }

  private lower(limit: number): void {
    this.batchesToWait = BATCHES_BEFORE_RAISING;
    this.change(Math.ceil(limit));
  }

  private change(limit: number): void {
    this.limit = limit;
    this.batch = [];
    this.onChange(limit);
  }
}
