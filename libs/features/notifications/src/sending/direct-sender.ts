import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { Clock, Log } from '#platform/config';
import { CredentialCipher } from '#platform/secrets';
import { MessageComposer } from '../formats/message-composer.js';
import { toMessageContent } from '../formats/message-content.js';
import type { ClusterAlerts, AlertNotification, OutgoingAlert } from '../alert-notification.js';
import { repeatMs } from '../outbox/schedule.js';
import { ReceiverOwners } from '../receivers/receiver-owners.js';
import { storedTarget } from '../receivers/receiver-target.js';
import { ReceiverEntity } from '../receivers/receiver.entity.js';
import { receiverFilter } from '../receivers/receiver-filter.js';
import { ReceiverClient } from './receiver-client.js';

/** Takes the place of a cluster in messages, since the alert is about kubetide itself. */
export const PLACEHOLDER_CLUSTER = { id: 0, name: 'kubetide' };

/** The alert as one rule raises it, and a cluster that the rule applies to. */
export interface DirectAlertCause {
  alert: OutgoingAlert;
  cluster: ClusterAlerts['cluster'];
}

/** Sends one alert without using the outbox, for when the database is down. Each replica sends its own. */
@Injectable()
export class DirectSender implements OnModuleDestroy {
  private receivers: ReceiverEntity[] = [];
  /** Maps a receiver id to the last notification that it accepted, and the monotonic time when it did. */
  private readonly told = new Map<number, { notification: AlertNotification; at: number }>();
  private readonly stopping = new AbortController();

  constructor(
    @InjectRepository(ReceiverEntity) private readonly rows: Repository<ReceiverEntity>,
    private readonly cipher: CredentialCipher,
    private readonly composer: MessageComposer,
    private readonly client: ReceiverClient,
    private readonly owners: ReceiverOwners,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  /** Caches the receivers that may be sent to. Call it while the database is still available. */
  async loadReceivers(): Promise<void> {
    const enabled = await this.rows.findBy({ enabled: true });
    const allowed: ReceiverEntity[] = [];
    for (const receiver of enabled) if (!(await this.owners.refusal(receiver))) allowed.push(receiver);
    this.receivers = allowed;
  }

  /**
   * Call this repeatedly while the alert lasts. It sends only the notifications that are due, including those that
   * failed before.
   */
  async fire(causes: readonly DirectAlertCause[]): Promise<void> {
    const sending = this.receivers.map(async (receiver) => {
      const [wanted] = causes.flatMap(({ alert, cluster }) => receiverFilter(receiver, cluster)(alert));
      const told = this.told.get(receiver.id);
      if (!wanted || (told && this.clock.elapsed() - told.at < repeatMs(receiver.kind))) return;
      // Another rule may apply by now, but its labels would start a second alert.
      const notification = told?.notification ?? wanted;
      if (await this.send(receiver, notification))
        this.told.set(receiver.id, { notification, at: this.clock.elapsed() });
    });
    await Promise.all(sending);
  }

  /** Sends a resolution to each receiver that was notified of the alert. */
  async resolve(): Promise<void> {
    const sending = [...this.told].map(async ([id, { notification }]) => {
      const receiver = this.receivers.find((candidate) => candidate.id === id);
      if (!receiver || (await this.send(receiver, { ...notification, endsAt: this.clock.now() })))
        this.told.delete(id);
    });
    await Promise.all(sending);
  }

  onModuleDestroy(): void {
    this.stopping.abort();
  }

  private async send(receiver: ReceiverEntity, notification: AlertNotification): Promise<boolean> {
    const target = storedTarget(receiver, this.cipher);
    if (!target || !this.composer.ready) return false;
    const told = this.told.has(receiver.id);
    const content = toMessageContent(PLACEHOLDER_CLUSTER, [{ notification, told, queued: !told }]);
    for (const body of this.composer.compose(receiver.kind, receiver.name, content)) {
      const failure = await this.client.post(target, body, {
        ofOperator: receiver.scope !== null,
        signal: this.stopping.signal,
      });
      if (failure) {
        this.log.warn({ receiver: receiver.name, cause: failure.message }, 'Cannot deliver alerts');
        return false;
      }
    }
    return true;
  }
}
