import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AuthModule } from '#features/auth';
import { SecretsModule } from '#platform/secrets';
import { MessageComposer } from './formats/message-composer.js';
import { OutboxEntryEntity, OutboxGroupEntity } from './outbox/entities.js';
import { OutboxGauges } from './outbox/outbox-gauges.js';
import { Outbox } from './outbox/outbox.js';
import { ReceiverEditor } from './receivers/receiver-editor.js';
import { ReceiverOwners } from './receivers/receiver-owners.js';
import { ReceiverTester } from './receivers/receiver-tester.js';
import { ReceiverEntity } from './receivers/receiver.entity.js';
import { ReceiversResolver } from './receivers/receivers.resolver.js';
import { NotificationSender } from './sending/notification-sender.js';
import { DirectSender } from './sending/direct-sender.js';
import { DeliveryAttempts } from './sending/delivery-attempts.js';
import { ReceiverClient } from './sending/receiver-client.js';
import { FileReceivers } from './receivers/file-receivers.js';

@Module({
  imports: [
    AuthModule,
    SecretsModule,
    TypeOrmModule.forFeature([ReceiverEntity, OutboxGroupEntity, OutboxEntryEntity]),
  ],
  providers: [
    FileReceivers,
    NotificationSender,
    DirectSender,
    Outbox,
    OutboxGauges,
    ReceiverClient,
    ReceiverEditor,
    ReceiverOwners,
    ReceiversResolver,
    ReceiverTester,
    MessageComposer,
    DeliveryAttempts,
  ],
  exports: [FileReceivers, NotificationSender, DirectSender, Outbox],
})
export class NotificationsModule {}
