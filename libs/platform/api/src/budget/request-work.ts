import { setMaxListeners } from 'node:events';
import { getHeapStatistics } from 'node:v8';
import { currentRequest, hasPriorityWork, type Release, type RequestScope } from '#platform/common';
import type { ApiError } from '../api-error.js';
import type { BudgetPools } from './budget-pools.js';
import type { FairPool, KeyId } from './fair-pool.js';
import { mutationOutcomeUnknown, REQUEST_ENDED, serverBusy, timedOut, tooManyFailures } from './refusals.js';
import { ReplyPacer } from './reply-pacer.js';

/** V8 collects garbage well before this fraction of the heap is used, so higher usage means too much live data. */
const MAX_HEAP_FRACTION = 0.85;
/** After this many reads, a request waits for its turn on each further read while a round is running. */
const UNPACED_READS = 32;
/** A healthy cluster responds sooner than this. */
const SLOW_CLUSTER_MS = 500;

const NOTHING_TO_RELEASE: Release = () => undefined;

/** One request's use of the budget, from its arrival until its client has the reply. */
export class RequestWork implements RequestScope {
  readonly reply: ReplyPacer;
  private readonly abortController = new AbortController();
  /** Each function releases something that the request holds, or cancels a wait for it. */
  private readonly cleanups = new Set<() => void>();
  private releaseRunning: Release | undefined;
  private deadline: NodeJS.Timeout;
  private isLarge = false;
  private readCount = 0;
  private failures = 0;
  private hasStartedMutation = false;
  private isAnswered = false;

  constructor(
    private readonly budget: BudgetPools,
    readonly key: KeyId,
  ) {
    setMaxListeners(0, this.signal);
    this.reply = new ReplyPacer(this, budget.limits.baseBytes, budget.memory.maxPerKey);
    this.deadline = this.stopAfter(budget.limits.deadlineMs);
  }

  get signal(): AbortSignal {
    return this.abortController.signal;
  }

  /**
   * The error with which the server stopped the request. It is null while the request runs, and if it was answered or
   * its client disconnected.
   */
  get refusal(): ApiError | null {
    return this.signal.aborted && this.signal.reason !== REQUEST_ENDED
      ? (this.signal.reason as ApiError)
      : null;
  }

  /** Waits until the request may run. Rejects if it is refused or ends first. */
  async admit(): Promise<void> {
    const { running, memory, limits } = this.budget;
    if (running.waitingFor(this.key) >= limits.waitingRequestsPerKey)
      this.refuse('This key has too many requests waiting.');
    else if (memory.heldBy(this.key) > memory.maxPerKey)
      this.refuse('This key has too many replies that it has not read.');
    this.releaseRunning = await this.hold(running, 1, 'Too many requests are running.');
  }

  /** Waits for the request's next slice of thread time. Rejects if the request has ended. */
  async takeTurn(): Promise<void> {
    this.signal.throwIfAborted();
    await new Promise<void>((resolve) => this.budget.turns.enqueue(this.key, this, resolve));
    // Reply sizes are only estimates, and rounds need memory too, so the real heap usage is checked.
    if (this.isLarge && getHeapStatistics().used_heap_size > MAX_HEAP_FRACTION * this.budget.limits.heapBytes)
      this.refuse("The server's memory is nearly full.");
    this.signal.throwIfAborted();
  }

  /** Whether this many bytes must be reserved from the budget. */
  needsMemoryFor(bytes: number): boolean {
    return bytes >= this.budget.limits.baseBytes;
  }

  /**
   * Reserves memory for an estimated size. The estimate is capped at half of a key's limit, so that even a very large
   * request can run when the key holds little else.
   */
  holdMemory(bytes: number): Promise<Release> {
    const { memory } = this.budget;
    if (!this.needsMemoryFor(bytes) && !this.signal.aborted) return Promise.resolve(NOTHING_TO_RELEASE);
    return this.takeMemory(Math.min(bytes, memory.maxPerKey / 2));
  }

  /** Reserves the whole amount, until it is released or the request ends. */
  async takeMemory(bytes: number): Promise<Release> {
    const release = await this.hold(
      this.budget.memory,
      Math.ceil(bytes),
      'Other large requests are using the memory that this one needs.',
    );
    this.isLarge = true;
    return release;
  }

  async startRead(fraction: number): Promise<Release> {
    const release = await this.hold(this.budget.reads, fraction);
    const beginsBatch = Math.ceil(this.readCount) < (this.readCount += fraction);
    if (beginsBatch && this.readCount > UNPACED_READS && hasPriorityWork()) await this.takeTurn();
    return release;
  }

  async runReport<Result>(make: () => Result | Promise<Result>): Promise<Result> {
    const release = await this.hold(this.budget.reports, 1);
    this.isLarge = true;
    try {
      return await make();
    } finally {
      release();
    }
  }

