import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { InputErrors, type Rights } from '#platform/api';
import { Clock } from '#platform/config';
import { CredentialCipher } from '#platform/secrets';
import { MessageComposer } from '../formats/message-composer.js';
import type { MessageContent } from '../formats/message-content.js';
import { Severity, type AlertNotification } from '../alert-notification.js';
import { ReceiverClient } from '../sending/receiver-client.js';
import { findRow, mergeTarget, storedTarget } from './receiver-target.js';
import type { ReceiverUpdateInput } from './receiver-inputs.js';
import { ReceiverKind } from './receiver-kind.js';
import { ReceiverOwners } from './receiver-owners.js';
import { ReceiverEntity } from './receiver.entity.js';
import type { ReceiverTestPayload } from './receiver.js';

const TEST_CLUSTER = { id: 0, name: 'kubetide-test' };

function testContent(kind: ReceiverKind, now: number): MessageContent {
  const notification: AlertNotification = {
    alertId: 0,
    severity: Severity.INFO,
    labels: { alertname: 'KubetideTest', severity: 'info', cluster: TEST_CLUSTER.name },
    summary: 'This is a test from kubetide. Nothing is wrong.',
    path: '/alerts/receivers',
    startsAt: now,
    endsAt: null,
  };
  const empty = { cluster: TEST_CLUSTER, fired: [], stillFiring: [], resolved: [], missed: [] };
  // A webhook consumer may open a ticket that only a resolution closes. In Alertmanager, the alert expires by itself.
  return kind === ReceiverKind.WEBHOOK
    ? { ...empty, missed: [{ ...notification, endsAt: now }] }
    : { ...empty, fired: [notification] };
}

/** Sends a test alert to a saved or unsaved receiver. */
@Injectable()
export class ReceiverTester {
  constructor(
    @InjectRepository(ReceiverEntity) private readonly rows: Repository<ReceiverEntity>,
    private readonly cipher: CredentialCipher,
    private readonly composer: MessageComposer,
    private readonly client: ReceiverClient,
    private readonly owners: ReceiverOwners,
    private readonly clock: Clock,
  ) {}

  async test(
    id: string | null,
    input: ReceiverUpdateInput | null,
    rights: Rights,
  ): Promise<ReceiverTestPayload> {
    const errors = new InputErrors();
    const row = id === null ? null : await findRow(this.rows, id, rights, errors);
    const stored = row && storedTarget(row, this.cipher);
    const target = errors.found ? null : mergeTarget(input ?? {}, row, stored, errors.at('input'));
    if (!target) return { delivered: false, failure: null, userErrors: errors.all };

    const refusal = row && !input?.url && (await this.owners.refusal(row));
    if (refusal) return { delivered: false, failure: refusal.message, userErrors: [] };

    const ofOperator = row ? row.scope !== null : !rights.isAdmin;
    const name = row?.name ?? 'test';
    for (const body of this.composer.compose(target.kind, name, testContent(target.kind, this.clock.now()))) {
      const failure = await this.client.post(target, body, { ofOperator });
      if (failure) return { delivered: false, failure: failure.message, userErrors: [] };
    }
    // The receiver works, so its backlog does not need to wait for the next retry.
    if (row && !input) await this.rows.update(row.id, { retryAt: null });
    return { delivered: true, failure: null, userErrors: [] };
  }
}
