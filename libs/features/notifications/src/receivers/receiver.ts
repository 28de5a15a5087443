import { Field, ID, Int, ObjectType } from '@nestjs/graphql';
import {
  CostWeight,
  DateTimeScalar,
  DeletePayload,
  InConfigFileField,
  OptionalText,
  Payload,
  AllFields,
  FilteredByScope,
  type Rights,
} from '#platform/api';
import { AlertFilter } from '../alert-filter.js';
import { Severity } from '../alert-notification.js';
import { ReceiverKind } from './receiver-kind.js';
import { manages, ScopeField, type Confinement } from '../confinement.js';

const OptionalTime = (description: string) => Field(() => DateTimeScalar, { nullable: true, description });

@ObjectType({ description: 'The delivery status of a receiver. Test alerts do not affect it.' })
@AllFields('operator')
export class ReceiverStatus {
  @OptionalTime('When it last accepted a message. Null if it never has.')
  lastSuccessAt!: Date | null;

  @OptionalText('Why the last attempt failed. Null if it did not.')
  failure!: string | null;

  @OptionalTime('When the current series of failures began.')
  failingSince!: Date | null;

  @OptionalTime('After a failure, the earliest time of the next attempt.')
  retryAt!: Date | null;

  @Field(() => Int, {
    description: 'How many alerts have a firing or resolution that has not been sent yet.',
  })
  waiting!: number;

  @Field(() => Int, {
    description:
      'How many resolved alerts have been dropped in total, because the backlog was too old or too large.',
  })
  dropped!: number;
}

@ObjectType({ description: 'A destination for alert notifications. Its URL and token are never returned.' })
@AllFields('operator')
@FilteredByScope((rights, receiver: Receiver) => (managesReceiver(rights, receiver) ? receiver : null))
export class Receiver {
  @Field(() => ID, { description: "The receiver's id, which never changes." })
  id!: number;

  @Field({ description: "The receiver's name, which is unique, ignoring case." })
  name!: string;

  @Field(() => ReceiverKind, { description: 'The format of its messages.' })
  kind!: ReceiverKind;

  @Field({ description: 'The scheme, host and port of its URL.' })
  origin!: string;

  @Field({ description: 'Whether a bearer token is stored.' })
  hasToken!: boolean;

  @OptionalText("Its CA certificate, as PEM. Null if the system's CAs are trusted.")
  certificateAuthority!: string | null;

  @Field({ description: 'Whether it is enabled. Nothing is sent or queued for a disabled receiver.' })
  enabled!: boolean;

  @Field(() => Severity, { description: 'Less severe alerts are not sent to it.' })
  minimumSeverity!: Severity;

  @OptionalText('A label selector for the clusters whose alerts it gets. Null selects all clusters.')
  clusterSelector!: string | null;

  @Field(() => AlertFilter, { description: 'It gets only the alerts that match.' })
  filter!: AlertFilter;

  @ScopeField()
  scope!: Confinement;

  @InConfigFileField()
  inConfigFile!: boolean;
}

@ObjectType({ description: 'The result of saving a receiver.' })
@AllFields('operator')
export class ReceiverPayload extends Payload {
  @Field(() => Receiver, {
    nullable: true,
    description: 'The receiver as saved. Null if there are userErrors.',
  })
  receiver!: Receiver | null;
}

@ObjectType({ description: 'The result of deleting a receiver.' })
@AllFields('operator')
export class ReceiverDeletePayload extends DeletePayload {}

@ObjectType({ description: 'The result of sending a test alert.' })
@CostWeight(10_000)
@AllFields('operator')
export class ReceiverTestPayload extends Payload {
  @Field({ description: 'Whether the receiver accepted it.' })
  delivered!: boolean;

  @OptionalText('Why it was not delivered. Null if it was, or if there are userErrors.')
  failure!: string | null;
}

/** No operator may see a receiver that an admin made, since it could send that receiver's token elsewhere. */
export function managesReceiver(rights: Rights, receiver: Pick<Receiver, 'scope'>): boolean {
  return rights.isAdmin || (receiver.scope !== null && manages(rights, receiver));
}