  /** Reserves a database connection. A statement can outlast its request, so only the returned function releases it. */
  async takeConnection(): Promise<Release> {
    const { connections } = this.budget;
    await this.take(connections, 1);
    return () => connections.release(this.key, 1);
  }

  /**
   * Waits for a cluster's reply. If that takes long, the request stops counting as running and counts only as memory,
   * so that an unresponsive cluster does not block other requests.
   */
  async awaitCluster<Result>(reply: Promise<Result>): Promise<Result> {
    const timer = setTimeout(() => {
      const { releaseRunning } = this;
      this.releaseRunning = undefined;
      if (releaseRunning)
        this.hold(this.budget.memory, this.budget.limits.baseBytes).then(releaseRunning, () => undefined);
    }, SLOW_CLUSTER_MS);
    return reply.finally(() => clearTimeout(timer));
  }

  /**
   * Stops the request if too many fields have failed. Each error takes kilobytes, and all are formatted without
   * yielding.
   */
  noteFailures(count: number, error: unknown): void {
    this.failures += count;
    const { limits } = this.budget;
    if (this.failures > limits.failedFields && !this.signal.aborted)
      this.stop('too_large', tooManyFailures(limits, error));
  }

  markMutationStarted(): void {
    this.hasStartedMutation = true;
  }

  /** Restarts the deadline. An export calls this, and so may run for as long as it makes progress. */
  renewDeadline(): void {
    if (!this.signal.aborted) this.deadline.refresh();
  }

  /** Releases everything but the memory of the finished reply, which the client now has a limited time to read. */
  startSending(bytes: number): void {
    if (this.signal.aborted) return;
    const { memory, limits } = this.budget;
    this.isAnswered = true;
    memory.add(this.key, bytes);
    this.cleanUp();
    this.addCleanup(() => memory.release(this.key, bytes));
    this.deadline = this.stopAfter(limits.deadlineMs + (1000 * bytes) / limits.minReadBytesPerSecond);
  }

  /** Aborts the request's remaining work, and releases everything that it holds. */
  end({ clientLeft = false } = {}): void {
    if (clientLeft && !this.isAnswered) this.stop('client_left', REQUEST_ENDED);
    else this.abort(REQUEST_ENDED);
  }

  /** Ends the request early with an error, and counts it under `reason`. */
  stop(reason: keyof BudgetPools['stopped'], error: ApiError): void {
    if (this.signal.aborted) return;
    this.budget.stopped[reason]++;
    this.abort(this.hasStartedMutation && error !== REQUEST_ENDED ? mutationOutcomeUnknown() : error);
  }

  private refuse(cause: string): void {
    this.stop('busy', serverBusy(this.budget.limits, cause));
  }

  private stopAfter(delayMs: number): NodeJS.Timeout {
    return setTimeout(() => this.stop('deadline', timedOut(this.budget.limits)), delayMs).unref();
  }

  private abort(reason: ApiError): void {
    this.abortController.abort(reason);
    this.cleanUp();
  }

  private cleanUp(): void {
    clearTimeout(this.deadline);
    for (const cleanup of this.cleanups) cleanup();
  }

  /** Registers a cleanup for the end of the request. Returns a function that runs it early. It runs at most once. */
  private addCleanup(cleanup: () => void): Release {
    const release = (): void => {
      if (this.cleanups.delete(release)) cleanup();
    };
    this.cleanups.add(release);
    if (this.signal.aborted) release();
    return release;
  }

  /** Takes an amount until it is released, or the request ends. */
  private async hold(pool: FairPool, amount: number, busyMessage?: string): Promise<Release> {
    await this.take(pool, amount, busyMessage);
    const release = this.addCleanup(() => pool.release(this.key, amount));
    this.signal.throwIfAborted();
    return release;
  }

  /**
   * Waits for an amount. With a `busyMessage`, the request is refused with that message after `maxWaitMs`. Otherwise it
   * waits until its deadline.
   */
  private async take(pool: FairPool, amount: number, busyMessage?: string): Promise<void> {
    this.signal.throwIfAborted();
    if (pool.tryTake(this.key, amount)) return;
    const timer = busyMessage
      ? setTimeout(() => this.refuse(busyMessage), this.budget.limits.maxWaitMs)
      : undefined;
    let stopWaiting = NOTHING_TO_RELEASE;
    await new Promise<void>((resolve, reject) => {
      const cancel = pool.request(this.key, amount, resolve);
      stopWaiting = this.addCleanup(() => {
        cancel();
        reject(REQUEST_ENDED);
      });
    }).finally(() => clearTimeout(timer));
    stopWaiting();
  }
}

/** See `RequestWork.awaitCluster`. Outside a request, it only waits. */
export const awaitCluster = <Result>(reply: Promise<Result>): Promise<Result> =>
  /** Returns the request that the calling code runs in, if there is one. */
  currentWork()?.awaitCluster(reply) ?? reply;

export function currentWork(): RequestWork | undefined {
  const scope = currentRequest();
  return scope instanceof RequestWork ? scope : undefined;
}
