import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { DataSource } from 'typeorm';
import { Clock, HOUR_MS, Log } from '#platform/config';
import { isDatabaseOutage } from '#platform/database';
import { CredentialCipher } from '#platform/secrets';
import { MessageComposer } from '../formats/message-composer.js';
import { toMessageContent } from '../formats/message-content.js';
import { moveFutureTimesBack, sweepIdleGroups } from '../outbox/backlog.js';
import { ReceiverOwners } from '../receivers/receiver-owners.js';
import { storedTarget } from '../receivers/receiver-target.js';
import { UNREADABLE_ADDRESS } from '../receivers/receiver.entity.js';
import { REQUEST_LIMIT_MS } from './post-json.js';
import { DeliveryAttempts, type DeliveryAttempt } from './delivery-attempts.js';
import { ReceiverClient } from './receiver-client.js';

const TICK_MS = 3000;
/**
 * How long shutdown waits for a message in flight. The receiver may already have it, and another replica would send it
 * again.
 */
const GRACE_MS = 5000;

/** Sends the outbox's messages. Receivers are served in parallel, and each gets one message at a time. */
@Injectable()
export class NotificationSender implements OnModuleDestroy {
  /** The send loops in progress, by receiver id. */
  private readonly runs = new Map<number, Promise<void>>();
  private readonly stopping = new AbortController();
  private readonly gracePeriodOver = new AbortController();
  /** Starts at Infinity, because the clock may have been set back while this replica was stopped. */
  private lastCheckedAt = Infinity;

  constructor(
    private readonly dataSource: DataSource,
    private readonly attempts: DeliveryAttempts,
    private readonly composer: MessageComposer,
    private readonly client: ReceiverClient,
    private readonly owners: ReceiverOwners,
    private readonly cipher: CredentialCipher,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  @Interval('notifications', TICK_MS)
  async tick(): Promise<void> {
    if (this.composer.ready) await this.startRuns().catch(this.logFailure);
  }

  @Interval(HOUR_MS)
  async sweep(): Promise<void> {
    await sweepIdleGroups(this.dataSource.manager, this.clock.now()).catch(this.logFailure);
  }

  /** Resolves when every due message has been sent or has failed. */
  async deliverDue(): Promise<void> {
    // A run in progress may have made its last check before the newest entries were queued.
    const earlier = [...this.runs.values()];
    await this.startRuns();
    await Promise.all(earlier);
    if (earlier.length > 0) await this.startRuns();
    await Promise.all(this.runs.values());
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    const timer = setTimeout(() => this.gracePeriodOver.abort(), GRACE_MS);
    await Promise.all(this.runs.values());
    clearTimeout(timer);
  }

  private async startRuns(): Promise<void> {
    const now = this.clock.now();
    if (now < this.lastCheckedAt) await moveFutureTimesBack(this.dataSource.manager, now);
    this.lastCheckedAt = now;
    for (const id of await this.attempts.dueReceivers()) {
      if (this.runs.has(id)) continue;
      const run = this.run(id).catch(this.logFailure);
      this.runs.set(
        id,
        run.finally(() => this.runs.delete(id)),
      );
    }
  }

  private async run(receiverId: number): Promise<void> {
    while (!this.stopping.signal.aborted) {
      const attempt = await this.attempts.take(receiverId);
      if (!attempt) return;
      await this.deliver(attempt);
    }
  }

  private async deliver(attempt: DeliveryAttempt): Promise<void> {
    const { receiver, key, clusterName, entries } = attempt;
    const target = storedTarget(receiver, this.cipher);
    if (!target) return this.attempts.fail(attempt, { message: `The stored URL ${UNREADABLE_ADDRESS}` });
    const refusal = await this.owners.refusal(receiver);
    if (refusal) return this.attempts.fail(attempt, refusal);

    const { signal } = this.gracePeriodOver;
    const content = toMessageContent({ id: key.clusterId, name: clusterName }, entries);
    for (const [index, body] of this.composer.compose(receiver.kind, receiver.name, content).entries()) {
      // If this replica was paused meanwhile, another may have taken the lease and sent the message.
      const isLate = performance.now() - attempt.takenAt > REQUEST_LIMIT_MS;
      if ((index > 0 || isLate) && !(await this.attempts.extend(attempt))) return;
      const failure = await this.client.post(target, body, { ofOperator: receiver.scope !== null, signal });
      if (failure)
        return signal.aborted ? this.attempts.abandon(attempt) : this.attempts.fail(attempt, failure);
    }
    await this.attempts.succeed(attempt);
  }

  /** Database outages are logged at debug level, because the collector already reports them, and less often. */
  private readonly logFailure = (error: unknown): void => {
    const quiet = this.stopping.signal.aborted || isDatabaseOutage(error);
    this.log[quiet ? 'debug' : 'error']({ err: error }, 'Delivery of alerts will be retried');
  };
}
